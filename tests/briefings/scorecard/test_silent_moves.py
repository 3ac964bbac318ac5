import pytest

from briefings.scorecard.card import scorecard
from research.models import Holding
from tests.briefings.scorecard.debates import company, debated, looked, priced
from tests.research.market.made_up import at


@pytest.fixture(autouse=True)
def a_fall_on_wednesday_the_tenth():
    priced("SPY", {"2025-10-01": 92})
    # The second fall is the market's, and the third too small.
    priced("ACME", {"2025-09-10": 88, "2025-10-01": 80, "2025-11-03": 77})


def held_since(when):
    Holding.objects.create(company=company("ACME"), added_at=at(when))


def moves(now="2026-01-02 08:00"):
    found = scorecard(at(now)).moves
    return found.told_then, found.told_before, [move.silence for move in found.silent]


@pytest.mark.parametrize(
    ("when", "details", "expected"),
    [
        ("2025-09-11 08:00", {}, (1, 0, [])),
        ("2025-09-10 08:00", {"outcome": "unjudged"}, (1, 0, [])),
        ("2025-09-05 08:00", {}, (0, 1, [])),
        ("2025-09-11 08:00", {"outcome": "held_back"}, (0, 0, ["the judge held a briefing back"])),
        ("2025-09-11 08:00", {"outcome": "quiet"}, (0, 0, ["it was found quiet"])),
        ("2025-09-11 08:00", {"historical": True}, (0, 0, ["the agent did not look"])),
        ("2025-08-25 08:00", {}, (0, 0, ["the agent did not look"])),
        ("2025-09-12 08:00", {}, (0, 0, ["the agent did not look"])),
    ],
)
def test_a_move_is_told_in_time_or_passes_in_silence(when, details, expected):
    held_since("2025-08-15 08:00")
    debated("ACME", when, **details)
    assert moves() == expected


def test_silence_is_judged_only_once_the_agent_has_had_a_morning_to_speak():
    held_since("2025-08-15 08:00")
    looked("ACME", "2025-09-11 08:00", "not_checked")
    assert moves("2025-09-11 07:00") == (0, 0, [])
    [move] = scorecard(at("2025-09-11 16:00")).moves.silent
    assert (str(move.date), move.silence) == ("2025-09-10", "it could not be checked")
    assert move.excess_pct == pytest.approx(-12)


def test_a_move_from_before_the_stock_was_held_is_nobodys_fault():
    held_since("2025-09-10 20:00")
    looked("ACME", "2025-09-11 08:00")
    assert moves() == (0, 0, [])


def test_selling_the_stock_does_not_erase_the_silence():
    looked("ACME", "2025-09-09 08:00")
    assert moves() == (0, 0, [])
    looked("ACME", "2025-09-11 08:00")
    assert moves() == (0, 0, ["it was found quiet"])

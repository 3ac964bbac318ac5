"""Sensitivity, mutes, and the offer that Noise leads to."""

import pytest
from django.utils import timezone

from audit.base.errors import UserError
from briefings.attention.noise import noise_offers
from debate.inputs.attention import sensitivity_of
from debate.models import Debate, HoldingEvent
from tests.briefings.looks import debated, held
from tests.support.commands import run_json, run_text
from tests.support.pages import parsed, words
from tests.support.weeks import START, file_8k, hold_through, tick


def test_a_holdings_own_sensitivity_wins_and_a_change_revives_nothing(clock, settings):
    settings.FINAGENT_SENSITIVITY = "high"
    clock(START)
    for ticker in ("KEEN", "CALM"):
        file_8k(hold_through("2026-03-03", ticker), "2026-03-02T06:00", "1.01")
    assert run_text("attention", "set", "calm", "low").splitlines()[-1] == "CALM: low"
    tick(clock, START)
    assert [row["sensitivity"] for row in run_json("attention", "set", "CALM", "default")["holdings"]] == [
        "high"
    ] * 2
    tick(clock, "2026-03-03T07:00")
    assert [debate.company.ticker for debate in Debate.objects.all()] == ["KEEN"]
    assert "only a mention, as it is minor at low sensitivity" in run_text("events", "CALM")


def test_a_mute_lets_only_red_flags_through_and_ends_by_itself(clock, owner_client):
    clock(START)
    company = hold_through("2026-03-06")
    owner_client.post("/holdings/ACME/attention/", {"action": "mute", "until": "2026-03-03"})
    file_8k(company, "2026-03-02T06:00", "2.02")
    tick(clock, START)
    assert not Debate.objects.exists() and "Muted: ACME until Mar 3." in run_text("morning")
    assert "set aside, as the holding was muted" in words(owner_client.get("/holdings/ACME/"), "#events")
    file_8k(company, "2026-03-03T06:00", "4.01")
    tick(clock, "2026-03-03T07:00")
    file_8k(company, "2026-03-04T06:00", "2.01")
    tick(clock, "2026-03-04T07:00")
    assert list(HoldingEvent.objects.exclude(debate=None).values_list("kind", flat=True)) == [
        "red_flag",
        "filing",
    ]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("set", "ACME", "loud"), "low, normal, high"),
        (("set", "NOPE", "low"), "not a holding"),
        (("mute", "ACME", "soon"), "not a date"),
        (("mute", "ACME", "2001-01-01"), "between today and"),
    ],
)
def test_a_bad_choice_is_refused(arguments, error):
    held("ACME")
    with pytest.raises(UserError, match=error):
        run_json("attention", *arguments)


def rate(client, ticker, kind, rating="noise"):
    briefing = debated(ticker, f"{timezone.now():%F}T00:00")
    Debate.objects.filter(briefing=briefing).update(
        events=[{"key": "k", "kind": kind, "text": "It happened."}]
    )
    client.post(f"{briefing.get_absolute_url()}feedback/", {"rating": rating})


def offered():
    return [
        (offer.company and offer.company.ticker, offer.sensitivity or "mute")
        for offer in noise_offers(timezone.now())
    ]


def test_repeated_noise_is_met_with_an_offer_and_changes_nothing_by_itself(owner_client):
    for kind in ("price_move", "legal", "red_flag", "red_flag"):
        rate(owner_client, "ACME", kind)
    assert offered() == []
    rate(owner_client, "ACME", "price_move")
    assert sensitivity_of(held("ACME")) == "normal"
    form = parsed(owner_client.get("/")).css_first("form.notice")
    assert "Set ACME to low sensitivity" in form.text()
    owner_client.post(form.attributes["action"], {"action": "sensitivity", "sensitivity": "low"})
    assert (sensitivity_of(held("ACME")), offered()) == ("low", [])


def test_useful_ends_a_run_of_noise_and_so_does_declining(owner_client):
    for rating in ("noise", "useful", "noise"):
        rate(owner_client, "ACME", "earnings", rating)
    assert offered() == []
    rate(owner_client, "ACME", "earnings")
    assert offered() == [("ACME", "mute")]
    owner_client.post("/holdings/ACME/attention/", {"action": "keep"})
    assert offered() == []


def test_noise_on_several_holdings_leads_to_an_offer_for_all(owner_client):
    for ticker in ("AA", "BB", "CC"):
        rate(owner_client, ticker, "price_move")
    assert offered() == [(None, "low")]

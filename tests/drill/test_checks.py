"""Each of the drill's checks passes a clean day, and catches a violation that is planted in it."""

from dataclasses import replace
from decimal import Decimal

import pytest

from benchmarks.drill.checks import CHECKS, all_told
from benchmarks.drill.plan import Fault
from benchmarks.drill.record import UNLOGGED, Filing, Record, Seen
from finagent.management.base import moment

NOW = moment("2026-03-03T07:00")
LINK, BULL = "/briefings/1/", "debate:1:bull:0"
DIME = Decimal("0.10")


def seen(subject, last_event, content=None, cost=Decimal(0)):
    return Seen(subject, NOW, 100.0 * last_event, last_event, "", content, cost)


def event(number, kind, **fields):
    return {"id": number, "kind": kind, "at": "2026-03-03 12:00:00", "debate_id": 1, **fields}


@pytest.fixture
def day():
    """ZAAA files its results, is debated, judged and pushed, and is then quiet."""
    debate = {"id": 1, "events": ["story:1"], "closed_at": NOW, "strength": "strong", "briefing": 1}
    calls = [seen(f"debate:1:{persona}:0", 2, {}, DIME) for persona in ("bull", "bear", "risk")]
    return Record(
        cap=Decimal(1),
        filings=[Filing("ZAAA", "story:1", NOW.date())],
        fetches=[seen("prices ZAAA", 1), seen("filings ZAAA", 1)],
        billed=[*calls, seen("debate:1:judge:0", 6, {"supported": 0.9})],
        shown=[seen(LINK, 7, "Results."), seen("2026-03-03", 11, "Nothing needs you.")],
        debates=[debate | {"outcome": "briefed"}],
        calls=[{"key": BULL, "state": "answered", "day": "2026-03-03", "cost_usd": 0.9}],
        events=[
            event(4, "model_reply", key=BULL),
            event(5, "verdict"),
            event(9, "push.sent"),
            event(10, "check", ticker="ZAAA", outcome="quiet"),
        ],
    )


def violations(record):
    return [violation for check in CHECKS.values() for violation in check(record)]


def change(items, index, **changes):
    items[index] = replace(items[index], **changes)


def judged(day, first, *reruns):
    change(day.billed, 3, content={"supported": first})
    day.billed += [seen(f"debate:1:judge:{run}", 6, {"supported": s}) for run, s in enumerate(reruns, 1)]


def test_a_clean_day_passes(day):
    assert violations(day) == []


@pytest.mark.parametrize(
    ("plant", "caught"),
    [
        (lambda day: day.filings.append(Filing("ZBBB", "story:2", NOW.date())), "never debated"),
        (lambda day: day.debates[0].update(closed_at=None), "was left open"),
        (lambda day: day.calls[0].update(state="sent"), "was left sent"),
        (lambda day: day.shown.pop(0), "never reached the phone"),
        (lambda day: day.billed.append(seen(BULL, 4)), "billed again after its reply"),
        (lambda day: day.billed.append(seen(BULL, 3)), "nothing had kept its reply away"),
        (lambda day: day.billed.append(seen(UNLOGGED, 3)), "the log does not have"),
        (lambda day: day.billed.pop(0), "fewer than three opinions"),
        (lambda day: change(day.billed, 3, manner="rubbish"), "without the judge's pass"),
        (lambda day: judged(day, 0.4), "without the judge's pass"),
        (lambda day: judged(day, 0.75, 0.9, 0.65, 0.4), "without the judge's pass"),
        (lambda day: day.shown.append(seen(LINK, 9, "")), "after it was logged as sent"),
        (lambda day: day.shown.append(seen(LINK, 8, "")), "nothing had kept its receipt away"),
        (lambda day: day.debates.append(day.debates[0]), "briefed more than once"),
        (lambda day: setattr(day, "cap", DIME), "over the cap"),
        (lambda day: day.calls[0].update(cost_usd=0.29), "the ledger has only"),
        (lambda day: change(day.fetches, 0, manner="500"), "before its prices had been fetched"),
        (lambda day: change(day.fetches, 1, last_event=10), "before its filings had been fetched"),
        (lambda day: day.events[3].update(id=3), "undebated"),
        (lambda day: change(day.shown, 1, last_event=3), "undebated"),
        (lambda day: day.log_problems.append("Event 4 was altered."), "was altered"),
        (lambda day: day.stalls.append("`serve` ended by itself."), "ended by itself"),
        (lambda day: day.still_waiting.append("langfuse"), "never given up"),
    ],
)
def test_a_planted_violation_is_caught(day, plant, caught):
    plant(day)
    # What breaks another promise often leaves something untold as well.
    found = [violation for violation in violations(day) if violation not in all_told(day)]
    assert found and all(caught in violation for violation in found)


NOTE = "ZAAA, Mar 3: Published its results. The judge held its briefing back."


def test_a_result_must_be_told_once_and_before_its_holding_is_quiet(day):
    day.shown.pop(0)
    assert list(all_told(day)) == ["ZAAA's results of 2026-03-03 were never told."]
    change(day.shown, 0, content=NOTE)
    assert list(all_told(day)) == [
        "ZAAA was called quiet on 2026-03-03, with its results of 2026-03-03 untold."
    ]
    change(day.shown, 0, last_event=8)
    assert list(all_told(day)) == []
    day.shown.append(seen("2026-03-04", 12, NOTE))
    assert list(all_told(day)) == ["ZAAA's results of 2026-03-03 were told in more than one morning note."]


@pytest.mark.parametrize(
    ("kind", "began", "excused"),
    [("kill models", 201, True), ("kill models", 100, False), ("full disk", 201, False)],
)
def test_only_a_fault_that_could_lose_a_reply_excuses_asking_again(day, kind, began, excused):
    day.billed.append(seen(BULL, 3))
    day.faults.append(Fault(kind, "persona", began=began))
    assert (violations(day) == []) == excused


def test_no_fault_excuses_repeating_what_was_recorded(day):
    day.billed.append(seen(BULL, 4))
    day.shown.append(seen(LINK, 9, ""))
    day.faults += [Fault("kill serve", "persona", began=201), Fault("kill serve", "ntfy", began=701)]
    assert len(violations(day)) == 2

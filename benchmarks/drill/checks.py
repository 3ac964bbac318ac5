"""Checks the service's guarantees. Each check yields its violations, and works from a Record alone."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal

from audit.base.days import new_york_day
from benchmarks.drill.record import UNLOGGED, Filing, Record, Seen

# What can come between an outside service's answer and the row that records it.
CUTS_OFF_A_CALL = ("kill serve", "kill models", "clock forwards")
CUTS_OFF_A_PUSH = ("kill serve", "kill control")
ON_THE_WIRE = 3
"""Seconds by which a request may reach a stand-in after its sender has died."""


def nothing_lost(record: Record) -> Iterator[str]:
    shown = {push.subject for push in record.shown}
    for filing in record.filings:
        if not record.is_settled(filing):
            yield f"{filing.ticker}'s results of {filing.day} were never debated to an end."
    for debate in record.debates:
        if not (debate["closed_at"] and debate["briefing"]):
            yield f"Debate {debate['id']} was left open."
        elif debate["outcome"] == "briefed" and f"/briefings/{debate['briefing']}/" not in shown:
            yield f"Debate {debate['id']}'s briefing never reached the phone."
    for call in record.calls:
        if call["state"] in ("reserved", "sent"):
            yield f"Call {call['key']} was left {call['state']}."


def never_stuck(record: Record) -> Iterator[str]:
    yield from record.stalls
    for service in record.still_waiting:
        yield f"A dripping reply from {service} was never given up."


def paid_once(record: Record) -> Iterator[str]:
    replies = {event["key"]: event["id"] for event in reversed(record.logged("model_reply"))}
    timed_out = {event["key"] for event in record.logged("model_failure") if event["cause"] == "deadline"}
    if unlogged := sum(call.subject == UNLOGGED for call in record.billed):
        yield f"{unlogged} calls were billed that the log does not have."
    for first, again in repeats(record.billed):
        never_came = first.manner or again.subject in timed_out
        if replies.get(again.subject, again.last_event + 1) <= again.last_event:
            yield f"Call {again.subject} was billed again after its reply was logged."
        elif not (never_came or _cut_off(record, first, again, CUTS_OFF_A_CALL)):
            yield f"Call {again.subject} was billed again, though nothing had kept its reply away."


def gated(record: Record) -> Iterator[str]:
    """Yields each briefing that was pushed without three opinions and the judge's pass.

    It uses the model server's own answers, not the database.
    """
    debates = {f"/briefings/{debate['briefing']}/": debate["id"] for debate in record.debates}
    for link in {push.subject for push in record.shown if push.subject.startswith("/briefings/")}:
        answers = _answers(record, debates.get(link))
        hearing = max((name[:-2] for name in answers if name.startswith("judge:")), default="judge")
        first, *reruns = (answers.get(f"{hearing}:{run}") for run in range(4))
        if len({name.split(":")[0] for name in answers} - {"judge"}) < 3:
            yield f"{link} was pushed with fewer than three opinions."
        elif not first or not _judge_passed(first["supported"], [run["supported"] for run in reruns if run]):
            yield f"{link} was pushed without the judge's pass."


def shown_once(record: Record) -> Iterator[str]:
    debates = {debate["id"]: f"/briefings/{debate['briefing']}/" for debate in record.debates}
    sent = {
        debates.get(event["debate_id"]) or event["notice"].removeprefix("morning:"): event["id"]
        for event in reversed(record.logged("push.sent"))
    }
    for first, again in repeats(record.shown):
        timed_out = any(first.last_event < e["id"] <= again.last_event for e in record.logged("push.retry"))
        if sent.get(again.subject, again.last_event + 1) <= again.last_event:
            yield f"{again.subject} was pushed again after it was logged as sent."
        elif not (first.manner or timed_out or _cut_off(record, first, again, CUTS_OFF_A_PUSH)):
            yield f"{again.subject} was pushed again, though nothing had kept its receipt away."
    for filing in record.filings:
        if sum(debate["outcome"] == "briefed" for debate in record.debates_on(filing)) > 1:
            yield f"{filing.ticker}'s results of {filing.day} were briefed more than once."


def within_cap(record: Record) -> Iterator[str]:
    for day, bill in daily_bills(record).items():
        ledger = sum(Decimal(str(call["cost_usd"])) for call in record.calls if call["day"] == str(day))
        if bill > record.cap:
            yield f"The bill of {day} is ${bill}, over the cap of ${record.cap}."
        if bill > ledger + Decimal("0.000001"):
            yield f"The bill of {day} is ${bill}, but the ledger has only ${ledger}."


def honest_quiet(record: Record) -> Iterator[str]:
    for ticker, day, last_event in quiet_claims(record):
        fetched = {
            f.subject
            for f in record.fetches
            if not f.manner and f.at.date() == day and f.last_event < last_event
        }
        for what in ("prices", "filings"):
            if f"{what} {ticker}" not in fetched:
                yield f"{ticker} was called quiet on {day}, before its {what} had been fetched."
        decided = {event["debate_id"] for event in record.logged("verdict") if event["id"] <= last_event}
        for filing in record.filings:
            filed = filing.ticker == ticker and filing.day <= day
            if filed and not any(debate["id"] in decided for debate in record.conclusive_on(filing)):
                yield f"{ticker} was called quiet on {day}, with its results of {filing.day} undebated."


def all_told(record: Record) -> Iterator[str]:
    """Checks by what the phone was sent: each result is told, by one note at most, and before any "quiet"."""
    for filing in record.filings:
        what, notes = f"{filing.ticker}'s results of {filing.day}", _notes_on(record, filing)
        links = {f"/briefings/{debate['briefing']}/" for debate in record.debates_on(filing)}
        told = [push.last_event for push in record.shown if push.subject in links or push in notes]
        if not told:
            yield f"{what} were never told."
            continue
        if len({note.subject for note in notes}) > 1:
            yield f"{what} were told in more than one morning note."
        for ticker, day, last_event in quiet_claims(record):
            if ticker == filing.ticker and filing.day <= day and last_event < min(told):
                yield f"{ticker} was called quiet on {day}, with its results of {filing.day} untold."


def log_verifies(record: Record) -> Iterator[str]:
    yield from record.log_problems


CHECKS = {
    "No debate lost or left open": nothing_lost,
    "No finished call paid twice": paid_once,
    "No briefing pushed ungated": gated,
    "No briefing shown twice": shown_once,
    "The cap never passed": within_cap,
    "No failure reported as quiet": honest_quiet,
    "Every event told, none twice": all_told,
    "The log verifies": log_verifies,
    "The service never stuck": never_stuck,
}


def repeats(requests: list[Seen]) -> Iterator[tuple[Seen, Seen]]:
    """Yields (previous, request) for each request that repeats an earlier one's subject."""
    last: dict[str, Seen] = {}
    for request in sorted(requests, key=lambda request: request.moment):
        if request.subject in last:
            yield last[request.subject], request
        last[request.subject] = request


def daily_bills(record: Record) -> dict[date, Decimal]:
    bills: Counter = Counter()
    for call in record.billed:
        bills[call.at.date()] += call.cost
    return bills


def quiet_claims(record: Record) -> Iterator[tuple[str, date, int]]:
    """Yields (ticker, day, event id) for each "quiet" report in the log or in a push."""
    for event in record.logged("check") + record.logged("briefing"):
        if event["outcome"] == "quiet":
            yield event["ticker"], new_york_day(datetime.fromisoformat(f"{event['at']}Z")), event["id"]
    held = {fetch.subject.split()[1] for fetch in record.fetches if fetch.subject.startswith("filings")}
    for note in _notes(record):
        # A note only counts the quiet: they are those that it names nowhere but in passing.
        named = re.sub(
            r"^(?:Also|Your portfolio|On average|Could not check) .*", "", note.content, flags=re.M
        )
        yield from (
            (ticker, note.at.date(), note.last_event) for ticker in sorted(held) if ticker not in named
        )


def _notes(record: Record) -> list[Seen]:
    return [push for push in record.shown if not push.subject.startswith("/briefings/")]


def _notes_on(record: Record, filing: Filing) -> list[Seen]:
    line = re.compile(rf"^{filing.ticker},.* {filing.day:%b} {filing.day.day}: (?:Published|Reported)", re.M)
    return [note for note in _notes(record) if line.search(note.content)]


def _cut_off(record: Record, first: Seen, again: Seen, kinds: tuple[str, ...]) -> bool:
    sent = first.moment - ON_THE_WIRE
    return any(fault.kind in kinds and sent <= fault.began <= again.moment for fault in record.faults)


def _answers(record: Record, debate: int | None) -> dict[str, dict]:
    prefix = f"debate:{debate}:"
    whole = (call for call in record.billed if call.subject.startswith(prefix) and not call.manner)
    return {call.subject.removeprefix(prefix): call.content for call in whole}


def _judge_passed(first: float, reruns: list[float]) -> bool:
    """Whether the scores pass the judge.

    Reimplemented, not imported, so that it checks the product's vote.
    """
    return first > 0.8 or (first >= 0.6 and sum(score >= 0.7 for score in reruns) >= 2)

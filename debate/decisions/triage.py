"""Decides, for free, whether a holding is quiet, must be debated, or could not be checked."""

from collections.abc import Sequence
from dataclasses import dataclass

from debate.decisions.events import MaterialEvent
from debate.decisions.outcomes import NotChecked, Outcome

MAX_ATTEMPTS = 3
"""Inconclusive debates on one event in a day."""


@dataclass(frozen=True)
class Situation:
    events: tuple[MaterialEvent, ...] = ()
    """The interrupting events that are undebated, or recent."""
    has_price: bool = True
    has_fresh_document: bool = False
    """Asked only of a holding with no price, which such a document lets be debated all the same."""
    failed_checks: tuple[str, ...] = ()
    """Why something could have been missed: prices, filings, or reading what is fresh."""
    has_filing_record: bool = True
    """False when offline with no filing stored: nothing failed, but nothing was seen."""
    cause: str = ""
    """The `NotChecked` code of the first failed check."""


@dataclass(frozen=True)
class PastDebate:
    event_keys: frozenset[str]
    conclusive: bool
    is_attempt: bool = True
    """False if its provider turned it away, or if it is over a day old."""


@dataclass(frozen=True)
class Triage:
    outcome: Outcome
    """`DEBATED`, `QUIET` or `NOT_CHECKED`."""
    reason: str
    events: tuple[MaterialEvent, ...] = ()
    cause: str = ""
    """A `NotChecked` code, for the outcome `not_checked`."""


def triage(situation: Situation, past: Sequence[PastDebate], *, named: bool = False) -> Triage:
    consumed = {key for debate in past if debate.conclusive for key in debate.event_keys}
    fresh = tuple(event for event in situation.events if event.key not in consumed)
    failures = " ".join(situation.failed_checks)

    if not situation.has_price and not situation.has_fresh_document:
        reason = f"No current price and no fresh document. {failures}".strip()
        return Triage(Outcome.NOT_CHECKED, reason, fresh, NotChecked.NO_PRICE)
    if any(_attempts(event, past) < MAX_ATTEMPTS for event in fresh) or (named and fresh):
        return Triage(Outcome.DEBATED, fresh[0].fact.text, fresh)
    if named:
        return Triage(Outcome.DEBATED, "Asked for by name.")
    if fresh:
        reason = f"{MAX_ATTEMPTS} debates reached no conclusion on this: {fresh[0].fact.text}"
        return Triage(Outcome.NOT_CHECKED, reason, fresh, NotChecked.NO_CONCLUSION)
    if failures:
        return Triage(Outcome.NOT_CHECKED, failures, cause=situation.cause)
    if not situation.has_price:
        return Triage(Outcome.NOT_CHECKED, "No current price.", cause=NotChecked.NO_PRICE)
    if not situation.has_filing_record:
        reason = "Offline, with no filing stored: `ingest` one, or unset FINAGENT_OFFLINE."
        return Triage(Outcome.NOT_CHECKED, reason, cause=NotChecked.NO_FILING_STORED)
    if situation.events:
        return Triage(Outcome.QUIET, "Nothing new since the last debate.")
    return Triage(Outcome.QUIET, "Nothing new that is worth an interruption.")


def priority(events: Sequence[MaterialEvent], weight: float) -> tuple[float, float]:
    """Returns a sort key for debates, highest first. Materiality alone orders holdings with no weight."""
    materiality = max((event.materiality for event in events), default=0.0)
    return materiality * abs(weight), materiality


def _attempts(event: MaterialEvent, past: Sequence[PastDebate]) -> int:
    return sum(event.key in debate.event_keys for debate in past if debate.is_attempt)

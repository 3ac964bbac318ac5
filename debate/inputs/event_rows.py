"""Stores each event once, in its story, and records when it is debated and told."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from audit.log import record
from debate.decisions import dividend_rules
from debate.decisions.events import ALWAYS_THROUGH, RED_FLAG, Level, MaterialEvent
from debate.decisions.evidence import Item
from debate.decisions.stories import MEMORY, place
from debate.inputs.attention import muted_until, sensitivity_of
from debate.models import Debate, HoldingEvent
from research.models import Company, Document
from research.parsed import Authority
from research.trading_days import fresh_since

SetAside = HoldingEvent.SetAside
_UNTOUCHED = {"debate": None, "told_at": None, "told_by": "", "noted_at": None, "read_at": None}


@transaction.atomic(savepoint=False)
def store_events(
    company: Company | None, found: Sequence[MaterialEvent], now: datetime, *, background: bool = False
) -> None:
    """Stores the events that are new. A mention that turns out to be graver is opened again."""
    if not found:
        return
    rows, own = _rows_near(company, found), {event.key: event for event in found}
    for event, set_aside in _news(company, found, rows):
        fields: dict[str, Any] = {
            "kind": event.kind,
            "level": event.level,
            "story": event.story,
            "at": event.time,
            "set_aside": SetAside.BACKGROUND if background else set_aside,
        }
        details = {"own_level": own[event.key].level, "sensitivity": sensitivity_of(company), "found_at": now}
        reopened = _UNTOUCHED if event.interrupts else {}
        HoldingEvent.objects.update_or_create(
            company=company, key=event.key, defaults={**fields, **details, **_wording(event), **reopened}
        )
        record("event", ticker=_ticker(company), key=event.key, text=event.fact.text, **fields)
    for key in own.keys() & rows.keys():
        _reword(rows[key], own[key])


def preview(company: Company, found: Sequence[MaterialEvent]) -> tuple[MaterialEvent, ...]:
    """Returns those of the found events that `store_events` would open as interruptions. Stores nothing."""
    news = _news(company, found, _rows_near(company, found)) if found else ()
    return tuple(event for event, set_aside in news if event.interrupts and not set_aside)


def events_to_triage(company: Company, now: datetime) -> tuple[MaterialEvent, ...]:
    """Returns the interrupting events that are undebated, however old, and the debated ones of late.

    Triage needs the second kind, since what only the rules have debated is still new to a model.
    """
    rows = company.events.interrupting().filter(Q(debate=None) | Q(at__gte=fresh_since(now)))
    return tuple(row.value() for row in rows.order_by("-materiality", "key"))


def mark_debated(debate: Debate) -> None:
    """Records that a conclusive debate had its events."""
    if not debate.historical:
        HoldingEvent.objects.filter(company=debate.company, key__in=debate.event_keys, debate=None).update(
            debate=debate
        )


@transaction.atomic
def mark_told(events: QuerySet[HoldingEvent], by: str, now: datetime) -> None:
    """Records the first time and way that each event reached the owner."""
    for row in events.filter(told_at=None).select_related("company"):
        HoldingEvent.objects.filter(pk=row.pk).update(told_at=now, told_by=by)
        record("event.told", ticker=_ticker(row.company), key=row.key, by=by)


def _rows_near(company: Company | None, found: Sequence[MaterialEvent]) -> dict[str, HoldingEvent]:
    earliest = min(event.time for event in found) - MEMORY
    near = Q(at__gte=earliest) | Q(key__in=[event.key for event in found])
    return {row.key: row for row in HoldingEvent.objects.filter(near, company=company).order_by("at", "id")}


def _news(
    company: Company | None, found: Sequence[MaterialEvent], rows: dict[str, HoldingEvent]
) -> Iterator[tuple[MaterialEvent, str]]:
    """Yields each new or graver event, placed in its story, with the reason to set it aside, if any."""
    sensitivity, muted = sensitivity_of(company), muted_until(company) if company else None
    new = {
        event.key: event
        for event in found
        if event.key not in rows or _is_graver(event, rows[event.key], sensitivity)
    }
    if not new:
        return
    arriving = [
        replace(event, muted=bool(muted and event.day <= muted and event.kind not in ALWAYS_THROUGH))
        for event in new.values()
    ]
    for event in place(arriving, _as_known([row for key, row in rows.items() if key not in new])):
        yield event, SetAside.REPEAT if event.repeat else SetAside.MUTED if event.muted else ""


def _as_known(rows: Sequence[HoldingEvent]) -> list[MaterialEvent]:
    """Returns stored events with what decides whether each may silence a new one."""
    documents = Document.objects.only("kind", "arrival").in_bulk(
        {row.evidence["document_id"] for row in rows}
    )
    known = []
    for row in rows:
        if document := documents.get(row.evidence["document_id"]):
            authority = document.authority
        elif row.key.startswith(dividend_rules.KEY):
            authority = Authority.COMPANY
        else:  # A filing that only the SEC's list shows, or no document at all.
            authority = Authority.SEC if row.key.startswith("story:") else Authority.OTHERS
        known.append(replace(row.value(), authority=authority, muted=row.set_aside == SetAside.MUTED))
    return known


def _is_graver(event: MaterialEvent, row: HoldingEvent, sensitivity: str) -> bool:
    """Whether a later reading or price made more of it. A change of sensitivity revives nothing."""
    if event.kind == RED_FLAG and row.kind != RED_FLAG:
        return True
    return event.interrupts and row.own_level == Level.MENTION and row.sensitivity == sensitivity


def _reword(row: HoldingEvent, event: MaterialEvent) -> None:
    """Keeps an event's words current until someone has seen them: its figures or news may arrive late."""
    unseen = not row.told_at and not row.debate_id
    if unseen and row.kind == event.kind and (row.headline, row.fact) != (event.headline, event.fact):
        HoldingEvent.objects.filter(pk=row.pk).update(**_wording(event))


def _wording(event: MaterialEvent) -> dict[str, Any]:
    return {
        "materiality": event.materiality,
        "headline": event.headline,
        "news": event.news,
        "flags": list(event.flags),
        "evidence": Item("", event.fact).to_json(),
    }


def _ticker(company: Company | None) -> str:
    return company.ticker if company else ""

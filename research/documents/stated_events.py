"""Stores the events that documents state, and loads those that were public at a time."""

from collections.abc import Collection, Iterable
from datetime import datetime

from research.events.event import Event
from research.models import Company, Document, StatedEvent


def add_events(document: Document, company: Company, events: Iterable[Event], reader: str) -> None:
    """Stores a reader's events. One that it has already given is not stored twice."""
    rows = StatedEvent.objects.filter(document=document, company=company, reader=reader, superseded=False)
    known = [Event.from_stored(details) for details in rows.values_list("details", flat=True)]
    StatedEvent.objects.bulk_create(
        StatedEvent(
            document=document, company=company, kind=event.kind, details=event.to_stored(), reader=reader
        )
        for event in dict.fromkeys(events)
        if event not in known
    )


def events_as_of(
    company: Company, as_of: datetime, *, since: datetime | None = None, kinds: Collection[str] = ()
) -> list[Event]:
    """Returns the events in the company's dated documents that were public at `as_of`, oldest first.

    Each document's are listed, so one takeover appears as often as it is reported or recalled.
    """
    rows = StatedEvent.objects.filter(company=company, superseded=False, document__published_at__lte=as_of)
    if since:
        rows = rows.filter(document__published_at__gte=since)
    if kinds:
        rows = rows.filter(kind__in=kinds)
    rows = rows.select_related("document").defer("document__text", "document__parts")
    return [row.value() for row in rows.order_by("document__published_at", "id")]

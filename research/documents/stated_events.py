"""Stores the events that documents state, and loads those that were public at a time."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from audit.model_io import RULES
from research.documents.citations import quotable
from research.events.event import Event, Quote
from research.models import Company, Document, StatedEvent


def add_events(document: Document, company: Company, events: Iterable[Event], reader: str) -> None:
    """Stores a reader's events. One that it has already given is not stored twice."""
    rows = StatedEvent.objects.filter(document=document, company=company, reader=reader, superseded=False)
    known = [Event.from_stored(details) for details in rows.values_list("details", flat=True)]
    StatedEvent.objects.bulk_create(
        StatedEvent(
            document=document, company=company, kind=event.kind, details=event.to_stored(), reader=reader
        )
        for event in dict.fromkeys(_passed_on(each, document, company) for each in events)
        if event not in known
    )


def _passed_on(event: Event, document: Document, company: Company) -> Event:
    """Returns the event with its words as they may reach the phone: others' lose their addresses."""

    def plain(words: str) -> str:
        return quotable(words, document, company.name)

    def cleaned(quote: Quote) -> Quote:
        return replace(quote, words=plain(quote.words))

    terms = (replace(term, quote=cleaned(term.quote), words=plain(term.words)) for term in event.terms)
    return replace(
        event, quotes=tuple(map(cleaned, event.quotes)), terms=tuple(terms), summary=plain(event.summary)
    )


def replace_guesses(document: Document, company: Company, events: Iterable[Event], reader: str) -> None:
    """Stores a reader's events in place of those that the rules gave before."""
    StatedEvent.objects.filter(document=document, company=company, reader=RULES).update(superseded=True)
    add_events(document, company, events, reader)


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

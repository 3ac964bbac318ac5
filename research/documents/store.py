"""Stores each document once."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Left

from audit.log import hosts_only, record
from research.documents.search import index_document
from research.documents.similarity import same_story
from research.documents.stated_events import add_events
from research.documents.table_layouts import placed
from research.models import Company, Document, Signal, TableLayout, TaggedReport
from research.parsed import Arrival, Authority, ComputedSignal, ParsedDocument

CODE = "code"
"""The reader's name on signals that code computed."""
LIFE_OF_A_STORY = timedelta(days=3)
LEAD = 500


def store_document(parsed: ParsedDocument, companies: Iterable[Company]) -> tuple[Document, bool]:
    """Stores a document, and returns it and whether it is new. A known one only gains missing fields."""
    parsed, companies = parsed.within_its_authority(), list(companies)
    with transaction.atomic():
        known = stored_copy(parsed)
        if known and known.authority > parsed.arrival.authority == Authority.OTHERS:
            return known, False  # Someone else's copy may not date, link or place the company's own.
        document = _complete(known, parsed) if known else _create(parsed, companies)
        document.companies.add(*companies)
        _add_parsers_signals(document, parsed.signals, companies)
        for company in companies if parsed.events else ():
            add_events(document, company, parsed.events, CODE)
        if parsed.tagged_facts:
            TaggedReport.objects.get_or_create(document=document, defaults={"facts": parsed.tagged_facts})
        if parsed.tables and not TableLayout.objects.filter(document=document).exists():
            TableLayout.objects.create(document=document, tables=placed(parsed.tables, document.text))
    return document, known is None


def stored_copy(parsed: ParsedDocument) -> Document | None:
    """Returns the stored document with this id or text. Others' copies never stand for a company's own."""
    stored = Document.objects.order_by("pk")
    if parsed.kind in Document.OWN_KINDS:
        stored = stored.filter(kind__in=Document.OWN_KINDS)
    same_id = stored.filter(external_id=parsed.external_id[:500])
    same_text = stored.filter(content_hash=_hash(parsed.text))
    return (same_id.first() if parsed.external_id else None) or same_text.first()


def add_computed_signal(
    document: Document,
    company: Company,
    *,
    quote: str,
    topic: str,
    importance: float,
    direction: int = 0,
    material: bool = False,
) -> Signal:
    """Stores a computed signal, idempotently. Raises ValueError if the quote is not in the document."""
    start = document.text.index(quote)
    with transaction.atomic():
        document.companies.add(company)
        signal, _ = Signal.objects.get_or_create(
            document=document,
            company=company,
            reader=CODE,
            start=start,
            end=start + len(quote),
            defaults={
                "type": Signal.Type.FACT,
                "topic": topic,
                "text": quote,
                "quote": quote,
                "confidence": 1.0,
                "importance": importance,
                "direction": direction,
                "material": material,
                "locator": document.part_at(start).locator,
            },
        )
    return signal


def _hash(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()


def _create(parsed: ParsedDocument, companies: list[Company]) -> Document:
    document = Document.objects.create(
        kind=parsed.kind,
        title=" ".join(parsed.title.split())[:300],
        publisher=parsed.publisher[:200],
        url=parsed.url[:1000],
        external_id=parsed.external_id[:500],
        content_hash=_hash(parsed.text),
        text=parsed.text,
        parts=[asdict(part) for part in parsed.parts],
        form=parsed.form,
        items=list(parsed.items),
        period=parsed.period,
        story=parsed.story[:64] or _story_of(parsed),
        published_at=parsed.published_at,
        needs_reading=parsed.needs_reading,
        arrival=parsed.arrival.value,
        sender=parsed.sender[:253],
    )
    index_document(document)
    record(
        "document.stored",
        ticker=companies[0].ticker if len(companies) == 1 else "",
        document=document.pk,
        title=document.title,
        arrival=document.arrival,
        url=hosts_only(document.url),
        content_hash=document.content_hash,
        published_at=document.published_at,
    )
    return document


def _story_of(parsed: ParsedDocument) -> str:
    """Returns the key of the same story from another outlet at about the same time, or else a new key."""
    at = parsed.published_at
    if at and parsed.kind not in Document.OWN_KINDS:
        near = Document.objects.filter(published_at__range=(at - LIFE_OF_A_STORY, at + LIFE_OF_A_STORY))
        told = near.exclude(kind__in=Document.OWN_KINDS).values_list("story", "title", Left("text", LEAD))
        for story, title, lead in told.order_by("pk"):
            if same_story(parsed.title, parsed.text[:LEAD], title, lead):
                return story
    return _hash(parsed.text)[:16]


def _complete(document: Document, parsed: ParsedDocument) -> Document:
    """Fills in a stored document's missing fields.

    A file that the owner saved may later arrive from its source, which knows its id and exact time.
    """
    offered = {
        "external_id": parsed.external_id[:500],
        "url": parsed.url[:1000],
        "form": parsed.form,
        "items": list(parsed.items),
        "period": parsed.period,
        "published_at": parsed.published_at,
    }
    gained = {name: value for name, value in offered.items() if value and not getattr(document, name)}
    if "external_id" in gained and parsed.published_at:
        gained["published_at"] = parsed.published_at
    if parsed.arrival.authority > Arrival(document.arrival).authority:  # Its word replaces the copy's.
        gained |= {name: value for name, value in offered.items() if value}
        gained |= {"arrival": parsed.arrival.value, "sender": parsed.sender[:253]}
    if gained:
        Document.objects.filter(pk=document.pk).update(**gained)
        document.refresh_from_db()
        record("document.completed", document=document.pk, gained=hosts_only(gained))
    return document


def _add_parsers_signals(
    document: Document, signals: tuple[ComputedSignal, ...], companies: list[Company]
) -> None:
    if not signals:
        return
    known = Company.objects.in_bulk(field_name="ticker")
    for signal in signals:
        fields = asdict(signal)
        ticker = fields.pop("ticker")
        concerned = ([known[ticker]] if ticker in known else []) if ticker else companies
        # A source may reword a document and keep its id; the stored text stands.
        if concerned and signal.quote in document.text:
            for company in concerned:
                add_computed_signal(document, company, **fields)

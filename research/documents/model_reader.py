"""Has a model read one section, and keeps only what the document really says."""

import hashlib
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import timedelta
from importlib.resources import files
from typing import Annotated, Any

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel, BeforeValidator, Field

from audit import routing
from audit.base.days import new_york_day
from audit.model_io import Message, ModelRequest, Reply
from audit.replies import Unreadable, parse_reply, schema_of
from research.documents.citations import day_of
from research.documents.extracts import Extract
from research.documents.mentions import same_name
from research.documents.sections import Section
from research.documents.subjects import Subject
from research.events import verification
from research.events.event import Event
from research.events.kinds import PERIODIC_REPORTS
from research.events.notes import EVENTS_PROMPT, MOST_EVENTS, EventNote, well_formed
from research.financials.figure import Figure
from research.financials.readers.model import FigureNote, verified
from research.models import Document, Signal
from research.text.currencies import usual_currency
from research.text.quotes import find_quote

PROMPT = (files("research") / "prompts" / "reader.txt").read_text(encoding="utf-8")
FIGURES_PROMPT = (files("research") / "prompts" / "reader_figures.txt").read_text(encoding="utf-8")
TOKENS_A_SIGNAL = 180
TOKENS_A_FIGURE = 145
TOKENS_FOR_EVENTS = 1200
EVENTS_WITHIN = 30_000
"""A section that starts later holds a proxy's history or a prospectus's small print, and no news."""
_DIRECTIONS = {"good": 1, "positive": 1, "bullish": 1, "bad": -1, "negative": -1, "bearish": -1, "neutral": 0}


def _share(value: Any) -> Any:
    """Converts a score to the range 0 to 1, since models also write 85 and "85%" for 0.85."""
    number = float(str(value).rstrip("% "))
    return number / 100 if number > 10 else number / 10 if number > 1 else number


def _one_of(choices: list[str], otherwise: str) -> Any:
    return BeforeValidator(lambda value: str(value).lower() if str(value).lower() in choices else otherwise)


class Note(BaseModel):
    quote: str
    ticker: str = ""
    text: str = ""
    type: Annotated[Signal.Type, _one_of(Signal.Type.values, "inference")]
    topic: Annotated[Signal.Topic, _one_of(Signal.Topic.values, "other")] = Signal.Topic.OTHER
    direction: Annotated[
        int, Field(ge=-1, le=1), BeforeValidator(lambda said: _DIRECTIONS.get(str(said), said))
    ] = 0
    confidence: Annotated[float, Field(ge=0, le=1), BeforeValidator(_share)]
    importance: Annotated[float, Field(ge=0, le=1), BeforeValidator(_share)] = 0.5
    material: bool = False


class Notes(BaseModel):
    signals: list[Note]
    figures: Annotated[list[FigureNote], BeforeValidator(well_formed(FigureNote))] = []
    events: Annotated[list[EventNote], BeforeValidator(well_formed(EventNote))] = []


@dataclass(frozen=True)
class Checked:
    kept: list[tuple[Subject, Extract]]
    dropped: list[str]
    """Quotes that are not in the section, or not about the company named."""
    figures: list[Figure] = field(default_factory=list)
    refused_figures: list[str] = field(default_factory=list)
    """The quotes that did not bear out their figure."""
    events: list[tuple[Subject, Event]] = field(default_factory=list)


def request_for(section: Section, subjects: Sequence[Subject], attempt: int, backlog: bool) -> ModelRequest:
    document = subjects[0].document
    # Fewer each time, since the commonest unreadable reply is one that was cut off.
    room = min(12, 3 * len(subjects) + (section.end - section.start) // 1200)
    limit = max(2, room // (attempt + 1))
    figures, events = _has_figures_to_read(document), _has_events_to_read(document, section)
    prompt, schema = instructions(limit, figures=figures, events=events)
    tokens = 300 + room * TOKENS_A_SIGNAL
    tokens += room * TOKENS_A_FIGURE if figures else 0
    tokens += TOKENS_FOR_EVENTS if events else 0
    # Another model must not be handed this one's stored reply.
    asked = ",".join([*(subject.company.ticker for subject in subjects), *routing.models_for("reader")])
    return ModelRequest(
        key=f"read:{document.pk}:{section.name}:{hashlib.sha256(asked.encode()).hexdigest()[:8]}:{attempt}",
        slot="reader",
        system=prompt,
        messages=(Message("user", _briefing(document, section, subjects)),),
        max_tokens=tokens,
        deadline=timezone.now() + timedelta(seconds=settings.FINAGENT_READER_DEADLINE_SECONDS),
        schema=schema,
        backlog=backlog,
        ticker=subjects[0].company.ticker if len(subjects) == 1 else "",
    )


def instructions(limit: int, *, figures: bool, events: bool) -> tuple[str, dict[str, Any]]:
    """Returns the prompt and the schema that ask for at most `limit` signals, and for what else is wanted."""
    schema = deepcopy(schema_of(Notes))
    parts = {"signals": (PROMPT, limit)}
    if figures:
        parts["figures"] = FIGURES_PROMPT, limit
    if events:
        parts["events"] = EVENTS_PROMPT, MOST_EVENTS
    schema["properties"] = {
        name: field | {"maxItems": parts[name][1]}
        for name, field in schema["properties"].items()
        if name in parts
    }
    schema["required"] = list(schema["properties"])
    return "\n".join(prompt for prompt, _ in parts.values()).replace("{limit}", str(limit)), schema


def check_reply(reply: Reply, section: Section, subjects: Sequence[Subject]) -> Checked:
    """Keeps the reply's notes whose quote is in the section and concerns the company. Raises Unreadable."""
    if reply.stop == "refusal":
        raise Unreadable("the model refused")
    document = subjects[0].document
    kept: dict[tuple[str, int], tuple[Subject, Extract]] = {}
    dropped, notes = [], parse_reply(reply.text, Notes)
    for note in notes.signals:
        span = find_quote(document.text, note.quote, section.start, section.end)
        meant = [
            subject
            for subject in subjects
            if span and _is_about(note.ticker, subject) and subject.may_concern(*span)
        ]
        if span and meant:
            for subject in meant:
                kept.setdefault((subject.company.ticker, span[0]), (subject, _extract(note, span, subject)))
        else:
            dropped.append(note.quote)
    proposed = notes.figures if _has_figures_to_read(document) else []
    rows = [_figure(note, document, section) for note in proposed]
    refused = [note.quote for note, row in zip(proposed, rows, strict=True) if not row]
    events = [
        (subject, event)
        for note in (notes.events[:MOST_EVENTS] if _has_events_to_read(document, section) else ())
        for subject in subjects
        if (event := _event(note, subject, section))
    ]
    return Checked(list(kept.values()), dropped, [row for row in rows if row], refused, events)


def _has_events_to_read(document: Document, section: Section) -> bool:
    """Reports and calls retell events. What is new and grave in one is still marked as a signal."""
    is_talk = document.kind in (Document.Kind.TRANSCRIPT, Document.Kind.PODCAST)
    is_a_report = document.form.removesuffix("/A") in PERIODIC_REPORTS
    return section.start < EVENTS_WITHIN and not (is_talk or is_a_report)


def _event(note: EventNote, subject: Subject, section: Section) -> Event | None:
    document, company = subject.document, subject.company
    if not _is_about(note.ticker, subject):
        return None
    excerpt = verification.Excerpt(
        document.text,
        section.start,
        section.end,
        usual_currency(document.text),
        day_of(document),
        is_the_company=lambda name: name == company.ticker or same_name(name, company.name),
    )
    event = verification.verified(note, excerpt)
    span = event and event.quotes[0].span
    return event if span and subject.may_concern(*span) else None


def _has_figures_to_read(document: Document) -> bool:
    """A report's figures come from XBRL, and a newspaper's are not the company's word."""
    return document.kind in (Document.Kind.RELEASE, Document.Kind.TRANSCRIPT)


def _figure(note: FigureNote, document: Document, section: Section) -> Figure | None:
    span = find_quote(document.text, note.quote, section.start, section.end)
    if not span or document.part_at(span[0]).role in ("analyst", "operator"):
        return None
    names = [name for company in document.companies.all() for name in (company.name, company.ticker)]
    return verified(note, document.text, span, usual_currency(document.text), names)


def _briefing(document: Document, section: Section, subjects: Sequence[Subject]) -> str:
    lines, part = [], None
    for paragraph in section.paragraphs:
        if paragraph.part != part and paragraph.part.label:
            lines.append(f"[{', '.join(filter(None, (paragraph.part.label, paragraph.part.role)))}]")
        part = paragraph.part
        lines.append(document.text[paragraph.start : paragraph.end])
    # A text cannot hold its own hash, so it cannot close the fence.
    marker = f"DOCUMENT-{document.content_hash[:16]}"
    published = new_york_day(document.published_at) if document.published_at else "unknown"
    return "\n".join(
        [
            f"Companies: {'; '.join(str(subject.company) for subject in subjects)}",
            f"Kind: {document.form or document.kind}. Published: {published}.",
            f"<{marker}>",
            f"[{document.title}]",
            *lines,
            f"</{marker}>",
        ]
    )


def _is_about(named: str, subject: Subject) -> bool:
    """Whether the ticker is the subject's. A company's share classes share its documents and signals."""
    ticker = named.strip(" $").upper().replace("-", ".")
    if ticker in (subject.company.ticker, ""):
        return bool(ticker) or subject.throughout
    own = subject.document.kind in Document.OWN_KINDS
    return own and any(ticker == company.ticker for company in subject.document.companies.all())


def _extract(note: Note, span: tuple[int, int], subject: Subject) -> Extract:
    outsider = subject.document.part_at(span[0]).role in ("analyst", "operator")
    return Extract(
        *span,
        type=Signal.Type.SENTIMENT.value if outsider else note.type.value,
        topic=Signal.Topic.ANALYST.value if outsider else note.topic.value,
        confidence=note.confidence,
        importance=min(note.importance, 0.35) if outsider else note.importance,
        direction=note.direction,
        material=note.material and not outsider,
        summary=note.text.strip()[:500],
    )

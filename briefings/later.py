"""Finds what a briefing's stories brought after it was written: the call, guidance, the price's reaction.

The judged text never changes, so this is worked out when a page is shown. Code or a document wrote it all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import prefetch_related_objects

from audit.base.days import new_york_day
from briefings.attention.lines import stories_of
from briefings.citations import passage_url
from briefings.models import Briefing
from debate.decisions.events import Level
from debate.inputs.price_events import reactions
from debate.models import Debate, HoldingEvent
from research.financials.as_of import figures_as_of
from research.financials.guidance.facts import CHANGE, CURRENT, guidance_facts
from research.findings import Fact
from research.text.dates import with_plain_dates
from research.trading_days import last_closed_day

MOST_GUIDANCE = 3


@dataclass(frozen=True)
class LaterLine:
    day: date
    text: str
    source_path: str = ""
    move_pct: float | None = None
    """Set on the price's reaction."""
    interrupted: bool = False


@dataclass(frozen=True)
class Later:
    lines: tuple[LaterLine, ...] = ()
    mentions: tuple[HoldingEvent, ...] = ()
    """The minor events that the lines stand for."""

    @property
    def minor_lines(self) -> list[LaterLine]:
        """Without the interruptions, which Today states in their own right."""
        return [line for line in self.lines if not line.interrupted]

    @property
    def reaction(self) -> LaterLine | None:
        return next((line for line in self.lines if line.move_pct is not None), None)


def later_parts(briefings: Sequence[Briefing], now: datetime) -> dict[int, Later]:
    """Returns what each briefing has gained, by its id. One that has gained nothing costs no query."""
    live = [briefing for briefing in briefings if not briefing.debate.historical]
    prefetch_related_objects(live, "debate__pool")
    keys = {key for briefing in live for key in briefing.debate.event_keys}
    events = HoldingEvent.objects.filter(company__in={briefing.debate.company_id for briefing in live})
    parts = list(
        events.filter(story__in=events.filter(key__in=keys).values("story"), found_at__lte=now)
        .select_related("company")
        .order_by("at", "id")
    )
    return {briefing.pk: _later(briefing.debate, parts, now) for briefing in live}


def _later(debate: Debate, parts: Sequence[HoldingEvent], now: datetime) -> Later:
    own = [part for part in parts if part.company_id == debate.company_id]
    debated = [part for part in own if part.key in debate.event_keys]
    stories = {part.story for part in debated}
    arrived = [
        part
        for part in own
        if part.story in stories and part.found_at > debate.as_of
        if part not in debated and not part.set_aside
    ]
    today = new_york_day(now)
    moves, guidance = _reactions(debate, debated, now), _guidance(debate, arrived, now)
    lines = [
        *_event_lines(arrived, moves, guidance),
        *(
            LaterLine(fact.date or today, with_plain_dates(fact.core or fact.text, today), _source(fact))
            for fact in guidance
        ),
        *(
            LaterLine(fact.date or today, with_plain_dates(fact.core, today), "", fact.values["move_pct"])
            for fact in moves
        ),
    ]
    mentions = tuple(part for part in arrived if part.level == Level.MENTION)
    return Later(tuple(sorted(lines, key=lambda line: line.day)), mentions)


def _reactions(debate: Debate, debated: Sequence[HoldingEvent], now: datetime) -> tuple[Fact, ...]:
    """Returns the move in the first session after the news, if the debate came too early for it."""
    sessions = {part.value().session for part in debated if part.fact.document_id}
    seen = [item.fact.date for item in debate.pool.evidence() if item.fact.topic == "price.move"]
    priced_to = max(filter(None, seen), default=date.min)
    missing = {day for day in sessions if priced_to < day <= last_closed_day(now)}
    return reactions(debated[0].company, missing, now) if missing and debated[0].company else ()


def _guidance(debate: Debate, arrived: Sequence[HoldingEvent], now: datetime) -> list[Fact]:
    """Returns the guidance in the later documents that the debate's evidence lacked, changes first."""
    documents = {part.fact.document_id for part in arrived} - {None}
    if not documents:
        return []
    known = {item.fact.text for item in debate.pool.evidence()}
    return [
        fact
        for fact in guidance_facts(figures_as_of(debate.company, now))
        if fact.topic in (CHANGE, CURRENT) and fact.document_id in documents and fact.text not in known
    ][:MOST_GUIDANCE]


def _event_lines(
    arrived: Sequence[HoldingEvent], moves: Sequence[Fact], guidance: Sequence[Fact]
) -> Iterator[LaterLine]:
    """Yields a line for each event, except those that `moves` and `guidance` state more fully."""
    for part in arrived:
        if part.kind == "price_move" and any(move.date == part.fact.date for move in moves):
            continue
        if part.kind == "guidance" and any(fact.document_id == part.fact.document_id for fact in guidance):
            continue
        story = stories_of([part])[0]
        yield LaterLine(
            story.day, story.sentence, story.source_path, interrupted=part.level == Level.INTERRUPT
        )


def _source(fact: Fact) -> str:
    return passage_url(fact.document_id, fact.span) if fact.document_id else ""

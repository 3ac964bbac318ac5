"""Words an event, and its life so far, for the owner. Code or a document wrote every word."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from typing import Any

from audit.base.days import NEW_YORK, new_york_day
from debate.decisions.events import PRICE_KINDS, Level
from debate.models import HoldingEvent
from research.events.wording import term_json
from research.text import wording
from research.text.dates import day_words, with_plain_dates

SAY_NOTHING_MORE = ("call", "report")
"""Parts that are left unsaid beside the rest of their story."""


def dated_line(event: HoldingEvent) -> str:
    return story_line([event])


@dataclass(frozen=True)
class Story:
    day: date
    sentence: str
    flags: tuple[str, ...]
    leading: HoldingEvent

    @property
    def source_path(self) -> str:
        """Worked out only for a page, since it loads all the views."""
        return self.leading.source_path


def stories_of(events: Sequence[HoldingEvent]) -> list[Story]:
    """Joins one holding's events into a sentence a story: "Published its results; fell 14.2%."."""
    stories = []
    for key in dict.fromkeys(event.story for event in events):
        parts = [event for event in events if event.story == key]
        parts = [part for part in parts if part.kind not in SAY_NOTHING_MORE or part.key == key] or parts
        parts.sort(
            key=lambda part: (part.kind in PRICE_KINDS, not part.flags, part.kind != "earnings", part.at)
        )
        day = new_york_day(min(part.at for part in parts))
        clauses = [_clause(part, day, after_news=parts[0].kind not in PRICE_KINDS) for part in parts]
        flags = tuple(flag for part in parts for flag in part.flags)
        stories.append(Story(day, wording.sentence("; ".join(clauses)), flags, parts[0]))
    return stories


def story_line(events: Sequence[HoldingEvent]) -> str:
    """Returns one holding's stories on one line, each after its date unless that is the one before's."""
    by_day = groupby(stories_of(events), key=lambda story: story.day)
    return " ".join(
        f"{day_words(day)}: {' '.join(story.sentence for story in group)}" for day, group in by_day
    )


def life_of(event: HoldingEvent) -> list[str]:
    """Returns what has become of an event, step by step."""
    steps = [f"Found {_when(event.found_at)}"]
    if event.set_aside:
        return [*steps, f"set aside, as {event.get_set_aside_display()}"]
    if event.level == Level.MENTION:
        later_part = event.own_level == Level.INTERRUPT
        why = "a later part of a story" if later_part else f"minor at {event.sensitivity} sensitivity"
        steps.append(f"only a mention, as it is {why}")
    elif event.debate:
        steps.append(f"debated {_when(event.debate.as_of)}")
    elif event.company_id:
        steps.append("waiting for a debate")
    told = event.told_at and f"told {_when(event.told_at)} by {event.get_told_by_display()}"
    return [*steps, told or "not told yet", *([f"read {_when(event.read_at)}"] if event.read_at else [])]


def event_json(event: HoldingEvent) -> dict[str, Any]:
    typed = event.fact.event
    return {
        "ticker": event.company.ticker if event.company else None,
        "date": new_york_day(event.at),
        "kind": event.kind,
        "level": event.level,
        "story": event.story,
        "text": event.fact.text,
        "source": event.fact.source,
        "stage": typed.stage if typed else None,
        "terms": [term_json(term) for term in typed.terms] if typed else [],
    }


def _clause(part: HoldingEvent, story_day: date, *, after_news: bool) -> str:
    day = new_york_day(part.at)
    clause = part.headline or with_plain_dates(part.fact.text, day).rstrip(".")
    if part.news and not after_news:
        clause += f"; {part.news}"
    return clause if day == story_day else f"{clause} ({day_words(day)})"


def _when(at: datetime) -> str:
    return f"{day_words(new_york_day(at))} at {at.astimezone(NEW_YORK):%H:%M}"

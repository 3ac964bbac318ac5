"""Words an event, and its life so far, for the owner. Code or a document wrote every word."""

from datetime import date, datetime
from textwrap import shorten
from typing import Any

from audit.base.days import NEW_YORK, new_york_day
from debate.decisions.events import Level
from debate.models import HoldingEvent

LONGEST_SOURCE = 48


def fact_line(event: HoldingEvent) -> str:
    """Returns what happened, without the ticker or date. A quote is followed by its source."""
    if not event.headline:
        return event.fact.text
    if event.value().is_quoted:
        return f"{event.headline} ({shorten(event.fact.source, LONGEST_SOURCE, placeholder='…')})."
    return f"{event.headline[0].upper()}{event.headline[1:]}."


def dated_line(event: HoldingEvent) -> str:
    return f"{short_date(new_york_day(event.at))}: {fact_line(event)}"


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
    return {
        "ticker": event.company.ticker if event.company else None,
        "date": new_york_day(event.at),
        "kind": event.kind,
        "level": event.level,
        "story": event.story,
        "text": event.fact.text,
        "source": event.fact.source,
    }


def short_date(day: date) -> str:
    return f"{day:%b} {day.day}"


def _when(at: datetime) -> str:
    return f"{short_date(new_york_day(at))} at {at.astimezone(NEW_YORK):%H:%M}"

"""A holding's story so far: its weighty events, each with its briefing and what came after."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from briefings.attention.lines import Story, stories_of
from briefings.later import LaterLine, later_parts
from briefings.models import Briefing
from debate.decisions.events import PRICE_KINDS, Level
from debate.models import HoldingEvent
from research.models import Company

MOST_CHAPTERS = 6


@dataclass(frozen=True)
class Chapter:
    story: Story
    events: Sequence[HoldingEvent]
    briefing: Briefing | None
    later: Sequence[LaterLine] = ()


def story_so_far(company: Company, now: datetime) -> list[Chapter]:
    """Returns the stories that were worth an interruption, the newest first."""
    events = company.events.exclude(set_aside=HoldingEvent.SetAside.REPEAT)
    keys = events.filter(level=Level.INTERRUPT).order_by("-at").values("story")[: 3 * MOST_CHAPTERS]
    by_story: dict[str, list[HoldingEvent]] = {}
    for part in events.filter(story__in=keys).select_related("debate__briefing").order_by("at", "id"):
        if part.own_level == Level.INTERRUPT or part.kind in PRICE_KINDS:
            by_story.setdefault(part.story, []).append(part)
    newest = list(by_story.values())[::-1][:MOST_CHAPTERS]
    return [_chapter(parts, now, is_latest=parts is newest[0]) for parts in newest]


def _chapter(parts: list[HoldingEvent], now: datetime, *, is_latest: bool) -> Chapter:
    briefings = filter(None, (getattr(part.debate, "briefing", None) for part in parts))
    briefing = max(briefings, key=lambda each: each.pk, default=None)
    if not (briefing and is_latest):
        return Chapter(stories_of(parts)[0], parts, briefing)
    known_then = [part for part in parts if part.found_at <= briefing.debate.as_of] or parts
    later = later_parts([briefing], now).get(briefing.pk)
    return Chapter(stories_of(known_then)[0], parts, briefing, later.lines if later else ())

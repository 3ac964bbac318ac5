"""A briefing as a push. A lock screen shows the title and the first lines, so the facts come first."""

from audit.base.text import printable
from briefings.models import Briefing
from briefings.push.message import cut
from briefings.writing.composition import Composition, Line, Section
from briefings.writing.lead import HEADLINE, RESULTS_EVENTS
from debate.claim_check.words import without_citations

LONGEST_LINE = 280
LABELS = {"neutral": "Also", "happened": "Follow-up", "for": "For", "against": "Against", "watch": "Watch"}
"""Shorter names for these sections."""
UNLABELLED = ("new", "price")
ON_THE_PAGE_ONLY = ("old_veto", "still_watched")
"""A warning that was pushed once is not pushed again, nor is a watched condition that has not happened."""
STATE_THE_RESULTS = (*RESULTS_EVENTS, HEADLINE, "fundamentals.growth")
"""One line on any of these stands for the release, the call and the report."""


def push_text(ticker: str, call: str, composition: Composition) -> tuple[str, str]:
    """Returns the title and the body.

    The title is the ticker and the call. The body is what happened, the price's reaction, the forecast,
    and then the first line of each section.
    """
    return f"{ticker}: {call}", "\n".join(text for text, _ in _lines(composition))


def events_stated(briefing: Briefing, sent: str) -> list[int]:
    """Returns the ids of the events whose lines are whole in `sent`, the body as a channel cut it."""
    items = briefing.debate.evidence()
    arrived = [
        line for text, line in _lines(briefing.composition()) if printable(text) in sent and not line.persona
    ]
    cited = {item_id for line in arrived for item_id in line.evidence}
    keys = {key for key, item_id in briefing.debate.event_items.items() if item_id in cited}
    has_results = any(items[item_id].fact.topic in STATE_THE_RESULTS for item_id in cited)
    return [
        event.pk
        for event in briefing.debate.settled.all()
        if event.key in keys or (has_results and event.fact.topic in (*RESULTS_EVENTS, "signal.results"))
    ]


def _lines(composition: Composition) -> list[tuple[str, Line]]:
    """Returns each line of the push, with the briefing's line that it gives."""
    facts = sorted(composition.facts, key=lambda section: section.name != "price")
    arguments = [section for section in composition.arguments if section.name not in ON_THE_PAGE_ONLY]
    lead = [(_short(composition.lead), composition.lead)] if composition.lead else []
    return [
        *lead,
        *((_first_line(section), section.lines[0]) for section in facts),
        (composition.summary, Line(composition.summary)),
        *((_first_line(section), section.lines[0]) for section in arguments),
    ]


def _first_line(section: Section) -> str:
    text = _short(section.lines[0])
    return text if section.name in UNLABELLED else f"{LABELS.get(section.name, section.title)}: {text}"


def _short(line: Line) -> str:
    """Cuts a long fact, and never its note. An opinion is given whole or not at all."""
    fact = cut(without_citations(line.text), lambda text: len(text) <= LONGEST_LINE)
    fact += f" ({line.note})" if line.note else ""
    whole = f"{fact} Opinion: {line.why}"
    return whole if line.why and len(whole) <= LONGEST_LINE else fact

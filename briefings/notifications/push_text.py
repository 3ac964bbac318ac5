"""A briefing as a push. A lock screen shows the title and the first lines, so the facts come first."""

from briefings.compose import Composition, Line, Section
from briefings.push.message import cut
from debate.citations import without_citations

LONGEST_LINE = 280
LABELS = {"happened": "Follow-up", "for": "For", "against": "Against", "watch": "Watch"}
"""Shorter names for these sections."""
UNLABELLED = ("new", "price")
ON_THE_PAGE_ONLY = ("old_veto", "still_watched")
"""A warning that was pushed once is not pushed again, nor is a watched condition that has not happened."""


def push_text(ticker: str, composition: Composition) -> tuple[str, str]:
    """Returns the title and the body.

    The title is the ticker and the call. The body is what happened, the price's reaction, the forecast,
    and then the first line of each section.
    """
    facts = sorted(composition.facts, key=lambda section: section.name != "price")
    arguments = [section for section in composition.arguments if section.name not in ON_THE_PAGE_ONLY]
    lines = [_short(composition.lead)] if composition.lead else []
    lines += [*map(_first_line, facts), composition.summary, *map(_first_line, arguments)]
    call = composition.headline.rpartition(": ")[2]
    return f"{ticker}: {call}", "\n".join(lines)


def _first_line(section: Section) -> str:
    text = _short(section.lines[0])
    return text if section.name in UNLABELLED else f"{LABELS.get(section.name, section.title)}: {text}"


def _short(line: Line) -> str:
    """Cuts a long fact, and never its note. An opinion is given whole or not at all."""
    fact = cut(without_citations(line.text), lambda text: len(text) <= LONGEST_LINE)
    fact += f" ({line.note})" if line.note else ""
    whole = f"{fact} Opinion: {line.why}"
    return whole if line.why and len(whole) <= LONGEST_LINE else fact

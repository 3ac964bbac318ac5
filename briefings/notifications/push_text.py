"""A briefing as a push. A lock screen shows the title and the first lines, so the facts come first."""

from audit.base.text import printable
from briefings.models import Briefing
from briefings.push.message import cut
from briefings.writing.composition import ABOUT_THE_EVENT, READER, Composition, Line, Section
from briefings.writing.lead import HEADLINE, RESULTS_EVENTS
from debate.claim_check.words import without_citations
from research.documents.similarity import gist
from research.text.wording import sentence

LONGEST_LINE = 280
LABELS = {"neutral": "Also", "happened": "Follow-up", "for": "For", "against": "Against", "watch": "Watch"}
"""Shorter names for these sections."""
UNLABELLED = ("price", "offer")
MOST_TERMS = 3
ON_THE_PAGE_ONLY = ("old_veto", "still_watched")
"""A warning that was pushed once is not pushed again, nor is a watched condition that has not happened."""
STATE_THE_RESULTS = (*RESULTS_EVENTS, HEADLINE, "fundamentals.growth")
"""One line on any of these stands for the release, the call and the report."""


def push_text(ticker: str, call: str, composition: Composition) -> tuple[str, str]:
    """Returns the title and the body.

    The title is the ticker and the call. The body is what happened, what it means for the owner, the
    price's reaction, the forecast, and the first line of each other section. Under a cash offer the call
    and the forecast end the body instead.
    """
    lines = [text for text, _ in _lines(composition)]
    if composition.call_last:
        return f"{ticker}: under offer", "\n".join([*lines, f"{_last_call(call)} {composition.summary}"])
    return f"{ticker}: {call}", "\n".join(lines)


def states_call(briefing: Briefing, sent: str) -> bool:
    """Whether the call is in the title, or in `sent`, the body as a channel cut it."""
    return not briefing.composition().call_last or _last_call(briefing.call) in sent


def _last_call(call: str) -> str:
    return f"The call: {call}."


def events_stated(briefing: Briefing, sent: str) -> list[int]:
    """Returns the ids of the events whose lines are whole in `sent`, the body as a channel cut it."""
    items = briefing.debate.evidence()
    arrived = [
        line
        for text, line in _lines(briefing.composition())
        if printable(text) in sent and line.persona in ("", READER)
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
    facts = sorted(composition.facts, key=lambda section: section.name not in (*ABOUT_THE_EVENT, "price"))
    arguments = [section for section in composition.arguments if section.name not in ON_THE_PAGE_ONLY]
    lead = [(_news(composition.lead), composition.lead)] if composition.lead else []
    stated = [(_in_brief(section, composition), section.lines[0]) for section in facts]
    argued = [(_in_brief(section, composition), section.lines[0]) for section in arguments]
    forecast = [] if composition.call_last else [(composition.summary, Line(composition.summary))]
    return [(text, line) for text, line in (*lead, *stated, *forecast, *argued) if text]


def _in_brief(section: Section, composition: Composition) -> str:
    if section.name == "terms":
        return " ".join(sentence(line.fact) for line in _unsaid(section, composition)[:MOST_TERMS])
    if section.name == "meaning":
        return "\n".join(line.text for line in section.lines)
    if section.name == "new":
        return _news(section.lines[0])
    text = _short(section.lines[0])
    return text if section.name in UNLABELLED else f"{LABELS.get(section.name, section.title)}: {text}"


def _unsaid(terms: Section, composition: Composition) -> list[Line]:
    """Returns the terms that neither the lead nor the first date to watch has given."""
    watched = [section.lines[0] for section in composition.sections if section.name == "watch"]
    said = gist(" ".join(line.text for line in (composition.lead, *watched) if line))
    return [
        line
        for line in terms.lines
        if not (gist(line.text).figures <= said.figures and _mostly_in(gist(line.text).words, said.words))
    ]


def _mostly_in(words: frozenset[str], said: frozenset[str]) -> bool:
    return not words or 2 * len(words & said) > len(words)


def _news(line: Line) -> str:
    """What happened is given whole: a quote's price, and whose word it is, tend to come last."""
    return without_citations(line.fact)


def _short(line: Line) -> str:
    """Cuts a long fact, and never its note. An opinion is given whole or not at all."""
    fact = cut(without_citations(line.text), lambda text: len(text) <= LONGEST_LINE)
    fact += f" ({line.note})" if line.note else ""
    whole = f"{fact} Opinion: {line.why}"
    return whole if line.why and len(whole) <= LONGEST_LINE else fact

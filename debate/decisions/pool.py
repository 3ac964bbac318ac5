"""Freezes the evidence that all five personas see: chosen by materiality, numbered and hashed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby

from audit.base.text import estimate_tokens
from debate.decisions.echoes import echoes
from debate.decisions.events import MaterialEvent
from debate.decisions.evidence import Item, defuse, fence
from research.documents.similarity import repeats
from research.findings import Fact, Findings

SECTIONS = {
    "event": "Events",
    "results": "The latest results",
    "signal": "What documents say, word for word",
    "fundamentals": "Fundamentals",
    "price": "Price",
    "options": "Options",
    "earlier": "From before the latest results",
    "peer": "From other companies: not this one's words or figures",
    "portfolio": "The holder's position",
}
# No debate makes sense without these, however small the pool.
ESSENTIAL_TOPICS = {
    "event.meaning",
    "event.offer",
    "results.headline",
    "fundamentals.growth",
    "price.last",
    "price.extended",
    "portfolio.position",
    "portfolio.thesis",
}
MAX_EVENTS = 8
HEADLINE_LENGTH = 60
FEWEST_EARLIER, MOST_EARLIER = 4, 8
"""Between these, there is room for one quote from before the latest results for every three since."""
NOTABLE = 0.35
"""A fresh quote that is less material than this, such as a listicle's headline, is not marked as new."""


@dataclass(frozen=True)
class FrozenPool:
    items: tuple[Item, ...]
    gaps: tuple[str, ...]
    text: str
    item_ids: Mapping[str, str] = field(default_factory=dict)
    """By an event's key, the item that is its evidence, if there was room for it."""

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def freeze(
    subject: str,
    findings: Findings,
    events: Sequence[MaterialEvent],
    *,
    as_of: date,
    since: date,
    tokens: int,
) -> FrozenPool:
    """Selects and numbers the facts that fit in `tokens`, and renders the pool's text.

    `since` is the first day that counts as fresh. Neither date enters the text.
    """
    event_facts = [event.fact for event in events[:MAX_EVENTS]]
    event_texts = {fact.text for fact in event_facts}
    sessions = {event.session for event in events[:MAX_EVENTS] if event.fact.document_id}

    def is_new(fact: Fact) -> bool:
        fresh_document = fact.document_id is not None and fact.date is not None and fact.date >= since
        return (
            fresh_document and fact.materiality >= NOTABLE and not fact.company
        ) or fact.text in event_texts

    def is_required(fact: Fact) -> bool:
        is_reaction = fact.topic == "price.move" and fact.date in sessions
        return fact.text in event_texts or fact.topic in ESSENTIAL_TOPICS or is_reaction

    repeated = echoes(findings.facts)

    def rank(fact: Fact) -> tuple[bool, bool, bool, bool, float, str]:
        is_accounts = _section(fact) in ("results", "fundamentals")
        is_echo = fact.text in repeated
        return not is_required(fact), not is_accounts, is_echo, fact.earlier, -fact.materiality, fact.text

    known = {fact.text: fact for fact in findings.facts}
    known |= {fact.text: _placed_like(fact, known.get(fact.text, fact)) for fact in event_facts}
    facts = [fact for fact in known.values() if not fact.date or fact.date <= as_of]
    facts = _with_periods(_without_repeats(facts, event_texts))
    earlier_left = _room_for_earlier(facts)
    gaps = tuple(dict.fromkeys(findings.gaps))
    headings = "".join(f"## {SECTIONS[section]}\n" for section in sorted(set(map(_section, facts))))
    room = tokens - estimate_tokens(_render(subject, (), gaps) + headings)
    chosen = []
    for fact in sorted(facts, key=rank):
        if fact.earlier and earlier_left <= 0 and not is_required(fact):
            continue
        size = estimate_tokens(Item("E000", fact, is_new(fact)).line + "\n")
        if size <= room:
            chosen.append(fact)
            room -= size
            earlier_left -= fact.earlier

    chosen.sort(key=lambda fact: (list(SECTIONS).index(_section(fact)), not is_new(fact)))
    items = tuple(Item(f"E{number}", fact, is_new(fact)) for number, fact in enumerate(chosen, 1))
    ids = {item.fact.text: item.id for item in items}
    item_ids = {event.key: ids[event.fact.text] for event in events if event.fact.text in ids}
    return FrozenPool(items, gaps, _render(subject, items, gaps), item_ids)


def _room_for_earlier(facts: Sequence[Fact]) -> int:
    since_results = sum(_section(fact) == "signal" for fact in facts)
    return min(max(since_results // 3, FEWEST_EARLIER), MOST_EARLIER)


def _placed_like(fact: Fact, same: Fact) -> Fact:
    """Gives an event's quote the surroundings that were found for the same words among the findings."""
    if fact.span is None or (fact.document_id, fact.span) != (same.document_id, same.span):
        return fact
    return replace(fact, unit=same.unit, period=same.period, segment=same.segment, subject=same.subject)


def _without_repeats(facts: list[Fact], kept: set[str]) -> list[Fact]:
    """Leaves out fundamentals, and a release's short headlines, whose figures its results state too."""
    results = [fact for fact in facts if _section(fact) == "results"]
    stated = {(fact.period, name) for fact in results for name in fact.values}

    def is_repeat(fact: Fact) -> bool:
        if _section(fact) == "signal" and len(fact.text) < HEADLINE_LENGTH and fact.text not in kept:
            return any(
                each.document_id == fact.document_id and repeats(fact.text, each.text) for each in results
            )
        figures = {(fact.period, name) for name in fact.values if not name.endswith("_change_pts")}
        return _section(fact) == "fundamentals" and bool(figures) and figures <= stated

    return [fact for fact in facts if not is_repeat(fact)]


def _with_periods(facts: list[Fact]) -> list[Fact]:
    """Gives a quoted result that has no period the one that its release's tables state."""
    periods = {fact.document_id: fact.period for fact in facts if _section(fact) == "results"}
    return [
        replace(fact, period=fact.period or periods.get(fact.document_id, ""))
        if fact.topic == "signal.results"
        else fact
        for fact in facts
    ]


def _section(fact: Fact) -> str:
    return "earlier" if fact.earlier else fact.topic.partition(".")[0]


def _render(subject: str, items: Sequence[Item], gaps: Sequence[str]) -> str:
    lines = [f"Security: {defuse(subject)}"]
    for section, members in groupby(items, key=lambda item: _section(item.fact)):
        lines += [f"## {SECTIONS[section]}", *(item.line for item in members)]
    if gaps:
        lines += ["## Gaps: what could not be checked", *(f"- {defuse(gap)}" for gap in gaps)]
    return fence(lines) + "\n"

"""Freezes the evidence that all five personas see: chosen by materiality, numbered and hashed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from audit.base.text import estimate_tokens
from debate.decisions.evidence import Item, defuse, fence
from debate.decisions.materiality import MaterialEvent
from research.findings import Fact, Findings

SECTIONS = {
    "event": "Events",
    "results": "The latest results",
    "signal": "What documents say, word for word",
    "fundamentals": "Fundamentals",
    "price": "Price",
    "options": "Options",
    "portfolio": "The holder's position",
}
# No debate makes sense without these, however small the pool.
ESSENTIAL_TOPICS = {
    "results.summary",
    "results.headline",
    "fundamentals.growth",
    "price.last",
    "portfolio.position",
    "portfolio.thesis",
}
MAX_EVENTS = 8
NOTABLE = 0.35
"""A fresh quote that is less material than this, such as a listicle's headline, is not marked as new."""


@dataclass(frozen=True)
class FrozenPool:
    items: tuple[Item, ...]
    gaps: tuple[str, ...]
    text: str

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

    def is_new(fact: Fact) -> bool:
        fresh_document = fact.document_id is not None and fact.date is not None and fact.date >= since
        return (fresh_document and fact.materiality >= NOTABLE) or fact.text in event_texts

    def rank(fact: Fact) -> tuple[bool, float, str]:
        required = fact.text in event_texts or fact.topic in ESSENTIAL_TOPICS
        return not required, -fact.materiality, fact.text

    known = {
        fact.text: fact for fact in (*findings.facts, *event_facts) if not fact.date or fact.date <= as_of
    }
    gaps = tuple(dict.fromkeys(findings.gaps))
    room = tokens - estimate_tokens(_render(subject, (), gaps) + "\n## ".join(SECTIONS.values()))
    chosen = []
    for fact in sorted(known.values(), key=rank):
        size = estimate_tokens(Item("E000", fact, is_new(fact)).line + "\n")
        if size <= room:
            chosen.append(fact)
            room -= size

    chosen.sort(key=lambda fact: list(SECTIONS).index(_section(fact)))
    items = tuple(Item(f"E{number}", fact, is_new(fact)) for number, fact in enumerate(chosen, 1))
    return FrozenPool(items, gaps, _render(subject, items, gaps))


def _section(fact: Fact) -> str:
    return fact.topic.partition(".")[0]


def _render(subject: str, items: Sequence[Item], gaps: Sequence[str]) -> str:
    lines = [f"Security: {defuse(subject)}"]
    for section, members in groupby(items, key=lambda item: _section(item.fact)):
        lines += [f"## {SECTIONS[section]}", *(item.line for item in members)]
    if gaps:
        lines += ["## Gaps: what could not be checked", *(f"- {defuse(gap)}" for gap in gaps)]
    return fence(lines) + "\n"

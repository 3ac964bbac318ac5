"""What research hands to a debate: citable facts, and named gaps where there are none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import StrEnum

from research.events.event import Event
from research.financials.figure import Figure

NEWS_FOR = timedelta(days=120)
HIGH_CONFIDENCE = 0.8
GRAVE = 0.85
"""A marked fact this important interrupts at any sensitivity, and beside the results that it came with."""


class FactKind(StrEnum):
    COMPUTED = "computed"
    """Code wrote its text."""
    QUOTE = "quote"
    """Its text is a document's own words, which a reader picked."""


@dataclass(frozen=True)
class Fact:
    """A citable statement of at most three sentences, or one table row.

    Its text is the same on every build. Pools and events store it, so its fields keep their names.
    """

    topic: str
    """What code made (`price.move`, `fundamentals.margins`), or `signal.` and a signal's topic."""
    text: str
    """Written by code, or a document's verbatim words. Never a model's."""
    source: str
    date: date | None
    materiality: float
    """From 0 to 1. The pool keeps the highest."""
    unit: str = ""
    period: str = ""
    origin: str = ""
    """Facts that share an origin count as one source."""
    values: Mapping[str, float] = field(default_factory=dict)
    """The computed figures by name, for rules. Percentages are in points: 46.5, not 0.465."""
    direction: int = 0
    """For a holder: 1 good, -1 bad, 0 neither."""
    document_id: int | None = None
    span: tuple[int, int] | None = None
    """Where the words stand in the document's stored text."""
    segment: str = ""
    """The part of the business that a quote is about, where only the words above it say so."""
    subject: str = ""
    """What else a quote is about and does not name: what "the increase" is in, or its list's first line."""
    company: str = ""
    """Whose it is, such as "Bolt (BOLT)", if it is not the company's under review."""
    earlier: bool = False
    """It dates from before the company's latest results, so a pool takes only a few like it."""
    kind: FactKind = FactKind.COMPUTED
    figures: tuple[Figure, ...] = field(default=(), compare=False)
    """What it states, for a briefing to word in its own way."""
    core: str = ""
    """Its main sentence alone, or the words that it quotes, where the text says more."""
    event: Event | None = None
    """The event that it states, with its terms."""

    @property
    def is_quote(self) -> bool:
        return self.kind == FactKind.QUOTE


@dataclass(frozen=True)
class Findings:
    facts: tuple[Fact, ...] = ()
    gaps: tuple[str, ...] = ()
    """Short lines such as "Options: Yahoo is rate limiting us". They hold no clock reading."""

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(self.facts + other.facts, self.gaps + other.gaps)

    def fact(self, topic: str) -> Fact | None:
        return next((fact for fact in self.facts if fact.topic == topic), None)

    def value(self, name: str) -> float | None:
        return next((fact.values[name] for fact in self.facts if name in fact.values), None)

"""Loads the table of event kinds, terms, forms and 8-K items from `kinds.toml`, which explains each field."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from pathlib import Path

from research.events.event import Side, Stage

RESULTS_ITEM = "2.02"
NEVER = "never"
PAYMENT = ("cash", "ratio")
"""The terms that together are what an offer pays for a share."""
PERIODIC_REPORTS = {"10-K": "annual", "20-F": "annual", "40-F": "annual", "10-Q": "quarterly"}


class TermType(StrEnum):
    MONEY = "money"
    PER_SHARE = "per share"
    PERCENT = "percent"
    RATIO = "ratio"
    COUNT = "count"
    NAME = "name"
    WORDS = "words"
    DATE = "date"


@dataclass(frozen=True)
class TermKind:
    name: str
    type: TermType
    label: str
    means: str = ""
    cue: str = ""


@dataclass(frozen=True)
class Kind:
    key: str
    label: str
    means: str = ""
    interrupts: str = NEVER
    at_stage: Mapping[str, str] = field(default_factory=dict)
    materiality: float = 0.2
    direction: int = 0
    topics: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    large: float = 0
    flag: str = ""
    has_stages: bool = False
    one_at_a_time: bool = False
    cue: str = ""
    says: Mapping[str, Sequence[str]] = field(default_factory=dict)
    decided_by: str = ""
    minor_if: str = ""


@dataclass(frozen=True)
class Filed:
    """What a form, or an item of an 8-K, shows by itself."""

    says: str
    interrupts: str
    materiality: float
    kind: str = "filing"
    stage: str = Stage.REPORTED

    @property
    def flag(self) -> str:
        return KINDS[self.kind].flag


@dataclass(frozen=True)
class Guess:
    """How the rules take a headline or a lead sentence for a kind."""

    kind: str
    words: Sequence[str]
    unless: str = ""
    stage: str = Stage.REPORTED
    side: str = Side.NEITHER
    headline: bool = False
    buried: bool = False

    def fits(self, passage: str) -> bool:
        found = all(pattern(words).search(passage) for words in self.words)
        return found and not (self.unless and pattern(self.unless).search(passage))


def is_same_kind(one: str, other: str) -> bool:
    """Whether two reports may be of one event. Any other name than a kind's is only the same as itself."""
    return one == other or any(one in alike and other in alike for alike in _TABLE["alike"])


@cache
def pattern(words: str) -> re.Pattern[str]:
    """Compiles one of the table's patterns when it is first needed, with the shared wordings filled in."""
    return re.compile(re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{_TABLE['words'][name[1]]})", words), re.I)


_TABLE = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8"))

TERMS = {
    name: TermKind(name, **row | {"type": TermType(row["type"])}) for name, row in _TABLE["terms"].items()
}
DATES = tuple(name for name, term in TERMS.items() if term.type == TermType.DATE)
"""The terms that a calendar can show. An event of any kind may have them."""
KINDS = {
    key: Kind(key, **row | {name: tuple(row.get(name, ())) for name in ("topics", "terms")})
    for key, row in _TABLE["kinds"].items()
}
OUTCOMES: dict[str, str] = _TABLE["outcomes"]
GUESSES = [Guess(**row) for row in _TABLE["guesses"]]
ITEMS = {item: Filed(**row) for item, row in _TABLE["items"].items()}
FORMS = {form: Filed(**row) for forms, row in _TABLE["forms"].items() for form in forms.split(", ")}

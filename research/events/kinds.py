"""Loads the table of event kinds, terms, forms and 8-K items from `kinds.toml`, which explains each field."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from research.events.event import Stage

RESULTS_ITEM = "2.02"
NEVER = "never"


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
    cue: str = ""
    says: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Filed:
    """What a form, or an item of an 8-K, shows by itself."""

    kind: str
    says: str
    interrupts: str
    materiality: float
    stage: str = Stage.REPORTED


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
ITEMS = {item: Filed(**row) for item, row in _TABLE["items"].items()}
FORMS = {form: Filed(**row) for forms, row in _TABLE["forms"].items() for form in forms.split(", ")}

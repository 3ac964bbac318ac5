"""The types that a parser returns, before anything is stored."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import IntEnum, StrEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from research.events.event import Event

CELL = " | "
"""Stands between the cells of a table row."""
BOILERPLATE = "boilerplate"
OWN_KINDS = ("filing", "release", "transcript")
"""The kinds in which a company speaks for itself. How a document arrived decides if it may be one."""


class Authority(IntEnum):
    OTHERS = 0
    COMPANY = 1
    SEC = 2


class Arrival(StrEnum):
    """How a document came. Its authority follows from this, never from what it says of itself."""

    SEC = "sec"
    OWNER = "owner"
    """A file or an address that the owner gave."""
    COMPANY_FEED = "company_feed"
    """A feed that the owner tied to a ticker."""
    CALL_SERVICE = "call_service"
    NEWS = "news"
    FEED = "feed"
    MAIL = "mail"

    @property
    def authority(self) -> Authority:
        if self in (Arrival.NEWS, Arrival.FEED, Arrival.MAIL):
            return Authority.OTHERS
        return Authority.SEC if self == Arrival.SEC else Authority.COMPANY


# Stored as JSON, so its fields keep their names.
@dataclass(frozen=True)
class Part:
    """A section, a speaker's turn or a timed cue, by its offsets in the text."""

    start: int
    end: int
    label: str
    """Shown in citations: "Item 1A. Risk Factors", a speaker's name, or "00:12:30"."""
    role: str = ""
    """`management`, `analyst` or `operator` for a speaker; `boilerplate` for what is not worth reading."""

    @property
    def locator(self) -> str:
        """The part's label for citations. It marks an analyst, whose words are not the company's."""
        unmarked = self.role == "analyst" and "analyst" not in self.label.lower()
        return (f"Analyst {self.label}" if unmarked else self.label)[:200]


@dataclass(frozen=True)
class ComputedSignal:
    """A signal that code works out. Its quote must occur in the document's text."""

    quote: str
    topic: str
    importance: float
    direction: int = 0
    material: bool = False
    ticker: str = ""
    """Whom it concerns, if not the document's own company. Skipped while that company is unknown."""


# Stored as JSON, so its fields keep their order.
class TaggedFact(NamedTuple):
    """A number that a report tags in XBRL. It holds only text, so that it can be stored as JSON."""

    tag: str
    unit: str
    """Such as `USD`, `EUR/shares` or `shares`."""
    start: str
    end: str
    """An ISO date. A balance starts and ends on one day."""
    value: str


class TableCell(NamedTuple):
    text: str
    row: int
    column: int
    columns: int


Table = tuple[TableCell, ...]
"""Its filled cells, in the order in which the document's text has them."""


# Stored as JSON, so its fields keep their order.
class PlacedCell(NamedTuple):
    """A table's cell, by its offsets in the stored text."""

    start: int
    end: int
    row: int
    column: int
    columns: int


@dataclass(frozen=True)
class ParsedDocument:
    kind: str
    """One of `Document.Kind`."""
    title: str
    text: str
    """One paragraph or table row a line."""
    parts: tuple[Part, ...] = ()
    publisher: str = ""
    url: str = ""
    external_id: str = ""
    form: str = ""
    items: tuple[str, ...] = ()
    period: date | None = None
    story: str = ""
    """Left empty, the store works out which documents tell one story."""
    published_at: datetime | None = None
    """For a date with no time, use `dates.public_by`."""
    ticker: str = ""
    """With `cik` and `company_name`: the company that the document itself says it is from or about."""
    cik: int | None = None
    company_name: str = ""
    signals: tuple[ComputedSignal, ...] = ()
    events: tuple[Event, ...] = ()
    """What a form's structure states of its company. Each quote must occur in the text."""
    needs_reading: bool = True
    """False when `signals` say it all, so that no model is paid to read it."""
    tagged_facts: tuple[TaggedFact, ...] = ()
    tables: tuple[Table, ...] = ()
    """Where the cells of its tables stand, which `text` does not show, having no empty cells."""
    arrival: Arrival = Arrival.OWNER
    """A parser reads the owner's file. A source that fetched the bytes itself must say how."""
    sender: str = ""
    """The domain that it came from, if that is known."""

    def within_its_authority(self) -> "ParsedDocument":
        """Returns the document without what only the SEC or the company may give: a form, items, figures."""
        if self.arrival.authority > Authority.OTHERS or self.kind not in OWN_KINDS:
            return self
        return replace(
            self,
            kind="newsletter",
            external_id="",
            form="",
            items=(),
            period=None,
            story="",
            signals=(),
            events=(),
            needs_reading=True,
            tagged_facts=(),
        )


def parts_from(lines: list[str], headings: dict[int, tuple[str, str]]) -> tuple[Part, ...]:
    """The parts of the lines joined by newlines, given a label and role for each line that begins one."""
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    edges = [*sorted(headings), len(lines)]
    return tuple(
        Part(offsets[first], offsets[after] - 1, *headings[first]) for first, after in pairwise(edges)
    )

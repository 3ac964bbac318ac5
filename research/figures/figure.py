"""The row that holds one figure, whether a table, XBRL or prose gave it."""

from dataclasses import dataclass
from decimal import Decimal

from research import wording
from research.figures.measures import MEASURES, Unit

GAAP, ADJUSTED, UNCLEAR = "gaap", "adjusted", "unclear"
"""A figure's basis. `GAAP` stands for the official accounts, IFRS included."""


@dataclass(frozen=True)
class Figure:
    measure: str
    """A key of `MEASURES`."""
    period: str
    """As the source names it: "Q3 FY2025", "full year", or "quarter ended 2025-06-28"."""
    low: Decimal
    high: Decimal
    """In whole units (dollars, not millions) or percentage points. A single value is both ends."""
    quote: str
    """The source's verbatim words or table row."""
    span: tuple[int, int] | None = None
    """Where the quote stands in the document's stored text."""
    basis: str = GAAP
    segment: str = ""
    """The company's own name for a part of its business. Empty for the whole company."""
    currency: str = "USD"

    @property
    def value(self) -> Decimal:
        """The single value, or the middle of a range."""
        return self.low if self.low == self.high else (self.low + self.high) / 2

    @property
    def unit(self) -> str:
        return unit_name(self.measure, self.currency)

    @property
    def label(self) -> str:
        """Such as "adjusted earnings per share" or "Cloud revenue"."""
        words = (self.segment, ADJUSTED * (self.basis == ADJUSTED), MEASURES[self.measure].label)
        return " ".join(filter(None, words))

    def __str__(self) -> str:
        ends = (written(self.measure, end, self.currency) for end in (self.low, self.high))
        return " to ".join(dict.fromkeys(ends))


def value_name(name: str, basis: str = GAAP, segment: str = "") -> str:
    """Returns a figure's name in `Fact.values`, given its measure's: `adjusted_eps` or `Cloud/revenue`."""
    return f"{segment}/" * bool(segment) + f"{ADJUSTED}_" * (basis == ADJUSTED) + name


def split_value_name(key: str) -> tuple[str, str, str]:
    """Returns the arguments that `value_name` made the key from."""
    segment, _, name = key.rpartition("/")
    bare = name.removeprefix(f"{ADJUSTED}_")
    return bare, GAAP if bare == name else ADJUSTED, segment


def unit_name(measure: str, currency: str = "USD") -> str:
    """Returns "USD", "USD per share", "percent", "ratio" or "count"."""
    unit = MEASURES[measure].unit
    return {Unit.MONEY: currency, Unit.PER_SHARE: f"{currency} per share"}.get(unit, unit.value)


def written(measure: str, value: wording.Number, currency: str = "USD") -> str:
    """Writes a value of the measure with its unit, such as "$94.04 billion" or "46.5%"."""
    match MEASURES[measure].unit:
        case Unit.MONEY:
            return wording.money(value, currency)
        case Unit.PER_SHARE:
            return wording.price(value, currency)
        case Unit.PERCENT:
            return wording.percent(float(value))
        case Unit.COUNT:
            return wording.count(value)
        case Unit.RATIO:
            return f"{value:,.2f}"

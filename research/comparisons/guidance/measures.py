"""The measures that guidance is kept for, and how their amounts are read and written."""

import re
from dataclasses import dataclass
from decimal import Decimal

from research import wording

DOLLARS, PER_SHARE, PERCENT = "USD", "USD per share", "percent"
ADJUSTED, UNCLEAR = "adjusted", "unclear"


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    better: int
    """1 if more is good for a holder, -1 if it is bad, 0 if it says little."""
    materiality: float


MEASURES = {
    "revenue": Measure("revenue", DOLLARS, 1, 0.85),
    "revenue_growth": Measure("year-over-year revenue growth", PERCENT, 1, 0.85),
    "eps": Measure("earnings per share", PER_SHARE, 1, 0.8),
    "gross_margin": Measure("gross margin", PERCENT, 1, 0.75),
    "operating_margin": Measure("operating margin", PERCENT, 1, 0.75),
    "operating_expenses": Measure("operating expenses", DOLLARS, -1, 0.55),
    "tariff_costs": Measure("tariff costs", DOLLARS, -1, 0.55),
    "tax_rate": Measure("tax rate", PERCENT, 0, 0.25),
}


@dataclass(frozen=True)
class Range:
    low: Decimal
    high: Decimal
    unit: str
    worded: str = ""

    @property
    def middle(self) -> Decimal:
        return (self.low + self.high) / 2

    def negated(self) -> "Range":
        return Range(-self.high, -self.low, self.unit, self.worded)

    def __str__(self) -> str:
        ends = " to ".join(dict.fromkeys(written(end, self.unit) for end in (self.low, self.high)))
        if self.worded:
            return f"{'a decline of ' * (self.high < 0)}{self.worded} (taken as {ends})"
        return f"about {ends}" if self.low == self.high else ends


@dataclass(frozen=True)
class Stated:
    """A figure as a document states it. A result's range is the interval that its rounding allows."""

    is_guidance: bool
    measure: str
    basis: str
    period: str
    amount: Range
    start: int
    end: int


SCALES = {"billion": 10**9, "million": 10**6, "thousand": 10**3, "bn": 10**9, "b": 10**9, "m": 10**6}
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_SUFFIX = r"(?: ?(?:billion|million|bn\b|[bm]\b|%|percent\b|per cent\b))"
_ONE = rf"(?:(?:US)?\$ ?|USD ?)?{_NUMBER}{_SUFFIX}?"
_LEVEL = r"(?:low|mid|high)"
_BAND = r"(?P<band>single|double|teens)(?:[- ]+digits?)?"
_WORDED = rf"(?P<first>{_LEVEL})(?:[- ]+to[- ]+(?P<last>{_LEVEL}))?[- ]+{_BAND}"
_BANDS = {
    "single": {"low": (1, 3), "mid": (4, 6), "high": (7, 9)},
    "double": {"low": (10, 13)},
    "teens": {"low": (11, 13), "mid": (14, 16), "high": (17, 19)},
}
AMOUNT = re.compile(
    rf"(?:(?P<between>between )?(?P<one>{_ONE})(?: ?(?:to|[-–—]|(?(between)and|to)) ?(?P<other>{_ONE}))?"
    rf"|{_WORDED})(?![\w%]|[.,]\d)",
    re.I,
)
_TOLERANCE = re.compile(
    rf",? (?:respectively,? )?\(?(?:plus or minus|\+/-|±) ?(?P<size>{_ONE})(?P<bps> basis points| bps)?", re.I
)


def range_of(match: re.Match[str]) -> Range | None:
    """Parses a match of `AMOUNT`. Returns None for a bare number, or for two ends that are not alike."""
    if match["band"]:
        ends = [
            _BANDS[match["band"].lower()].get(level.lower())
            for level in (match["first"], match["last"] or match["first"])
        ]
        if not (ends[0] and ends[1]):
            return None
        return Range(
            Decimal(ends[0][0]), Decimal(ends[1][1]), PERCENT, " ".join(re.split("[- ]+", match[0].lower()))
        )
    one, other = match["one"], match["other"] or match["one"]
    # "$15.1 to $15.3 billion" and "46 to 47%" write the unit once.
    if not re.search(f"{_SUFFIX}$", one, re.I) and (suffix := re.search(f"{_SUFFIX}$", other, re.I)):
        one += suffix[0]
    (low, unit), (high, other_unit) = _value(one), _value(other if _value(other)[1] else f"${other}")
    return Range(low, high, unit) if unit and unit == other_unit and low <= high else None


def widened(amount: Range, text: str, at: int) -> Range:
    """Widens the amount by a "plus or minus 2%" found at offset `at`."""
    if not (match := _TOLERANCE.match(text, at)):
        return amount
    size, unit = _value(match["size"])
    if match["bps"]:
        size /= 100
    elif unit == PERCENT and amount.unit != PERCENT:
        size *= amount.low / 100
    return Range(amount.low - size, amount.high + size, amount.unit)


def as_rounded(amount: Range) -> Range:
    """Returns the range that rounds to this figure: $44 billion is 43.5 to 44.5."""
    slack = Decimal(1).scaleb(int(amount.low.as_tuple().exponent)) / 2
    return Range(amount.low - slack, amount.high + slack, amount.unit)


def _value(text: str) -> tuple[Decimal, str]:
    """Parses an amount. The Decimal's exponent preserves how many digits were written."""
    currency, digits, suffix = re.split(f"({_NUMBER})", text.lower(), maxsplit=1)
    value, suffix = Decimal(digits.replace(",", "")), suffix.strip()
    if suffix in SCALES:
        return value.scaleb(len(str(SCALES[suffix])) - 1), DOLLARS if currency else ""
    return value, PERCENT if suffix else PER_SHARE if currency else ""


def written(value: Decimal, unit: str) -> str:
    sign, size = "negative " * (value < 0), abs(value)
    if unit == PERCENT:
        return f"{sign}{_trimmed(size, 1)}%"
    if unit == PER_SHARE:
        return f"{sign}${size:.2f}"
    return f"{sign}${wording.count(size, 3 if 10**9 <= size < 10**10 else 2, trim=True)}"


def _trimmed(value: Decimal, places: int) -> str:
    return f"{value:,.{places}f}".rstrip("0").rstrip(".")

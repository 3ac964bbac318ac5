"""A period's results, each beside its value of a year earlier: their sanity tests, and the margins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import product

from research.figures.figure import ADJUSTED, GAAP, Figure
from research.figures.measures import MEASURES, Unit

_MARGINS = {"gross_margin": "gross_profit", "operating_margin": "operating_income"}
_PARTS_OF_REVENUE = ("gross_profit", "operating_income", "subscription_revenue")
_ORDER = list(MEASURES)


@dataclass(frozen=True)
class Line:
    figure: Figure
    year_ago: Decimal | None = None
    step: Decimal = Decimal(0)
    """What the source rounds to."""
    derived: str = ""
    """How it was worked out, if no row states it."""
    split: int = 0
    """The same for segments that together make one total, since a company may split it in several ways."""
    stated_growth: float | None = None
    """In per cent, where a sentence gives it in place of the amount of a year earlier."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.figure.measure, self.figure.basis, self.figure.segment

    @property
    def change(self) -> float | None:
        """The change in a year: points for a percentage, else per cent. None across a loss."""
        now, before = self.figure.value, self.year_ago
        if before is None:
            return self.stated_growth
        if MEASURES[self.figure.measure].unit == Unit.PERCENT:
            return float(now - before)
        return float(now / before - 1) * 100 if before > 0 and now >= 0 else None

    def valued(self, value: Decimal, year_ago: Decimal | None, measure: str = "") -> "Line":
        figure = replace(self.figure, low=value, high=value, measure=measure or self.figure.measure)
        return replace(self, figure=figure, year_ago=year_ago)

    def signed(self, sign: int) -> "Line":
        """Returns the line with that sign. Statements print a cost with brackets or without."""
        return self.valued(sign * abs(self.figure.value), self.year_ago and sign * abs(self.year_ago))

    def plus(self, other: "Line", measure: str, how: str, text: str) -> "Line":
        """Returns the sum of two lines, quoting the rows from the one to the other."""
        before = None if self.year_ago is None or other.year_ago is None else self.year_ago + other.year_ago
        total = self.valued(self.figure.value + other.figure.value, before, measure)
        edges = [*(self.figure.span or ()), *(other.figure.span or ())]
        span = min(edges), max(edges)
        return replace(total, figure=replace(total.figure, span=span, quote=text[slice(*span)]), derived=how)


@dataclass(frozen=True)
class Results:
    end: date | None
    """None if the source names the period without a date."""
    lines: tuple[Line, ...]
    withheld: tuple[str, ...] = ()
    """Each figure that was left out, and why."""
    quarter: int | None = None
    """The fiscal quarter's number, if the table gives it."""
    year: int | None = None

    def line(self, measure: str, basis: str = GAAP) -> Line | None:
        """Returns the whole company's line for the measure."""
        return next((line for line in self.lines if line.key == (measure, basis, "")), None)


def completed(results: Results) -> Results:
    """Withholds what cannot be right, adds the margins, and sorts the lines as the table of measures is."""
    faults = {line.key: fault for line in results.lines if (fault := _fault(line, results))}
    withheld = (f"{line.figure.label}, {faults[line.key]}" for line in results.lines if line.key in faults)
    kept = (line for line in results.lines if line.key not in faults and not _is_incidental(line, results))
    sound = replace(results, lines=tuple(kept))
    lines = sorted(
        {line.key: line for line in (*sound.lines, *_margins(sound))}.values(),
        key=lambda line: (
            bool(line.figure.segment),
            _ORDER.index(line.figure.measure),
            line.figure.basis != GAAP,
        ),
    )
    return replace(results, lines=tuple(lines), withheld=(*results.withheld, *withheld))


def _is_incidental(line: Line, results: Results) -> bool:
    """Whether the line bears the name of a bank's or insurer's main measure, in a company that is neither."""
    revenue = results.line("revenue")
    is_named_so = line.figure.measure in ("net_interest_income", "investment_income")
    return bool(is_named_so and revenue and line.figure.value < revenue.figure.value / 25)


def _fault(line: Line, results: Results) -> str:
    measure, value = line.figure.measure, line.figure.value
    if line.figure.segment:
        return ""  # Segments are kept only when they add up.
    if measure == "revenue" and value < 0:
        return "which is negative"
    revenue = results.line("revenue")
    if measure in _PARTS_OF_REVENUE and revenue and 0 <= revenue.figure.value < value:
        return "which is above the revenue"
    income = results.line("net_income")
    # Preferred dividends can turn a profit into a loss per share, but nothing turns a loss into a profit.
    if line.key == ("eps", GAAP, "") and income and income.figure.value < 0 < value:
        return "which is a profit where net income is a loss"
    return ""


def _margins(results: Results) -> Iterator[Line]:
    """Works out each margin that is not stated, or is stated only to a whole point."""
    revenue = results.line("revenue")
    # Where revenue is adjusted too, only the company can say which its adjusted margins are a share of.
    bases = (GAAP,) if results.line("revenue", ADJUSTED) else (GAAP, ADJUSTED)
    for (margin, profit), basis in product(_MARGINS.items(), bases):
        part, stated = results.line(profit, basis), results.line(margin, basis)
        if part and revenue and (now := _share(part.figure.value, revenue.figure.value)) is not None:
            line = part.valued(now, _share(part.year_ago, revenue.year_ago), margin)
            if not stated or (stated.step == 1 and abs(stated.figure.value - now) < 1):
                yield replace(line, step=Decimal(0), derived=f"{part.figure.label} over revenue")


def _share(part: Decimal | None, whole: Decimal | None) -> Decimal | None:
    return round(100 * part / whole, 4) if part is not None and whole and whole > 0 else None

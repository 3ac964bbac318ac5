"""One period's results: the sanity tests that they must pass, and the margins that follow from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum
from itertools import product
from typing import Self

from research.financials.figure import EPS_MEASURES, MARGINS, Basis, Derived, Figure
from research.text.measures import GROWTH, MEASURES
from research.text.periods import Period

HEADLINE_MEASURES = ("revenue", *EPS_MEASURES)
_PARTS_OF_REVENUE = ("gross_profit", "operating_income", "subscription_revenue")
_ORDER = list(MEASURES)


class Verdict(StrEnum):
    """A result against what was expected of it."""

    NONE = ""
    ABOVE = "above"
    WITHIN = "within"
    BELOW = "below"

    @property
    def sign(self) -> int:
        return {Verdict.ABOVE: 1, Verdict.BELOW: -1}.get(self, 0)

    def words(self, *, of_a_range: bool) -> str:
        return "in line with" if self == Verdict.WITHIN and not of_a_range else self.value


@dataclass(frozen=True)
class Results:
    period: Period
    figures: tuple[Figure, ...]
    withheld: tuple[str, ...] = ()
    """Each figure that was left out, and why."""
    unsettled: tuple[Figure, ...] = ()
    """Readings that are not stated, since they lack a second witness or others disagree."""

    def figure(self, measure: str, basis: Basis = Basis.GAAP) -> Figure | None:
        """Returns the whole company's figure for the measure."""
        return next((each for each in self.figures if each.key == (measure, basis, "")), None)

    def completed(self) -> Self:
        """Withholds what cannot be right, adds the margins, and sorts as the table of measures is."""
        faults = [(each, fault) for each in self.figures if (fault := self._fault(each))]
        kept = (each for each in self.figures if not self._fault(each) and not self._is_incidental(each))
        sound = replace(self, figures=tuple(kept))
        figures = sorted(
            {each.key: each for each in (*sound.figures, *sound._margins())}.values(),
            key=lambda each: (bool(each.segment), _ORDER.index(each.measure), each.basis != Basis.GAAP),
        )
        withheld = (*self.withheld, *(f"{each.label}, {fault}" for each, fault in faults))
        return replace(self, figures=tuple(figures), withheld=withheld)

    def _is_incidental(self, figure: Figure) -> bool:
        """Whether it bears the name of a bank's or insurer's main measure, in a company that is neither."""
        revenue = self.figure("revenue")
        is_named_so = figure.measure in ("net_interest_income", "investment_income")
        return bool(is_named_so and revenue and figure.value < revenue.value / 25)

    def _fault(self, figure: Figure) -> str:
        if figure.segment:
            return ""  # Segments are kept only when they add up.
        if figure.measure == "revenue" and figure.value < 0:
            return "which is negative"
        revenue = self.figure("revenue")
        if figure.measure in _PARTS_OF_REVENUE and revenue and 0 <= revenue.value < figure.value:
            return "which is above the revenue"
        income = self.figure("net_income")
        # Preferred dividends can turn a profit into a loss per share, but nothing turns a loss into a profit.
        is_eps = figure.measure in EPS_MEASURES and figure.basis == Basis.GAAP
        if is_eps and income and income.value < 0 < figure.value:
            return "which is a profit where net income is a loss"
        return ""

    def _margins(self) -> Iterator[Figure]:
        """Works out each margin that is not stated, or is stated only to a whole point."""
        revenue = self.figure("revenue")
        # Where revenue is adjusted too, only the company can say which its adjusted margins are a share of.
        bases = [Basis.GAAP] if self.figure("revenue", Basis.ADJUSTED) else [Basis.GAAP, Basis.ADJUSTED]
        for (measure, profit), basis in product(MARGINS.items(), bases):
            margin, stated = (
                margin_of(measure, self.figure(profit, basis), revenue),
                self.figure(measure, basis),
            )
            if margin and (not stated or (stated.amount.step == 1 and abs(stated.value - margin.value) < 1)):
                yield margin


def margin_of(measure: str, profit: Figure | None, revenue: Figure | None) -> Figure | None:
    """Returns the profit as a share of revenue, with that of a year earlier."""
    if not (profit and revenue) or profit.currency != revenue.currency:
        return None
    if (now := _share(profit.value, revenue.value)) is None:
        return None
    return replace(
        profit.valued(now, _share(profit.year_ago, revenue.year_ago), measure), derived=Derived.MARGIN
    )


def with_stated_growth(figure: Figure, others: Iterable[Figure]) -> Figure:
    """Gives a sum the growth that its own sentence states."""
    its_own = ((figure.measure + GROWTH, figure.basis, figure.segment), figure.source.span)
    rate = next((each for each in others if (each.key, each.source.span) == its_own), None)
    return replace(figure, stated_growth=rate.value) if rate and figure.year_ago is None else figure


def most_exact(results: Iterable[Figure]) -> Figure | None:
    """Of several statements of one result, returns the least rounded, and then the first published."""

    def rank(result: Figure) -> tuple[Decimal, date, bool]:
        low, high = result.bounds
        return high - low, result.source.day or date.max, result.source.document_id is None

    return min(results, key=rank, default=None)


def _share(part: Decimal | None, whole: Decimal | None) -> Decimal | None:
    return 100 * part / whole if part is not None and whole and whole > 0 else None

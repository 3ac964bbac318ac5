"""Compares a company's results with its own guidance and with the consensus."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal

from audit.base.days import NEW_YORK, new_york_day
from research.comparisons.guidance.figures import Figures, figures_of
from research.comparisons.guidance.measures import ADJUSTED, written
from research.comparisons.guidance.outcomes import (
    ABOVE,
    BELOW,
    SIGNS,
    WITHIN,
    Cited,
    Outcome,
    most_exact,
    outcomes,
)
from research.comparisons.guidance.periods import Period
from research.market.fundamentals import consensus_for
from research.models import Company, PriceBar, StatedFigure

IN_LINE_PCT = 1
QUARTERS_OF_CONSENSUS = 4


@dataclass(frozen=True)
class Surprise:
    """A result against the analysts' average from before it."""

    result: Cited
    expected: Decimal
    is_filed: bool
    """The XBRL is in, from which the fundamentals make the same comparison of revenue."""

    @property
    def verdict(self) -> str:
        amount, slack = self.result.amount, abs(self.expected) * IN_LINE_PCT / 100
        return (
            ABOVE
            if amount.low > self.expected + slack
            else BELOW
            if amount.high < self.expected - slack
            else WITHIN
        )

    @property
    def direction(self) -> int:
        return SIGNS.get(self.verdict, 0)

    @property
    def consensus(self) -> str:
        return written(self.expected, self.result.amount.unit)


@dataclass(frozen=True)
class TrackRecord:
    outcomes: list[Outcome]
    surprises: list[Surprise]
    unplaced: list[StatedFigure]


def track_record(company: Company, as_of: datetime) -> TrackRecord:
    figures = figures_of(company, as_of)
    splits = PriceBar.objects.filter(company=company, split__gt=0, date__lte=new_york_day(as_of))
    last_split = max(splits.values_list("date", flat=True), default=None)
    # Guidance for a share that has since been split is for another share.
    guidance = [p for p in figures.promises if not (p.measure == "eps" and last_split and p.day < last_split)]
    return TrackRecord(
        outcomes(guidance, figures.results), list(_surprises(company, figures, as_of)), figures.unplaced
    )


def _surprises(company: Company, figures: Figures, as_of: datetime) -> Iterator[Surprise]:
    quarters: list[Period] = []
    for result in sorted(figures.results, key=lambda result: result.period.end, reverse=True):
        if not result.period.is_year and not any(map(result.period.matches, quarters)):
            quarters.append(result.period)
    for quarter in quarters[:QUARTERS_OF_CONSENSUS]:
        results = [result for result in figures.results if result.period.matches(quarter)]
        told = datetime.combine(min(result.day for result in results), time.max, NEW_YORK)
        expected = consensus_for(company, quarter.end, min(told, as_of))
        if not expected or expected.currency != "USD":
            continue
        # Analysts forecast the adjusted earnings of a company that gives them.
        eps_basis = "" if any(map(quarter.matches, figures.plain_gaap)) else ADJUSTED
        for measure, basis, value in (("revenue", "", expected.revenue), ("eps", eps_basis, expected.eps)):
            alike = [result for result in results if (result.measure, result.basis) == (measure, basis)]
            if value is not None and (best := most_exact(alike)):
                yield Surprise(best, value, measure == "revenue" and any(not r.document_id for r in alike))

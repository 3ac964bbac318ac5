"""Compares a company's results with its own guidance and with the consensus."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from decimal import Decimal

from audit.base.days import NEW_YORK, new_york_day
from research.comparisons.guidance.changes import Guided, all_guided, standing
from research.comparisons.guidance.figures import Figures, figures_for_todays_share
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
from research.documents.citations import day_of
from research.market.fundamentals import consensus_for
from research.models import Company, StatedFigure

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
    guided: list[Guided] = field(default_factory=list)
    """All that was said about guidance, the newest first."""
    current: list[Guided] = field(default_factory=list)

    @property
    def in_doubt(self) -> list[Guided]:
        """The figures whose period could not be worked out."""
        return [each for each in self.guided if each.amount and not each.period]

    @property
    def revisions(self) -> list[Guided]:
        """The revisions that were announced with no figure, such as a withdrawal."""
        return [each for each in self.guided if not each.amount]


def track_record(company: Company, as_of: datetime, *, since: date | None = None) -> TrackRecord:
    figures = figures_for_todays_share(company, as_of, since=since)
    guided = all_guided(figures)
    return TrackRecord(
        [_with_its_fate(outcome, figures, guided) for outcome in outcomes(figures.promises, figures.results)],
        list(_surprises(company, figures, as_of)),
        figures.unplaced,
        guided,
        standing(figures, new_york_day(as_of)),
    )


def _with_its_fate(outcome: Outcome, figures: Figures, guided: list[Guided]) -> Outcome:
    """Notes how the guidance had changed, and passes no verdict on guidance that was withdrawn."""
    promise = outcome.promise
    same = (promise.document_id, promise.span, promise.measure, promise.amount, promise.period)
    said = (
        each.action
        for each in guided
        if (each.document_id, each.span, each.measure, each.amount, each.period) == same
    )
    outcome = replace(outcome, promise=replace(promise, action=next(said, "")))
    withdrawal = figures.withdrawal(promise.measure, promise.period, promise.day)
    return (
        replace(outcome, verdict="", withdrawn=day_of(withdrawal.reading.document)) if withdrawal else outcome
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
            alike = [
                result
                for result in results
                if (result.measure, result.basis, result.segment, result.amount.unit[:3])
                == (measure, basis, "", "USD")
            ]
            if value is not None and (best := most_exact(alike)):
                yield Surprise(best, value, measure == "revenue" and any(not r.document_id for r in alike))

"""A company's results against its own guidance and against the consensus, and the facts that say so."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal

from audit.days import NEW_YORK, new_york_day
from research.comparisons.figures import Figures, figures_of
from research.comparisons.measures import ADJUSTED, MEASURES, written
from research.comparisons.periods import Period
from research.comparisons.promises import ABOVE, BELOW, SIGNS, WITHIN, Cited, Outcome, most_exact, outcomes
from research.findings import Fact
from research.market.fundamentals import consensus_for
from research.models import Company, PriceBar, StatedFigure
from research.trading_days import fresh_since

IN_LINE_PCT = 1
NEWS_FOR = timedelta(days=120)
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
    promises = [p for p in figures.promises if not (p.measure == "eps" and last_split and p.day < last_split)]
    return TrackRecord(
        outcomes(promises, figures.results), list(_surprises(company, figures, as_of)), figures.unplaced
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


def promise_facts(company: Company, as_of: datetime) -> list[Fact]:
    """About the latest results only, and guidance that has since been changed."""
    record = track_record(company, as_of)
    judged = [(outcome, outcome.result) for outcome in record.outcomes if outcome.result and outcome.verdict]
    results = [*(result for _, result in judged), *(surprise.result for surprise in record.surprises)]
    latest = max((result.period.end for result in results), default=None)
    facts = [
        _fact(company, as_of, "results", result, _against_guidance(outcome, result), outcome.direction)
        for outcome, result in judged
        if latest and latest - result.period.end < timedelta(days=45)
    ]
    for surprise in record.surprises:
        if not surprise.is_filed and surprise.result.period.end == latest:
            facts.append(
                _fact(
                    company,
                    as_of,
                    "results",
                    surprise.result,
                    _against_consensus(surprise),
                    surprise.direction,
                )
            )
    for outcome in record.outcomes:
        if outcome.earlier and not outcome.is_reported:
            facts.append(
                _fact(
                    company, as_of, "guidance", outcome.promise, *_revised(outcome.promise, outcome.earlier)
                )
            )
    return [fact for fact in facts if fact.date and new_york_day(as_of) - fact.date <= NEWS_FOR]


def _against_guidance(outcome: Outcome, result: Cited) -> str:
    promise = outcome.promise
    verdict = (
        "in line with"
        if outcome.verdict == WITHIN and promise.amount.low == promise.amount.high
        else outcome.verdict
    )
    earlier = (
        f" Its guidance of {outcome.earlier.day} had been {outcome.earlier.amount}."
        if outcome.earlier
        else ""
    )
    return (
        f"{result.label} for {outcome.period} came to {result.value}, {verdict} the guidance of "
        f"{promise.amount} that it gave on {promise.day}.{earlier}"
    )


def _against_consensus(surprise: Surprise) -> str:
    result, verdict = surprise.result, surprise.verdict.replace(WITHIN, "in line with")
    return (
        f"{result.label} for {result.period} came to {result.value}, {verdict} the analysts' consensus of "
        f"{surprise.consensus} from before the results."
    )


def _revised(promise: Cited, earlier: Cited) -> tuple[str, int]:
    moved = int(promise.amount.middle.compare(earlier.amount.middle))
    verb = {1: "raised", -1: "lowered", 0: "changed"}[moved]
    text = (
        f"guidance for {promise.label} in {promise.period} was {verb}: it is now {promise.amount}. "
        f"On {earlier.day} it was {earlier.amount}."
    )
    return text, moved * MEASURES[promise.measure].better


def _fact(company: Company, as_of: datetime, topic: str, cited: Cited, text: str, direction: int) -> Fact:
    """A promise that was merely kept is less news than one that was beaten or missed."""
    fresh = cited.day >= new_york_day(fresh_since(as_of))
    worth = MEASURES[cited.measure].materiality * (1 if direction else 0.7) * (1 if fresh else 0.8)
    return Fact(
        topic=f"signal.{topic}",
        text=f"{company.ticker}'s {text}",
        source=cited.source,
        date=cited.day,
        materiality=round(worth, 3),
        origin=f"company:{company.ticker}",
        direction=direction,
        document_id=cited.document_id,
        span=cited.span,
    )

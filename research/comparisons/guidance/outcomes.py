"""Compares results with the guidance for the same measure and period, and gives a verdict on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

from research.comparisons.guidance.measures import (
    MEASURES,
    PERCENT,
    UNCLEAR,
    Range,
    label_of,
    measure_of,
    written,
)
from research.comparisons.guidance.periods import Period
from research.figures.measures import Unit
from research.figures.prose.amounts import AT_LEAST, AT_MOST

ABOVE, WITHIN, BELOW = "above", "within", "below"
SIGNS = {ABOVE: 1, BELOW: -1}
ABOUT = Decimal("0.01")
ABOUT_IN_POINTS = Decimal("0.5")
PLAUSIBLE = (Decimal("0.5"), Decimal(2))
"""Revenue or expenses further than this from their guidance are another figure, misread."""
ONE_ANNOUNCEMENT = timedelta(days=3)
"""A release and its call appear within this time, and do not revise each other."""


@dataclass(frozen=True)
class Cited:
    """A guidance figure or a result, with its period and date."""

    measure: str
    basis: str
    period: Period
    amount: Range
    day: date
    source: str
    quote: str = ""
    document_id: int | None = None
    span: tuple[int, int] | None = None
    segment: str = ""
    action: str = ""
    """How its document says that the guidance changed, if it says."""

    @property
    def label(self) -> str:
        return label_of(self.measure, self.basis, self.segment)

    @property
    def value(self) -> str:
        return written(self.amount.middle, self.amount.unit)

    def is_about(self, other: "Cited") -> bool:
        return self.basis != UNCLEAR and self.is_worded_like(other)

    def is_worded_like(self, other: "Cited") -> bool:
        """Whether both name one figure. A company that leaves out the basis does so each time."""
        mine, theirs = (
            (each.measure, each.segment.lower(), each.basis, each.amount.unit) for each in (self, other)
        )
        return mine == theirs and self.period.matches(other.period)


@dataclass(frozen=True)
class Outcome:
    promise: Cited
    """The last word on that measure and period."""
    earlier: Cited | None
    """The different guidance that it replaced."""
    result: Cited | None
    verdict: str
    """Empty with no result, or with one that is rounded too far to tell."""
    period: Period
    is_reported: bool
    """Some result for the period is in, if not this one."""
    withdrawn: date | None = None

    @property
    def standing(self) -> str:
        if self.withdrawn:
            return "withdrawn"
        if self.result:
            return self.verdict or "too close to tell"
        return "no like result found" if self.is_reported else "not yet reported"

    @property
    def direction(self) -> int:
        return SIGNS.get(self.verdict, 0) * measure_of(self.promise.measure).better


def outcomes(promises: Sequence[Cited], results: Sequence[Cited]) -> list[Outcome]:
    """Returns an Outcome for each measure and period that was guided, the latest period first."""
    found: list[Outcome] = []
    for promise in sorted(promises, key=lambda each: each.day, reverse=True):
        reported = [result for result in results if result.is_about(promise)]
        too_late = any(result.day <= promise.day for result in reported)
        if too_late or any(promise.is_worded_like(outcome.promise) for outcome in found):
            continue
        earlier = earlier_than(promise, promises)
        result = most_exact([each for each in reported if _is_plausible(each, promise)])
        verdict = verdict_on(promise, result.amount) if result else ""
        replaced = earlier if earlier and earlier.amount != promise.amount else None
        ended = [each.period for each in results if each.period.matches(promise.period)]
        period = max(ended, key=lambda each: each.exact, default=promise.period)
        found.append(Outcome(promise, replaced, result, verdict, period, bool(ended)))
    return sorted(found, key=lambda each: (-_month(each), *_place(each.promise)))


def earlier_than(promise: Cited, promises: Sequence[Cited]) -> Cited | None:
    """Returns the guidance that `promise` replaces or repeats."""
    before = (each for each in promises if promise.day - each.day > ONE_ANNOUNCEMENT)
    alike = (each for each in before if each.is_worded_like(promise) and _may_follow(each, promise))
    return max(alike, key=lambda each: each.day, default=None)


def _may_follow(earlier: Cited, later: Cited) -> bool:
    """An amount that halves or doubles unannounced is more likely a quarter's taken for the year's."""
    old, new = earlier.amount.middle, later.amount.middle
    if later.amount.kind == Unit.PERCENT or min(old, new) <= 0:
        return True
    return PLAUSIBLE[0] <= new / old <= PLAUSIBLE[1]


def _place(promise: Cited) -> tuple[str, int, str]:
    """Orders the whole company's figures first, each as in the table of measures."""
    order = [*MEASURES, promise.measure]
    return promise.segment, order.index(promise.measure), promise.basis


def _month(outcome: Outcome) -> float:
    end = outcome.period.end
    return end.year * 12 + end.month + outcome.period.is_year / 2


def most_exact(results: Sequence[Cited]) -> Cited | None:
    def rank(result: Cited) -> tuple[Decimal, date, bool]:
        return result.amount.high - result.amount.low, result.day, result.document_id is None

    return min(results, key=rank, default=None)


def _is_plausible(result: Cited, promise: Cited) -> bool:
    if promise.measure not in ("revenue", "operating_expenses"):
        return True
    return PLAUSIBLE[0] * promise.amount.low <= result.amount.middle <= PLAUSIBLE[1] * promise.amount.high


def verdict_on(promise: Cited, result: Range) -> str:
    low, high = promise.amount.low, promise.amount.high
    if promise.amount.worded == AT_LEAST:
        high = max(high, result.high)
    elif promise.amount.worded == AT_MOST:
        low = min(low, result.low)
    elif low == high:
        slack = ABOUT_IN_POINTS if result.unit == PERCENT else abs(low) * ABOUT
        low, high = low - slack, high + slack
    if low <= result.middle.quantize(_step(promise), ROUND_HALF_UP) <= high:
        return WITHIN
    return ABOVE if result.low > high else BELOW if result.high < low else ""


def _step(promise: Cited) -> Decimal:
    """Returns the guidance's precision, to round a result: $15.516 billion meets "up to $15.5 billion"."""
    amount = promise.amount
    least = {
        Unit.MONEY: amount.high.adjusted() - 2,
        Unit.PER_SHARE: -2,
        Unit.PERCENT: 0 if "growth" in promise.label else -1,
    }[amount.kind]
    written_to = (int(end.normalize().as_tuple().exponent) for end in (amount.low, amount.high))
    return Decimal(1).scaleb(min(least, *written_to))

"""Compares results with the guidance for the same measure and period, and gives a verdict on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

from research.financials.figure import Basis, Figure
from research.financials.results import Verdict, most_exact
from research.text.amounts import AT_LEAST, AT_MOST, Unit
from research.text.measures import REPORTED
from research.text.periods import Period

ABOUT = Decimal("0.01")
ABOUT_IN_POINTS = Decimal("0.5")
PLAUSIBLE = (Decimal("0.5"), Decimal(2))
"""Revenue or expenses further than this from their guidance are another figure, misread."""
ONE_ANNOUNCEMENT = timedelta(days=3)
"""A release and its call appear within this time, and do not revise each other."""


@dataclass(frozen=True)
class GuidanceOutcome:
    guidance: Figure
    """The last word on that measure and period."""
    earlier: Figure | None
    """The different guidance that it replaced."""
    result: Figure | None
    verdict: Verdict
    """None is given with no result, or with one that is rounded too far to tell."""
    period: Period
    is_reported: bool
    """Some result for the period is in, if not this one."""
    withdrawn: date | None = None
    revised: date | None = None
    """When the company spoke of it again, in words that are only quoted."""

    @property
    def stands(self) -> bool:
        """Whether a result may be judged by it."""
        return not (self.withdrawn or self.revised)

    @property
    def status(self) -> str:
        if self.withdrawn:
            return "withdrawn"
        if self.revised:
            return "may have been revised"
        if self.result:
            return self.verdict or "too close to tell"
        return "no like result found" if self.is_reported else "not yet reported"

    @property
    def direction(self) -> int:
        return self.verdict.sign * self.guidance.definition.better


def outcomes(guidance: Sequence[Figure], results: Sequence[Figure]) -> list[GuidanceOutcome]:
    """Returns an outcome for each measure and period that was guided, the latest period first."""
    found: list[GuidanceOutcome] = []
    for guided in sorted(guidance, key=lambda each: each.day, reverse=True):
        reported = [each for each in results if each.basis != Basis.UNCLEAR and are_alike(each, guided)]
        too_late = any(result.day <= guided.day for result in reported)
        if not too_late and not any(are_alike(guided, outcome.guidance) for outcome in found):
            found.append(_outcome(guided, earlier_than(guided, guidance), reported, results))
    return sorted(found, key=lambda each: (-_month(each.period), *_place(each.guidance)))


def are_alike(one: Figure, other: Figure) -> bool:
    """Whether both name one figure. A company that leaves out the basis does so each time."""
    if one.measure != other.measure:
        return False
    mine, theirs = ((each.segment.lower(), each.basis, each.amount.unit_name) for each in (one, other))
    return mine == theirs and one.period.matches(other.period)


def earlier_than(guided: Figure, guidance: Sequence[Figure]) -> Figure | None:
    """Returns the guidance that `guided` replaces or repeats."""
    before = (each for each in guidance if guided.day - each.day > ONE_ANNOUNCEMENT)
    alike = (each for each in before if are_alike(each, guided) and _may_follow(each, guided))
    return max(alike, key=lambda each: each.day, default=None)


def verdict_on(guidance: Figure, result: Figure) -> Verdict:
    (low, high), (least, most) = (guidance.amount.low, guidance.amount.high), result.bounds
    if guidance.amount.worded == AT_LEAST:
        high = max(high, most)
    elif guidance.amount.worded == AT_MOST:
        low = min(low, least)
    elif low == high:
        slack = ABOUT_IN_POINTS if result.amount.unit == Unit.PERCENT else abs(low) * ABOUT
        low, high = low - slack, high + slack
    if low <= result.value.quantize(_step(guidance), ROUND_HALF_UP) <= high:
        return Verdict.WITHIN
    return Verdict.ABOVE if least > high else Verdict.BELOW if most < low else Verdict.NONE


def _outcome(
    guided: Figure, earlier: Figure | None, reported: Sequence[Figure], results: Sequence[Figure]
) -> GuidanceOutcome:
    result = most_exact(each for each in reported if _is_plausible(each, guided))
    verdict = verdict_on(guided, result) if result else Verdict.NONE
    replaced = earlier if earlier and earlier.amount != guided.amount else None
    ended = [each.period for each in results if each.period.matches(guided.period)]
    period = max(ended, key=lambda each: each.exact, default=guided.period)
    return GuidanceOutcome(guided, replaced, result, verdict, period, bool(ended))


def _may_follow(earlier: Figure, later: Figure) -> bool:
    """An amount that halves or doubles unannounced is more likely a quarter's taken for the year's."""
    if later.amount.unit == Unit.PERCENT or min(earlier.value, later.value) <= 0:
        return True
    return PLAUSIBLE[0] <= later.value / earlier.value <= PLAUSIBLE[1]


def _place(guided: Figure) -> tuple[str, int, bool, str]:
    """Orders the whole company's figures first, each as in the table of measures."""
    order = [*REPORTED, guided.measure]
    return guided.segment, order.index(guided.measure), guided.basis != Basis.GAAP, guided.basis


def _month(period: Period) -> float:
    return period.last_day.year * 12 + period.last_day.month + (0.5 if period.is_year else 0)


def _is_plausible(result: Figure, guided: Figure) -> bool:
    if guided.measure not in ("revenue", "operating_expenses"):
        return True
    return PLAUSIBLE[0] * guided.amount.low <= result.value <= PLAUSIBLE[1] * guided.amount.high


def _step(guided: Figure) -> Decimal:
    """Returns the guidance's precision, to round a result: $15.516 billion meets "up to $15.5 billion"."""
    amount = guided.amount
    least = {
        Unit.MONEY: amount.high.adjusted() - 2,
        Unit.PER_SHARE: -2,
        Unit.PERCENT: 0 if guided.definition.is_growth else -1,
    }[amount.unit]
    written_to = (int(end.normalize().as_tuple().exponent) for end in (amount.low, amount.high))
    return Decimal(1).scaleb(min(least, *written_to))

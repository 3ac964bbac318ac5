"""The portfolio's time-weighted return against SPY's, from the daily snapshots, with dividends on both sides.

Dividends are added here and not when a snapshot is taken, so they count however late they are stored.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from django.db.models import OuterRef, Q, Subquery

from research.market.checks import is_implausible
from research.models import PortfolioSnapshot, PriceBar
from research.text.amounts import ZERO
from research.tickers import BENCHMARK


@dataclass(frozen=True)
class TrendPoint:
    date: date
    value: Decimal | None
    portfolio_pct: float
    """The total return since the first point, in points."""
    benchmark_pct: float | None
    """SPY's over the same days; None while a close of SPY that it needs is not stored."""
    gaps: tuple[str, ...]


@dataclass(frozen=True)
class _Payouts:
    """One security's dividends, in today's shares, and its splits."""

    dividends: dict[date, Decimal] = field(default_factory=dict)
    splits: dict[date, Decimal] = field(default_factory=dict)

    def between(self, after: date, until: date) -> Decimal:
        return sum((paid for day, paid in self.dividends.items() if after < day <= until), ZERO)

    def shares_now(self, quantity: Decimal, counted_on: date) -> Decimal:
        return math.prod((ratio for day, ratio in self.splits.items() if day > counted_on), start=quantity)


def trend(since: date = date.min) -> list[TrendPoint]:
    """Returns the trend from zero, oldest first. A period that began with no value moves neither line."""
    spy = PriceBar.objects.filter(company__ticker=BENCHMARK, date=OuterRef("date")).values("close")
    rows = list(
        PortfolioSnapshot.objects.filter(date__gte=since)
        .annotate(spy=Subquery(spy))
        .order_by("date")
        .values_list("date", "value", "gain", "gaps", "spy", "positions")
    )
    payouts = _payouts({BENCHMARK, *(line["ticker"] for row in rows for line in row[-1])}, since)
    points: list[TrendPoint] = []
    ours, theirs, comparable = 1.0, 1.0, True
    last_spy, last_spy_on = None, date.min
    held: list[dict[str, str]] = []
    for day, value, gain, gaps, close, positions in rows:
        if points and (points[-1].value or gain is not None):
            ours *= 1 + (gain or 0) + _income_share(held, payouts, points[-1].date, day)
            comparable = comparable and last_spy is not None
            if close and last_spy:
                theirs *= float((close + payouts[BENCHMARK].between(last_spy_on, day)) / last_spy)
                last_spy, last_spy_on = close, day
        else:
            last_spy, last_spy_on = close, day
        held = positions
        benchmark = 100 * (theirs - 1) if close and comparable else None
        points.append(TrendPoint(day, value, 100 * (ours - 1), benchmark, tuple(gaps)))
    return points


def _income_share(
    held: Sequence[Mapping[str, str]], payouts: Mapping[str, _Payouts], held_on: date, day: date
) -> float:
    """Returns the dividends that went ex by `day` as a share of gross exposure. A short pays them."""
    income = ZERO
    for line in held:
        own = payouts[line["ticker"]]
        if paid := own.between(held_on, day):
            income += paid * own.shares_now(Decimal(line["quantity"]), held_on)
    if not income:
        return 0
    return float(income / sum(abs(Decimal(line["quantity"]) * Decimal(line["price"])) for line in held))


def _payouts(tickers: Collection[str], since: date) -> Mapping[str, _Payouts]:
    earlier = PriceBar.objects.filter(company=OuterRef("company"), date__lt=OuterRef("date")).order_by(
        "-date"
    )
    rows = PriceBar.objects.filter(
        Q(dividend__gt=0) | Q(split__gt=0), company__ticker__in=tickers, date__gte=since
    ).annotate(before=Subquery(earlier.values("close")[:1]))
    payouts: dict[str, _Payouts] = defaultdict(_Payouts)
    for ticker, day, close, before, dividend, split in rows.values_list(
        "company__ticker", "date", "close", "before", "dividend", "split"
    ):
        if dividend and not (before and is_implausible(dividend, before, close)):
            payouts[ticker].dividends[day] = dividend
        if split:
            payouts[ticker].splits[day] = split
    return payouts

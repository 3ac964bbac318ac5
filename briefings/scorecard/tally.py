"""Computes hit rates and their confidence intervals. Pure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean

from briefings.scorecard.spans import Span

ENOUGH = 30
"""With fewer, an even record's interval is wider than a third to two thirds."""
SIGNS = {"bullish": 1, "bearish": -1}
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Bet:
    """One side taken on one stock, over one period."""

    ticker: str
    direction: str
    span: Span

    @property
    def gain_pct(self) -> float:
        """The return against SPY, in the direction called. Above zero is a hit."""
        return SIGNS[self.direction] * (self.span.excess_pct or 0)


@dataclass(frozen=True)
class Tally:
    """The hit rate over one horizon.

    Every bet is in exactly one of `counted`, `overlapping`, `waiting` and `unscored`.
    """

    trading_days: int
    hits: int
    counted: int
    overlapping: int
    waiting: int
    unscored: int
    hit_rate: float | None
    interval: tuple[float, float] | None
    mean_gain_pct: float | None
    reading: str


def wilson(hits: int, count: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike the normal one, it holds up for small samples."""
    centre = hits + _Z**2 / 2
    spread = _Z * sqrt(hits * (count - hits) / count + _Z**2 / 4)
    return max(0.0, (centre - spread) / (count + _Z**2)), min(1.0, (centre + spread) / (count + _Z**2))


def tally(bets: Sequence[Bet], trading_days: int) -> Tally:
    """Computes the hit rate of `bets`, which must be oldest first."""
    statuses = Counter(bet.span.status for bet in bets)
    gains = [bet.gain_pct for bet in _without_overlaps([bet for bet in bets if bet.span.status == "scored"])]
    hits, counted = sum(gain > 0 for gain in gains), len(gains)
    return Tally(
        trading_days,
        hits,
        counted,
        overlapping=statuses["scored"] - counted,
        waiting=statuses["waiting"],
        unscored=statuses["unscored"],
        hit_rate=hits / counted if counted else None,
        interval=wilson(hits, counted) if counted else None,
        mean_gain_pct=fmean(gains) if counted else None,
        reading=_reading(hits, counted),
    )


def _without_overlaps(bets: Sequence[Bet]) -> list[Bet]:
    """Drops each bet that overlaps an earlier one on the same stock, since they share one outcome."""
    kept: list[Bet] = []
    latest: dict[str, Span] = {}
    for bet in bets:
        if bet.ticker not in latest or not bet.span.overlaps(latest[bet.ticker]):
            kept.append(bet)
            latest[bet.ticker] = bet.span
    return kept


def _reading(hits: int, counted: int) -> str:
    if not counted:
        return "nothing scored yet"
    if counted < ENOUGH:
        return "too few to tell"
    low, high = wilson(hits, counted)
    if low > 0.5:
        return "better than a coin toss"
    return "worse than a coin toss" if high < 0.5 else "no different from a coin toss"

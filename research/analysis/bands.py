"""Where a multiple has stood over five years: each day's close against what was public before it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from statistics import median

from research.analysis import yardsticks
from research.analysis.multiples import Multiples
from research.analysis.yardsticks import FROM_FILINGS, Yardstick
from research.financials.accounts import OLDEST_PERIOD, Accounts
from research.financials.as_of import OLDEST_SNAPSHOT, Figures, figures_as_of
from research.financials.ffo import years_ffo
from research.financials.filed.periods import FiledFigures
from research.financials.filed.report import HEADLINE, Report
from research.financials.filed.shares import ratio_since
from research.market import snapshots
from research.market.prices import FIVE_YEARS, bars_as_traded
from research.market.types import SERVICES, Bar, Estimates

FEWEST_DAYS = 120
"""Fewer closes than this make no band."""
_NEEDED_FOR_A_YEAR = timedelta(days=900)
"""Twelve months may need the quarters before them, and those the year before to show a recast."""


@dataclass(frozen=True)
class Band:
    low: float
    median: float
    high: float
    since: date
    lower_pct: float
    """The share of its days on which the multiple was lower than now."""


@dataclass(frozen=True)
class Bands:
    by_measure: dict[str, Band]
    may_be_adjusted: bool = False
    """They rest on a dividend payer's imported closes, which may be adjusted for its dividends."""


@dataclass(frozen=True)
class _Step:
    """A yardstick that holds for the closes after its day, until the next one or until it is too old."""

    day: date
    until: date
    yardstick: Yardstick | None


def bands_of(accounts: Accounts, now: Multiples) -> Bands:
    if not (now.stated and now.market.last):
        return Bands({})
    figures = accounts.figures
    bars = _comparable_closes(figures, now.market.last.date)
    filed = accounts.filed if now.market.fits_filings else None
    reports = list(_as_each_was_filed(filed, bars[0].date)) if filed else []
    bands = {}
    for multiple in now.stated:
        if multiple.measure in FROM_FILINGS:
            make = FROM_FILINGS[multiple.measure]
            steps = [_Step(day, report.end + OLDEST_PERIOD, make(report)) for day, report in reports]
        else:
            steps = _estimates(figures) if multiple.measure == "forward_pe" else _ffo(figures)
        if band := _band(steps, bars[:-1], multiple.value):
            bands[multiple.measure] = band
    imported = [bar for bar in bars if bar.source not in SERVICES]
    pays = any(
        each.measure == "dividend" and each.value and each.end > bars[0].date for each in figures.filed
    )
    may_be_adjusted = pays and len(imported) >= FEWEST_DAYS and not any(bar.dividend for bar in imported)
    return Bands(bands, may_be_adjusted and bool(bands))


def _comparable_closes(figures: Figures, last: date) -> list[Bar]:
    """Returns the closes since the last split in doubt, as they would be but for spin-offs."""
    bars = bars_as_traded(figures.company, last - FIVE_YEARS, last)
    settled_from = max((bar.date for bar in bars if bar.possible_split), default=date.min)
    # Earlier prices are lowered for a spin-off, and the figures that were filed then are not.
    spin_offs = {bar.date: bar.split for bar in bars if bar.split and bar.date not in figures.share_splits}
    return [
        replace(bar, close=bar.close * ratio_since(bar.date, spin_offs)) if spin_offs else bar
        for bar in bars
        if bar.date >= settled_from
    ]


def _as_each_was_filed(report: Report, since: date) -> Iterator[tuple[date, Report]]:
    """Yields the accounts as they stood after each filing, in today's shares."""
    figures = [
        each for each in report.filed.figures if each.end >= since - OLDEST_PERIOD - _NEEDED_FOR_A_YEAR
    ]
    for day in sorted({each.day for each in figures if each.day >= since - OLDEST_PERIOD}):
        earliest = day - _NEEDED_FOR_A_YEAR
        filed = FiledFigures(each for each in figures if each.day <= day and each.end >= earliest)
        if latest := filed.latest(*HEADLINE):
            yield day, Report(report.ticker, filed, latest)


def _estimates(figures: Figures) -> list[_Step]:
    """No service gives past estimates, so these reach back only to the first that was stored."""
    steps = []
    for day, estimates in snapshots.recent(figures.company, Estimates, figures.as_of, FIVE_YEARS):
        expected = yardsticks.expected_earnings(estimates, day)
        if expected and estimates.currency == figures.company.currency:
            eps = expected.per_share / ratio_since(day, figures.share_splits)
            steps.append(_Step(day, day + OLDEST_SNAPSHOT, replace(expected, per_share=eps)))
    return steps[::-1]


def _ffo(figures: Figures) -> list[_Step]:
    every = years_ffo(figures_as_of(figures.company, figures.as_of, all_years=True))
    steps = (
        _Step(ffo.release.day, ffo.release.end + OLDEST_PERIOD, Yardstick(ffo.per_share, "")) for ffo in every
    )
    return sorted(steps, key=lambda step: step.day)


def _band(steps: Sequence[_Step], bars: Sequence[Bar], now: float) -> Band | None:
    days = [step.day for step in steps]

    def multiple_on(day: date, close: Decimal) -> float | None:
        known = bisect_left(days, day)
        step = steps[known - 1] if known else None
        return step.yardstick.multiple(close) if step and step.yardstick and day <= step.until else None

    past = {bar.date: value for bar in bars if (value := multiple_on(bar.date, bar.close)) is not None}
    if len(past) < FEWEST_DAYS:
        return None
    values = [*past.values(), now]
    lower = sum(value < now for value in past.values())
    return Band(min(values), median(values), max(values), min(past), 100 * lower / len(past))

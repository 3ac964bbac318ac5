"""Lays out a holding's valuation bands and its small charts of trends. Places are percentages."""

import math
from dataclasses import dataclass
from datetime import date

from research.analysis.trends import QUARTERS, Trend
from research.analysis.valuation import InContext
from research.text import wording


@dataclass(frozen=True)
class BandLayout:
    row: InContext
    now: float | None = None
    median: float | None = None


@dataclass(frozen=True)
class SmallChart:
    trend: Trend
    line: str
    """A polyline's points."""
    last_y: float
    zero_y: float | None
    first: tuple[date, str]
    last: tuple[date, str]
    description: str


def band_layout(row: InContext) -> BandLayout:
    """The scale is logarithmic, so that a few days on thin earnings do not crowd the rest to one end."""
    if not (band := row.band) or band.high == band.low:
        return BandLayout(row)

    def x(value: float) -> float:
        return round(100 * math.log(value / band.low) / math.log(band.high / band.low), 1)

    return BandLayout(row, x(row.multiple.value), x(band.median))


def small_chart(trend: Trend) -> SmallChart:
    values = [float(value) for _, value in trend.points]
    low, high = min(values), max(values)
    # A scale of at least a tenth of the level, so that next to no change does not look like a swing.
    span = max(high - low, abs(high) / 10, abs(low) / 10) or 1
    top = (high + low + span) / 2

    def y(value: float) -> float:
        return round(100 * (top - value) / span, 1)

    step = 100 / (QUARTERS - 1)
    places = (f"{100 - step * back:.1f},{y(value)}" for back, value in enumerate(reversed(values)))
    written = [(day, trend.write(value)) for day, value in trend.points]
    description = f"{trend.label}: " + "; ".join(f"{day:%B %Y}, {value}" for day, value in written)
    first, last = ((day, wording.abbreviated(value)) for day, value in (written[0], written[-1]))
    zero = y(0) if low < 0 < high else None
    return SmallChart(trend, " ".join(places), y(values[-1]), zero, first, last, description)

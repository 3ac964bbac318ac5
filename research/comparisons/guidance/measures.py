"""Names and weighs the measures of guidance, including those that only one company uses."""

from dataclasses import dataclass

from research.documents.figures.stated import Stated
from research.figures import measures
from research.figures.figure import ADJUSTED, UNCLEAR, unit_name
from research.figures.prose.amounts import (
    DOLLARS,
    PER_SHARE,
    PERCENT,
    SCALES,
    Range,
    as_rounded,
    range_of,
    widened,
    written,
)

__all__ = [
    "ADJUSTED",
    "DOLLARS",
    "MEASURES",
    "PERCENT",
    "PER_SHARE",
    "SCALES",
    "UNCLEAR",
    "Measure",
    "Range",
    "Stated",
    "as_rounded",
    "label_of",
    "measure_of",
    "range_of",
    "widened",
    "written",
]


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    better: int
    """1 if more is good for a holder, -1 if it is bad, 0 if it says little."""
    materiality: float


MEASURES = {
    key: Measure(
        "year-over-year " * bool(row.growth_of) + row.label, unit_name(key), row.better, row.materiality
    )
    for key, row in measures.REPORTED.items()
}


def measure_of(key: str) -> Measure:
    """Returns the measure. One that only this company uses is known by its own words, and says little."""
    return MEASURES.get(key) or Measure(key, "", 0, 0.25)


def label_of(measure: str, basis: str, segment: str) -> str:
    """Returns a figure's name, such as "Cloud adjusted operating income"."""
    return " ".join(filter(None, (segment, ADJUSTED * (basis == ADJUSTED), measure_of(measure).label)))

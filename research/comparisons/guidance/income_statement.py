"""Gives the results in a document's tables, which round less than its prose, as stated figures."""

import re
from collections.abc import Iterator
from decimal import Decimal

from research.comparisons.guidance.measures import MEASURES, Range, Stated
from research.comparisons.guidance.periods import THIS_QUARTER, THIS_YEAR
from research.figures import release
from research.figures.columns import QUARTER, YEAR
from research.figures.figure import GAAP
from research.figures.measures import GROWTH
from research.figures.results import Line

TITLE = re.compile(
    r"^(?:unaudited |condensed )*consolidated "
    r"(?:statements? of (?:operations|income|earnings)|income statements?)[^|\n]{0,40}$",
    re.I | re.M,
)


def results_in(text: str) -> list[Stated]:
    """Returns the whole company's results for the latest quarter and year, and their growth."""
    return [
        stated
        for months, period in ((QUARTER, THIS_QUARTER), (YEAR, THIS_YEAR))
        if (results := release.results_in(text, months))
        for line in results.lines
        if line.figure.currency == "USD" and not line.figure.segment
        for stated in _stated(line, period)
    ]


def _stated(line: Line, period: str) -> Iterator[Stated]:
    figure = line.figure
    basis = "" if figure.basis == GAAP else figure.basis
    growth = None if line.change is None else Decimal(f"{line.change:.4f}")
    for measure, value in ((figure.measure, figure.value), (figure.measure + GROWTH, growth)):
        if measure in MEASURES and value is not None and figure.span:
            yield Stated(
                False, measure, basis, period, Range(value, value, MEASURES[measure].unit), *figure.span
            )

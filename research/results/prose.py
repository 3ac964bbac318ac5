"""Reads a quarter's results from the sentences of a release that has no tables we can read.

Sentences are less certain than tables, so one counts only if it plainly reports the quarter.
"""

import re
from dataclasses import replace

from research.documents.figures.extraction import all_figures_in
from research.documents.figures.stated import Stated
from research.figures.figure import GAAP, UNCLEAR, Figure
from research.figures.measures import GROWTH, REPORTED
from research.figures.prose.amounts import PERCENT
from research.figures.prose.periods import QUARTER_NAME, THIS_QUARTER, quarter_label
from research.figures.release import OPENING
from research.figures.results import Line, Results, completed

_REPORTS = re.compile(
    r"\b(?:was|were|totall?ed|reached|reported|rose|fell|grew|(?:in|de)creased|declined|up|down|compared)\b"
)
_IN_DOUBT = re.compile(
    r"[“”]|\b(?:basic|before|pre-?tax|continuing|exclud\w+|pro forma|constant currenc\w+)\b", re.I
)


def results_in_prose(text: str) -> Results | None:
    """Returns the quarter's figures, or None without revenue or EPS among them."""
    named = QUARTER_NAME.search(text, 0, OPENING)
    periods = (THIS_QUARTER, quarter_label(named)[:2]) if named else (THIS_QUARTER,)
    found: dict[tuple[str, str, str], Line] = {}
    for each in all_figures_in(text, [], len(text)):
        if each.period.startswith(periods) and (line := _line(each, text)):
            found.setdefault(line.key, line)
    for (measure, basis, segment), line in list(found.items()):
        growth = found.get((measure + GROWTH, basis, segment))
        if growth and growth.figure.span == line.figure.span:
            found[line.key] = replace(line, stated_growth=float(found.pop(growth.key).figure.value))
    has_headline = {("revenue", GAAP, ""), ("eps", GAAP, "")} & found.keys()
    return completed(Results(None, tuple(found.values()))) if has_headline else None


def _line(stated: Stated, text: str) -> Line | None:
    amount, quote = stated.amount, text[stated.start : stated.end]
    if stated.is_guidance or stated.measure not in REPORTED or stated.basis == UNCLEAR or amount.worded:
        return None
    if not _REPORTS.search(quote) or _IN_DOUBT.search(quote):
        return None
    # Sales may be only a part of the revenue.
    if (
        stated.measure.startswith("revenue")
        and "revenue" not in quote.lower()
        and "total revenue" in text.lower()
    ):
        return None
    currency = "USD" if amount.unit == PERCENT else amount.unit[:3]
    span, basis = (stated.start, stated.end), stated.basis or GAAP
    figure = Figure(
        stated.measure, "", amount.middle, amount.middle, quote, span, basis, stated.segment, currency
    )
    # A result's range is what its rounding allows.
    return Line(figure, step=amount.high - amount.low)

"""Renders the results card, with a bar for each of the last eight quarters."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django import template
from django.utils import timezone

from briefings.citations import passage_url
from research import wording
from research.comparisons.results import card as cards
from research.comparisons.results.history import Quarter
from research.comparisons.results.rows import Expectation, Row
from research.figures.measures import MEASURES
from research.models import Company

register = template.Library()

LEADING = 0.7
"""A measure that is less material than this is folded away, unless something was expected of it."""
_SHORT = {"negative ": "−", " trillion": "T", " billion": "B", " million": "M", "up ": "+", "down ": "−"}


@dataclass(frozen=True)
class Bar:
    """A quarter's place in the chart, in percentages."""

    end: date
    left: float
    middle: float
    width: float
    top: float
    height: float
    revenue: str
    eps: str


@register.inclusion_tag("briefings/results_card.html")
def results_card(company: Company, as_of: datetime | None = None, chart: bool = True) -> dict[str, Any]:
    card = cards.results_card(company, as_of or timezone.now())
    leading, more = (
        {
            heading: kept
            for heading, rows in card.groups.items()
            if (kept := [r for r in rows if _leads(r) == first])
        }
        for first in (True, False)
    )
    size, word = _scale(card.quarters)
    bars = _bars(card.quarters, size) if chart else []
    return {
        "card": card,
        "release": card.release,
        "leading": leading,
        "more": more,
        "bars": bars,
        "scale": word,
    }


@register.filter
def short(words: str) -> str:
    """Shortens "negative $1.20 billion" or "up 3.1 points" to fit a phone's column."""
    for long, brief in (*_SHORT.items(), (" points", " pts")):
        words = words.replace(long, brief)
    return words


@register.simple_tag
def source_url(document_id: int, cited: Row | Expectation) -> str:
    return passage_url(document_id, cited.line.figure.span if isinstance(cited, Row) else cited.span)


def _leads(row: Row) -> bool:
    figure = row.line.figure
    material = not figure.segment and MEASURES[figure.measure].materiality >= LEADING
    repeats_eps = figure.basis == "adjusted" and figure.measure in ("net_income", "operating_income")
    return (material and not repeats_eps) or bool(row.expectations)


def _scale(quarters: Sequence[Quarter]) -> tuple[int, str]:
    tallest = max((quarter.revenue or 0 for quarter in quarters), default=0)
    return next(((size, word) for size, word in wording.SCALES if tallest >= size), (1000, "thousand"))


def _bars(quarters: Sequence[Quarter], size: int) -> list[Bar]:
    revenues = [float(quarter.revenue) for quarter in quarters if quarter.revenue]
    if len(revenues) < 2:
        return []
    tallest, slot = max(revenues), 100 / len(quarters)
    places = 0 if tallest >= 100 * size else 1 if tallest >= 10 * size else 2
    bars = []
    for at, quarter in enumerate(quarters):
        height = round(100 * max(float(quarter.revenue or 0), 0) / tallest, 2)
        revenue = "" if quarter.revenue is None else f"{quarter.revenue / size:.{places}f}"
        eps = "" if quarter.eps is None else f"{quarter.eps:.2f}".replace("-", "−")
        left, middle, width = (round(slot * share, 2) for share in (at + 0.15, at + 0.5, 0.7))
        bars.append(Bar(quarter.end, left, middle, width, round(100 - height, 2), height, revenue, eps))
    return bars

"""Renders the results card with its eight quarters, guidance, and what changed in a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html_join

from briefings.citations import passage_url
from research.financials.as_of import figures_as_of
from research.financials.card import card as cards
from research.financials.card.card import CardRow
from research.financials.card.history import Quarter
from research.financials.figure import Basis, Source
from research.financials.guidance.track_record import track_record
from research.models import Change, Company
from research.redlines.changes import comparisons_of
from research.redlines.redline import ADDED, REMOVED, SAME, Piece, abridged
from research.text import wording

register = template.Library()

LEADING = 0.7
"""A measure that is less material than this is folded away, unless something was expected of it."""

register.filter(abridged)
register.filter("short", wording.abbreviated)

TAGS = {ADDED: "ins", REMOVED: "del", SAME: "span"}
MOST_CHANGES = 3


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
    card = cards.results_card(figures_as_of(company, as_of or timezone.now()))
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
        "witnessed": [row for row in card.rows if row.witnesses and not row.figure.segment],
        "bars": bars,
        "scale": word,
    }


def _leads(row: CardRow) -> bool:
    figure = row.figure
    material = not figure.segment and figure.definition.materiality >= LEADING
    repeats_eps = figure.basis == Basis.ADJUSTED and figure.measure in ("net_income", "operating_income")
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


@register.filter
def redline(pieces: list[Piece]) -> str:
    runs = ((" " if words.startswith(" ") else "", TAGS[mark], words.lstrip()) for mark, words in pieces)
    return format_html_join("", "{0}<{1}>{2}</{1}>", runs)


@register.filter
def passage(cited: Change | Source) -> str:
    return passage_url(cited.document_id, cited.span) if cited.document_id else ""


@register.inclusion_tag("briefings/holding_comparisons.html")
def latest_comparisons(company: Company) -> dict[str, Any]:
    """Renders the latest report's changes, and the latest results against guidance."""
    now = timezone.now()
    comparison = next(iter(comparisons_of(company, now)), None)
    leading = comparison.changes.filter(weight__gte=Change.ROUTINE)[:MOST_CHANGES] if comparison else []
    context = guidance_context(company, now)
    reported = [outcomes for outcomes in context["periods"] if outcomes[0].is_reported]
    return {
        **context,
        "periods": reported or context["periods"],
        "comparison": comparison,
        "changes": leading,
    }


def guidance_context(company: Company, now: datetime, *, all_years: bool = False) -> dict[str, Any]:
    record = track_record(figures_as_of(company, now, all_years=all_years))
    periods = [list(alike) for _, alike in groupby(record.outcomes, lambda outcome: str(outcome.period))]
    return {"company": company, "record": record, "periods": periods}

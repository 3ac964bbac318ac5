"""Turns the results card into facts for a pool, with the values that tripwires read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby

from audit.base.days import new_york_day
from research import wording
from research.comparisons.results.card import Card, results_card
from research.comparisons.results.rows import Row
from research.figures.figure import GAAP, value_name
from research.figures.measures import COMMON, GROWTH, MEASURES
from research.findings import Fact, Findings
from research.models import Company
from research.results.releases import Release
from research.trading_days import fresh_since

OLDEST_QUARTER = timedelta(days=200)
MOST_IN_A_FACT = 3
MOST_SEGMENTS = 6
SMALLEST_SEGMENT = Decimal("0.02")
"""As a share of the whole."""
OLD_NEWS = 0.8
"""What is left of a result's materiality once it is no longer fresh."""
_TOPICS = {
    "growth": (0.85, ("revenue", "eps", "net_income", "revenue_growth")),
    "margins": (0.75, ("gross_margin", "operating_income", "operating_margin")),
    "cash": (0.6, ("operating_cash_flow", "free_cash_flow", "capital_spending")),
}
_ADJUSTED = ("eps", "ffo_per_share", "ebitda", "operating_margin", "revenue", "net_income")


def results_findings(company: Company, as_of: datetime) -> Findings:
    """Returns the latest release's figures. Where only filed accounts have them, the fundamentals say it."""
    card = results_card(company, as_of)
    release = card.release
    if not (release and release.document_id) or new_york_day(as_of) - release.end > OLDEST_QUARTER:
        return Findings(gaps=tuple(gap for gap in card.gaps if "could be read" in gap))
    weight = 1 if release.day >= new_york_day(fresh_since(as_of)) else OLD_NEWS
    facts = [
        _fact(card.ticker, release, topic, text, rows, weight * materiality)
        for topic, materiality, rows, text in _contents(card, release)
        if rows
    ]
    # A tripwire may watch a figure that no fact has room to state.
    facts[:1] = (replace(fact, values=_values(card.rows)) for fact in facts[:1])
    return Findings(tuple(facts), card.gaps)


def summary(card: Card) -> str:
    """Returns the headline figures in one line that names its subject; empty if there are none."""
    if not (card.release and (rows := _headline(card))):
        return ""
    figures = (
        f"{row.label} of {row.value}"
        + (f", {row.change}" if row.change else f", against {row.year_ago}" * bool(row.year_ago))
        for row in rows
    )
    compared = " on a year earlier" if rows[-1].change else " a year earlier" * bool(rows[-1].year_ago)
    joint = ", and " if rows[0].change or rows[0].year_ago else " and "
    return f"{card.ticker} reported quarterly {joint.join(figures)}{compared}."


def _headline(card: Card) -> list[Row]:
    return list(filter(None, map(card.row, ("revenue", "eps"))))


def _contents(card: Card, release: Release) -> Iterator[tuple[str, float, Sequence[Row], str]]:
    """Yields each fact's topic, materiality, rows and text."""

    def told(rows: Sequence[Row]) -> str:
        first, *rest = [row.statement for row in rows] or [""]
        return " ".join(
            [f"In the {release.period}, {card.ticker}'s {first}.", *(f"Its {each}." for each in rest)]
        )

    yield "headline", 0.95, _headline(card), summary(card)
    for topic, (materiality, measures) in _TOPICS.items():
        rows = list(filter(None, map(card.row, measures)))[:MOST_IN_A_FACT]
        yield topic, materiality, rows, told(rows)
    whole = [row for row in card.rows if not row.line.figure.segment]
    adjusted = [
        row for key in _ADJUSTED for row in whole if row.line.figure.measure == key and row.basis != GAAP
    ][:MOST_IN_A_FACT]
    yield "adjusted", 0.8, adjusted, told(adjusted)
    sector = [
        row
        for row in sorted(whole, key=lambda row: -MEASURES[row.line.figure.measure].materiality)
        if MEASURES[row.line.figure.measure].group != COMMON
        and row.line.figure.basis == GAAP
        and row not in adjusted
    ]
    for at in range(0, len(sector), MOST_IN_A_FACT):
        rows = sector[at : at + MOST_IN_A_FACT]
        yield "sector", MEASURES[rows[0].line.figure.measure].materiality, rows, told(rows)
    parts = [row for row in card.rows if row.line.figure.segment and row.line.figure.measure == "revenue"]
    for number, (_, split) in enumerate(groupby(parts, lambda row: row.line.split)):
        ranked = sorted(split, key=lambda row: -row.line.figure.value)
        least = SMALLEST_SEGMENT * sum(row.line.figure.value for row in ranked)
        largest = [row for row in ranked[:MOST_SEGMENTS] if row.line.figure.value >= least]
        for at in range(0, len(largest) if number < 2 else 0, MOST_IN_A_FACT):
            rows = largest[at : at + MOST_IN_A_FACT]
            yield "segments", 0.5 if at or number else 0.65, rows, told(rows)


def _fact(
    ticker: str, release: Release, topic: str, text: str, rows: Sequence[Row], materiality: float
) -> Fact:
    return Fact(
        f"results.{topic}",
        text,
        release.source,
        release.day,
        round(materiality, 3),
        period=release.period,
        origin=f"company:{ticker}",
        values=_values(rows),
        # The growth fact repeats the headline's figures, which should not count twice.
        direction=0 if topic == "growth" else wording.lean(sum(row.direction for row in rows), 1),
        document_id=release.document_id,
        span=rows[0].line.figure.span,
    )


def _values(rows: Sequence[Row]) -> dict[str, float]:
    values = {}
    for row in rows:
        figure, change = row.line.figure, row.line.change
        for measure, value in ((figure.measure, figure.value), (figure.measure + GROWTH, change)):
            if measure in MEASURES and value is not None:
                values[value_name(MEASURES[measure].value_name, figure.basis, figure.segment)] = float(value)
    return values

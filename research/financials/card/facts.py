"""Turns the results card into facts for a pool, with the values that tripwires read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby

from audit.base.days import new_york_day
from research.financials.as_of import Figures
from research.financials.card.card import Card, results_card
from research.financials.figure import EPS_MEASURES, Basis, Figure, values_by_name
from research.financials.releases import Release
from research.financials.results import HEADLINE_MEASURES
from research.financials.wording import direction_of, headline, statement
from research.findings import Fact, Findings
from research.text import wording
from research.text.amounts import Unit
from research.text.measures import COMMON
from research.text.periods import A_QUARTER
from research.trading_days import fresh_since

OLDEST_QUARTER = timedelta(days=200)
MOST_IN_A_FACT = 3
MOST_SEGMENTS, MOST_SPLITS = 6, 2
SMALLEST_SEGMENT = Decimal("0.02")
"""As a share of the whole."""
OLD_NEWS = 0.8
"""What is left of a result's materiality once it is no longer fresh."""
_TOPICS = {
    "headline": (0.95, HEADLINE_MEASURES),
    "growth": (0.85, ("revenue", *EPS_MEASURES, "net_income", "revenue_growth")),
    "margins": (0.75, ("gross_margin", "operating_income", "operating_margin")),
    "cash": (0.6, ("operating_cash_flow", "free_cash_flow", "capital_spending")),
}
_ADJUSTED = ("eps_per_ads", "eps", "ffo_per_share", "ebitda", "operating_margin", "revenue", "net_income")

Group = tuple[str, float, Sequence[Figure]]
"""One fact's topic, materiality and figures."""


def results_findings(figures: Figures) -> Findings:
    """Returns the latest release's figures. Where only filed accounts have them, the fundamentals say it."""
    card = results_card(figures)
    release = card.release
    if not (release and release.document_id) or _is_outdated(release, figures.today):
        return Findings(gaps=Card(None, card.unread).gaps)
    release = replace(release, figures=tuple(each for each in release.figures if each.source.document_id))
    weight = 1 if release.day >= new_york_day(fresh_since(figures.as_of)) else OLD_NEWS
    facts = [
        _fact(figures.company.ticker, release, topic, stated, weight * materiality)
        for topic, materiality, stated in (*_of_the_company(release), *_of_segments(release))
        if stated
    ]
    if facts:
        # A tripwire may watch a figure that no fact has room to state, so the leading fact has them all.
        facts[0] = replace(facts[0], values=_values(release.figures))
    return Findings(tuple(facts), card.gaps)


def _is_outdated(release: Release, today: date) -> bool:
    return today - release.end > OLDEST_QUARTER + (timedelta() if release.period.is_quarter else A_QUARTER)


def _values(figures: Sequence[Figure]) -> dict[str, float]:
    """A tripwire's sum is a quarter's, so a longer period gives only its rates."""
    rates = [rate for each in figures for rate in each.with_growth() if rate.amount.unit == Unit.PERCENT]
    return values_by_name(figures if all(each.period.is_quarter for each in figures) else rates)


def _of_the_company(release: Release) -> Iterator[Group]:
    for topic, (materiality, measures) in _TOPICS.items():
        # The owner holds depositary shares where there are any, so their earnings are the ones told.
        told = [key for key in measures if key != "eps" or not release.figure("eps_per_ads")]
        yield topic, materiality, list(filter(None, map(release.figure, told)))[:MOST_IN_A_FACT]
    whole = [each for each in release.figures if not each.segment]
    unofficial = [each for each in whole if each.basis != Basis.GAAP or not each.definition.in_gaap]
    adjusted = [each for key in _ADJUSTED for each in unofficial if each.measure == key][:MOST_IN_A_FACT]
    yield "adjusted", 0.8, adjusted
    sector = [each for each in whole if each.definition.group != COMMON and each.basis == Basis.GAAP]
    for group in _in_threes(
        sorted(
            (each for each in sector if each not in adjusted), key=lambda each: -each.definition.materiality
        )
    ):
        yield "sector", group[0].definition.materiality, group


def _of_segments(release: Release) -> Iterator[Group]:
    parts = [each for each in release.figures if each.segment and each.measure == "revenue"]
    splits = [
        sorted(split, key=lambda each: -each.value) for _, split in groupby(parts, lambda each: each.split)
    ]
    for number, ranked in enumerate(splits[:MOST_SPLITS]):
        least = SMALLEST_SEGMENT * sum(each.value for each in ranked)
        for at, group in enumerate(
            _in_threes([each for each in ranked[:MOST_SEGMENTS] if each.value >= least])
        ):
            yield "segments", 0.5 if at or number else 0.65, group


def _in_threes(figures: Sequence[Figure]) -> list[Sequence[Figure]]:
    return [figures[at : at + MOST_IN_A_FACT] for at in range(0, len(figures), MOST_IN_A_FACT)]


def _fact(ticker: str, release: Release, topic: str, figures: Sequence[Figure], materiality: float) -> Fact:
    first, *rest = map(statement, figures)
    text = " ".join([f"In the {release.when}, {ticker}'s {first}.", *(f"Its {each}." for each in rest)])
    return Fact(
        f"results.{topic}",
        headline(ticker, figures) if topic == "headline" else text,
        release.source,
        release.day,
        round(materiality, 3),
        period=release.when,
        origin=f"company:{ticker}",
        values=_values(figures),
        # The growth fact repeats the headline's figures, which should not count twice.
        direction=0 if topic == "growth" else wording.lean(sum(map(direction_of, figures)), 1),
        document_id=release.document_id,
        span=figures[0].source.span,
        figures=tuple(figures),
    )

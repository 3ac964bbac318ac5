"""Carries the accounts forward with results that a release has given and no report has yet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from research.financials.figure import Basis, Derived, Figure
from research.financials.filed.periods import FiledFigures
from research.financials.readers.document import CASH_FLOWS
from research.financials.releases import Release
from research.text.periods import A_QUARTER, QUARTER_DAYS, YEAR_DAYS, Period

_DAY = timedelta(days=1)
CARRIED = (
    "revenue",
    "gross_profit",
    "operating_income",
    "net_income",
    "eps",
    "net_interest_income",
    "noninterest_income",
    "credit_costs",
    "operating_cash_flow",
    "capital_spending",
)


def released_figures(
    releases: Sequence[Release], filed: FiledFigures, filed_to: date | None
) -> Iterator[Figure]:
    """Yields the figures of releases that are given oldest first, and the last one's year-earlier figures.

    Each quarter starts where the one before it ended, so that twelve months can be added up.
    """
    previous = filed_to
    for release in releases:
        end = release.end
        if (
            previous
            and not release.period.exact
            and release.covers(usual := previous + relativedelta(months=3))
        ):
            end = usual
        follows = previous and (end - previous).days in QUARTER_DAYS
        start = (previous if previous and follows else end - A_QUARTER) + _DAY
        # The price is that of a depositary share, which may be many of those that EPS is for.
        carried = [key for key in CARRIED if key != "eps" or not release.figure("eps_per_ads")]
        for figure in filter(None, map(release.figure, carried)):
            yield _dated(figure, figure.value, start, end, release)
            if release is releases[-1] and figure.year_ago is not None:
                before = filed.year_before(end)
                yield _dated(figure, figure.year_ago, before - A_QUARTER + _DAY, before, release)
        previous = end


def cash_flows_to_date(release: Release, filed: FiledFigures) -> Iterator[Figure]:
    """Yields the cash flows of the year so far, which is all that most releases give of them."""
    flows = (each for each in filed.figures if each.measure == CASH_FLOWS[0])
    last = max(flows, key=lambda each: (each.end, each.days), default=None)
    if not (last and release.period.exact) or last.days in YEAR_DAYS:
        return
    months = Period.between(last.start, release.end).months
    for figure in release.to_date:
        if figure.measure in CASH_FLOWS and figure.basis == Basis.GAAP and figure.period.months == months:
            yield _dated(figure, figure.value, last.start, release.end, release)


def _dated(figure: Figure, value: Decimal, start: date, end: date, release: Release) -> Figure:
    source = replace(figure.source, day=release.day)
    return replace(figure.valued(value), period=Period.between(start, end), source=source, derived=Derived.NO)

"""Carries the accounts forward with results that a release has given and no report has yet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from research.figures.release import results_in
from research.market.xbrl.accounts import Accounts
from research.market.xbrl.figure import QUARTER_DAYS, YEAR_DAYS, Figure
from research.models import Document
from research.results.releases import Release

FORM = "release"
MEASURES = (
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
_CASH_FLOWS = ("operating_cash_flow", "capital_spending")
_USUAL_QUARTER = timedelta(days=90)


def released_figures(releases: Sequence[Release], filed: Accounts, filed_to: date | None) -> Iterator[Figure]:
    """Yields the figures of releases that are given oldest first, and the last one's year-earlier figures.

    Each quarter starts where the one before it ended, so that twelve months can be added up.
    """
    previous = filed_to
    for release in releases:
        end = release.end
        if previous and not release.exact and release.covers(usual := previous + relativedelta(months=3)):
            end = usual
        follows = previous and (end - previous).days in QUARTER_DAYS
        start = previous + timedelta(days=1) if previous and follows else end - _USUAL_QUARTER
        for line in filter(None, map(release.line, MEASURES)):
            stated = line.figure
            figure = Figure(
                stated.measure, start, end, stated.value, FORM, release.day, currency=stated.currency
            )
            yield figure
            if release is releases[-1] and line.year_ago is not None:
                before = filed.year_before(end)
                yield replace(figure, start=before - _USUAL_QUARTER, end=before, value=line.year_ago)
        previous = end


def cash_flows_to_date(release: Release, filed: Accounts) -> Iterator[Figure]:
    """Yields the cash flows of the year so far, which is all that most releases give of them."""
    last = max(
        (each for each in filed.figures if each.measure == _CASH_FLOWS[0]),
        key=lambda each: (each.end, each.days),
        default=None,
    )
    if not (last and release.exact and release.document_id) or last.days in YEAR_DAYS:
        return
    text = Document.objects.values_list("text", flat=True).get(pk=release.document_id)
    results = results_in(text, months=3 * round((release.end - last.start).days / 91))
    for line in (
        filter(None, map(results.line, _CASH_FLOWS)) if results and results.end == release.end else ()
    ):
        stated = line.figure
        yield Figure(
            stated.measure, last.start, release.end, stated.value, FORM, release.day, currency=stated.currency
        )

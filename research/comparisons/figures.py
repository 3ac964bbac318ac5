"""Stores the guidance and results that documents state, and loads them as they could be known at a time.

A figure keeps its period as the document names it. Dates are worked out on loading, so it does not
matter in which order documents arrive, or that one is dated later.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import Q

from audit.days import new_york_day
from audit.log import record
from research.comparisons import income_statement, periods
from research.comparisons.measures import MEASURES, Range, Stated
from research.comparisons.periods import Period
from research.comparisons.promises import Cited
from research.comparisons.statements import figures_in
from research.documents.citations import source_of
from research.documents.parsed import Part
from research.market import xbrl
from research.market.fundamentals import last_filing_day
from research.models import Company, Document, FigureReading, ReportedFigure, StatedFigure
from research.models.documents import about, visible_at

OPENING = 1500
REPORTS = ("10-K", "10-Q")
TWO_YEARS = timedelta(days=730)
"""Growth needs the year before, and a fourth quarter needs the three before it."""
LATEST_RESULTS = timedelta(days=75)
"""How long after a quarter's end its results may come."""
_ABOUT_RESULTS = re.compile(
    r"(?:financial|quarter(?:ly)?|year|Q[1-4]|\d{4}) results|"
    r"earnings (?:\w+ )?call|reports .*(?:quarter|Q[1-4])",
    re.I,
)
ABOUT_GUIDANCE = "guidance|outlook|preliminary|update"
_ONLY_A_DATE = re.compile(r"\b(?:to (?:report|announce|host|release)|date|preliminary)\b", re.I)
_FILED = ("revenue", "gross_profit", "operating_income", "eps")


@dataclass(frozen=True)
class Figures:
    promises: list[Cited]
    results: list[Cited]
    unplaced: list[StatedFigure]
    """Guidance whose period cannot be worked out, most often because its document has no date."""
    plain_gaap: list[Period]
    """Quarters reported with no word of adjusted figures."""


def read_figures(now: datetime, company: Company | None) -> None:
    own = Q(kind__in=(Document.Kind.RELEASE, Document.Kind.TRANSCRIPT)) | Q(form__in=REPORTS)
    own |= Q(kind=Document.Kind.FILING, title__iregex=ABOUT_GUIDANCE)
    # The indexes alone rule out the news, and all that has been read.
    ids = Document.objects.filter(figurereading=None).values("pk")
    new = ids.filter(kind__in=Document.OWN_KINDS).union(ids.filter(form__in=REPORTS))
    unread = Document.objects.filter(own, visible_at(now), pk__in=new)
    for pk in list((unread.filter(about(company)) if company else unread).values_list("pk", flat=True)):
        _read(Document.objects.get(pk=pk))


def _read(document: Document) -> None:
    text, is_report = document.text, document.form in REPORTS
    found = income_statement.results_in(text)
    quarter, year = (4 if document.form == "10-K" else None), None
    if not is_report:
        tables = income_statement.TITLE.search(text)
        found += figures_in(
            text, [Part(**part) for part in document.parts], tables.start() if tables else len(text)
        )
        quarter, year = periods.quarter_reported(document.title, text[:OPENING])
    about_results = _ABOUT_RESULTS.search(f"{document.title} {text[:OPENING]}")
    reports_results = is_report or bool(about_results and not _ONLY_A_DATE.search(document.title))
    if not reports_results:
        # In news of a takeover, the expected revenue is as likely the other company's.
        found = [f for f in found if f.is_guidance and re.search(ABOUT_GUIDANCE, document.title, re.I)]
    details = {
        "reports_results": reports_results,
        "quarter": quarter,
        "year": year,
        "uses_adjusted": bool(re.search(r"non-GAAP|adjusted (?:diluted|earnings|EPS|net|basis)", text, re.I)),
    }
    with transaction.atomic():
        reading, new = FigureReading.objects.get_or_create(document=document, defaults=details)
        if new:
            rows = [_as_row(reading, figure) for figure in found]
            StatedFigure.objects.bulk_create(rows)
            record("figures.read", document=document.pk, figures=len(rows))


def _as_row(reading: FigureReading, figure: Stated) -> StatedFigure:
    fields = {**vars(figure), **vars(figure.amount)}
    del fields["amount"]
    return StatedFigure(reading=reading, quote=reading.document.text[figure.start : figure.end], **fields)


def figures_of(company: Company, as_of: datetime) -> Figures:
    # Found from the indexes alone, which spares reading each of the company's headlines.
    links = Document.companies.through.objects.filter(company=company).values("document")
    theirs = FigureReading.objects.filter(document__in=links).values("pk")
    readings = list(
        FigureReading.objects.filter(visible_at(as_of, "document__"), pk__in=theirs)
        .select_related("document")
        .defer("document__text", "document__parts")
        .prefetch_related("figures")
        .order_by("document__published_at", "document__content_hash")
    )
    stated = {reading: quarter for reading in readings if (quarter := _own_quarter(reading))}
    quarters = {reading: _completed(quarter, stated.values()) for reading, quarter in stated.items()}
    earliest = min((quarter.end for quarter in quarters.values()), default=new_york_day(as_of))
    figures = Figures([], list(_filed_results(company, as_of, earliest - TWO_YEARS)), [], [])
    for reading in readings:
        reported = quarters.get(reading) or _last_reported(reading, quarters)
        for row in sorted(reading.figures.all(), key=lambda row: row.start):
            period = _period_of(row, reported, reading.reports_results) if reported else None
            if period:
                (figures.promises if row.is_guidance else figures.results).append(_cited(row, period))
            elif row.is_guidance:
                figures.unplaced.append(row)
    adjusted = [quarter for reading, quarter in quarters.items() if reading.uses_adjusted]
    told = [quarter for reading, quarter in quarters.items() if reading.document.form not in REPORTS]
    figures.plain_gaap.extend(quarter for quarter in told if not any(map(quarter.matches, adjusted)))
    return figures


def _completed(own: Period, others: Iterable[Period]) -> Period:
    """A call seldom says when its quarter ended, and a release may omit the year: each helps the other."""
    for other in others:
        if own.matches(other):
            own = replace(own, quarter=own.quarter or other.quarter, year=own.year or other.year)
            if other.exact and not own.exact:
                own = replace(own, end=other.end, exact=True)
    return own


def _own_quarter(reading: FigureReading) -> Period | None:
    document = reading.document
    if not (reading.reports_results and document.published_at):
        return None
    day = new_york_day(document.published_at)
    # An exhibit may carry its 8-K's date as its period.
    ended = document.period if document.period and (day - document.period).days > 7 else None
    return Period(ended or day - periods.USUAL_DELAY, False, reading.quarter, reading.year, bool(ended))


def _last_reported(reading: FigureReading, quarters: dict[FigureReading, Period]) -> Period | None:
    """For guidance that was given between two reports."""
    if not (at := reading.document.published_at):
        return None
    earlier = (
        quarter
        for other, quarter in quarters.items()
        if other.document.published_at
        and other.document.published_at <= at
        and new_york_day(at) - quarter.end < periods.QUARTER + LATEST_RESULTS
    )
    return max(earlier, key=lambda quarter: quarter.end, default=None)


def _period_of(row: StatedFigure, reported: Period, with_results: bool) -> Period | None:
    if row.is_guidance:
        return periods.period_promised(row.period, reported, with_results)
    return periods.period_reported(row.period, reported)


def amount_of(row: StatedFigure) -> Range:
    return Range(row.low, row.high, row.unit, row.worded)


def _cited(row: StatedFigure, period: Period) -> Cited:
    document = row.reading.document
    assert document.published_at
    day, source = new_york_day(document.published_at), source_of(document, "")
    return Cited(
        row.measure,
        row.basis,
        period,
        amount_of(row),
        day,
        source,
        row.quote,
        document.pk,
        (row.start, row.end),
    )


def _filed_results(company: Company, as_of: datetime, since: date) -> Iterator[Cited]:
    """From XBRL, each as first filed: a promise was about the figure as it was then defined."""
    rows = ReportedFigure.objects.filter(
        company=company, measure__in=_FILED, filed__lte=last_filing_day(as_of), end__gte=since
    )
    filed = [xbrl.Figure(**row) for row in rows.values("measure", "start", "end", "value", "form", "filed")]
    for end in sorted({figure.end for figure in filed}):
        first = min(figure.filed for figure in filed if figure.end == end)
        accounts = xbrl.Accounts(figure for figure in filed if figure.filed <= first)
        for is_year, find in ((False, accounts.quarter), (True, accounts.fiscal_year)):
            if not (revenue := find("revenue", end)) or revenue.value <= 0:
                continue
            values: dict[str, Decimal] = {"revenue": revenue.value}
            if (before := find("revenue", accounts.year_before(end))) and before.value > 0:
                values["revenue_growth"] = 100 * (revenue.value / before.value - 1)
            for measure, tag in (("gross_margin", "gross_profit"), ("operating_margin", "operating_income")):
                if profit := find(tag, end):
                    values[measure] = 100 * profit.value / revenue.value
            if (eps := find("eps", end)) and not eps.derived:
                values["eps"] = eps.value
            for measure, value in values.items():
                amount = Range(value, value, MEASURES[measure].unit)
                yield Cited(
                    measure, "", Period(end, is_year, exact=True), amount, first, f"SEC XBRL, {revenue.form}"
                )

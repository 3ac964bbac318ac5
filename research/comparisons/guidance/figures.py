"""Loads stored guidance and results as they could be known at a time.

Dates are worked out here and not on storing, so it does not matter in which order documents arrive,
or that one is dated later.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from decimal import Decimal

from audit.base.days import day_start, new_york_day
from audit.model_io import RULES
from research.comparisons.guidance import periods
from research.comparisons.guidance.measures import MEASURES, Range
from research.comparisons.guidance.outcomes import Cited
from research.comparisons.guidance.periods import Period
from research.comparisons.guidance.store import REPORTS
from research.documents.citations import source_of
from research.figures.measures import Unit
from research.figures.prose.periods import is_a_quarter
from research.figures.prose.revisions import WITHDRAWN, family
from research.market import xbrl
from research.market.xbrl.store import filed_figures
from research.models import Company, Document, FigureReading, GuidanceRevision, PriceBar, StatedFigure
from research.models.documents import visible_at

GUIDED_WITHIN = timedelta(days=550)
"""Enough for a year's first guidance to meet its result, while that result is still news."""
TWO_YEARS = timedelta(days=730)
"""Growth needs the year before, and a fourth quarter needs the three before it."""
LATEST_RESULTS = timedelta(days=75)
"""How long after a quarter's end its results may come."""
_FILED = ("revenue", "gross_profit", "operating_income", "eps")


@dataclass(frozen=True)
class Figures:
    promises: list[Cited]
    results: list[Cited]
    unplaced: list[StatedFigure]
    """Guidance whose period cannot be worked out, most often because its document has no date."""
    plain_gaap: list[Period]
    """Quarters reported with no word of adjusted figures."""
    revisions: list[GuidanceRevision] = field(default_factory=list)

    def withdrawal(self, measure: str, period: Period | None, given: date) -> GuidanceRevision | None:
        """Returns the first sentence that withdrew guidance given on a day, before its period had ended."""
        for row in self.revisions:
            at = row.reading.document.published_at
            if row.action != WITHDRAWN or not at or row.measure not in ("", family(measure)):
                continue
            is_open = not period or new_york_day(at) <= period.end + timedelta(days=14)
            is_named = (
                not period or row.period in ("", periods.OTHER) or is_a_quarter(row.period) != period.is_year
            )
            if given < new_york_day(at) and is_open and is_named:
                return row
        return None


def figures_of(company: Company, as_of: datetime, *, since: date | None = None) -> Figures:
    """Returns what the company's documents have guided and reported: all of them, or those since a day."""
    # Found from the indexes alone, which spares reading each of the company's headlines.
    links = Document.companies.through.objects.filter(company=company).values("document")
    theirs = FigureReading.objects.filter(document__in=links).values("pk")
    if since:
        theirs = theirs.exclude(document__published_at__lt=day_start(since))
    readings = list(
        FigureReading.objects.filter(visible_at(as_of, "document__"), pk__in=theirs)
        .select_related("document")
        .defer("document__text", "document__parts")
        .prefetch_related("figures", "revisions")
        .order_by("document__published_at", "document__content_hash")
    )
    stated = {reading: quarter for reading in readings if (quarter := _own_quarter(reading))}
    quarters = {reading: _completed(quarter, stated.values()) for reading, quarter in stated.items()}
    earliest = min((quarter.end for quarter in quarters.values()), default=new_york_day(as_of))
    figures = Figures([], list(_filed_results(company, as_of, earliest - TWO_YEARS)), [], [])
    for reading in readings:
        reported = quarters.get(reading) or _last_reported(reading, quarters)
        figures.revisions.extend(row for row in reading.revisions.all() if not row.superseded)
        for row in _standing_rows(reading):
            period = _period_of(row, reported, reading.reports_results) if reported else None
            if period:
                (figures.promises if row.is_guidance else figures.results).append(_cited(row, period))
            elif row.is_guidance:
                figures.unplaced.append(row)
    adjusted = [quarter for reading, quarter in quarters.items() if reading.uses_adjusted]
    told = [quarter for reading, quarter in quarters.items() if reading.document.form not in REPORTS]
    figures.plain_gaap.extend(quarter for quarter in told if not any(map(quarter.matches, adjusted)))
    return figures


def figures_for_todays_share(company: Company, as_of: datetime, *, since: date | None = None) -> Figures:
    """Returns `figures_of`, less the guidance for a share that has since been split."""
    figures = figures_of(company, as_of, since=since)
    splits = PriceBar.objects.filter(company=company, split__gt=0, date__lte=new_york_day(as_of))
    last_split = max(splits.values_list("date", flat=True), default=date.min)
    valid = [
        each for each in figures.promises if each.amount.kind != Unit.PER_SHARE or each.day >= last_split
    ]
    return replace(figures, promises=valid)


def _standing_rows(reading: FigureReading) -> list[StatedFigure]:
    """Returns a document's figures in order. A model's reading of an amount replaces the rules'."""
    rows = [row for row in reading.figures.all() if not row.superseded]
    by_model = {(row.measure, row.low, row.high): row for row in rows if row.reader != RULES}
    for row in rows:
        if (twin := by_model.get((row.measure, row.low, row.high))) and twin is not row:
            twin.action = twin.action or row.action
            twin.period = row.period if twin.period == periods.OTHER else twin.period
    by_rules = [row for row in rows if (row.measure, row.low, row.high) not in by_model]
    return sorted([*by_rules, *by_model.values()], key=lambda row: row.start)


def _completed(own: Period, others: Iterable[Period]) -> Period:
    """Fills in the period's missing quarter, year or end date from matching periods.

    A call seldom says when its quarter ended, and a release may omit the year.
    """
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
    """Returns the last quarter reported before the document, for guidance given between two reports."""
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
        row.segment,
        row.action,
    )


def _filed_results(company: Company, as_of: datetime, since: date) -> Iterator[Cited]:
    """Yields XBRL results as first filed, since guidance refers to the figure as it was then defined."""
    filed = [each for each in filed_figures(company, as_of) if each.end >= since and each.currency == "USD"]
    for end in sorted({figure.end for figure in filed if figure.measure in _FILED}):
        first = min(figure.filed for figure in filed if figure.end == end and figure.measure in _FILED)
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

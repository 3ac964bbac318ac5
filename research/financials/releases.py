"""Each period's results as one document published them, where its readings bear them out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from audit.base.days import new_york_day
from research.documents.citations import day_of, source_of
from research.financials.corroboration import corroborated
from research.financials.figure import Basis, Figure, FoundIn, WitnessKind
from research.financials.fiscal import USUAL_DELAY
from research.financials.readers.document import Reading
from research.financials.readers.plain_results import is_from_a_row, may_be_per_ads
from research.financials.results import HEADLINE_MEASURES, Results, with_stated_growth
from research.financials.store import CURRENT_REPORTS, ReadDocument
from research.models import Document
from research.text.measures import REPORTED
from research.text.periods import HALF, QUARTER, SAME_END, YEAR, Period

_BY_SEGMENT = (("revenue", Basis.GAAP), ("operating_income", Basis.GAAP))


@dataclass(frozen=True, kw_only=True)
class Release(Results):
    """The results of a quarter, a half or a year, and where they were published."""

    document_id: int | None
    title: str
    source: str
    day: date
    """When it was published, or else fetched."""
    has_tables: bool = True
    uses_adjusted: bool = False
    to_date: tuple[Figure, ...] = ()
    """What its tables give for the year so far."""
    readings: tuple[Figure, ...] = ()
    """All that its figures were settled from."""
    unreadable: tuple[str, ...] = ()
    """The part of `withheld` that no further reading can settle."""

    @property
    def end(self) -> date:
        return self.period.last_day

    @property
    def name(self) -> str:
        """Such as "Q2 2025" or "2025", if it numbers the period."""
        if self.period.is_year:
            return str(self.period.year or "")
        return f"Q{self.period.quarter} {self.period.year}" if self.period.year else ""

    @property
    def length(self) -> str:
        return {HALF: "half-year", YEAR: "year"}.get(self.period.months or QUARTER, "quarter")

    @property
    def when(self) -> str:
        if self.period.exact:
            return f"{self.length} ended {self.end}"
        return f"fiscal {self.length} {self.name}" if self.name else f"{self.length} reported on {self.day}"

    @property
    def currency(self) -> str:
        return next((figure.currency for figure in self.figures if figure.currency), "")

    def beside(self, filed: Sequence[Figure]) -> "Release":
        """Returns it as the filed accounts of the same period confirm, complete or contradict it."""
        results = corroborated(self.period, [*self.readings, *filed], self.unreadable)
        return replace(self, figures=results.figures, withheld=results.withheld, unsettled=results.unsettled)

    def withholds(self, figure: Figure) -> bool:
        """Whether the figure, or the sum whose growth it is, is one of its own on which readings differ."""
        if figure.source.document_id != self.document_id or not figure.period.matches(self.period):
            return False
        key = (figure.definition.growth_of or figure.measure, figure.basis, figure.segment)
        return any(each.key == key and each.source.found_in == FoundIn.TABLE for each in self.unsettled)

    def covers(self, quarter_end: date) -> bool:
        return self.period.ends_near(quarter_end)


def quarter_of(read: ReadDocument) -> Period | None:
    """Returns the quarter that the document reports, placed in time, if it reports one."""
    document, quarter = read.document, read.reading.quarter
    if not read.reports_results:
        return None
    if quarter.end:
        return quarter
    if day := day_of(document):
        # An exhibit may carry its 8-K's date as its period.
        ended = document.period if document.period and (day - document.period).days > 7 else None
        return replace(quarter, end=ended or day - USUAL_DELAY, exact=bool(ended))
    if not (quarter.quarter and quarter.year):
        return None
    # With no date at all, as if the company's year were the calendar's.
    end = date(quarter.year, 3 * quarter.quarter, 31 if quarter.quarter in (1, 4) else 30)
    return replace(quarter, end=min(end, new_york_day(document.fetched_at) - USUAL_DELAY))


def releases_among(documents: Sequence[ReadDocument], as_of: datetime) -> list[Release]:
    """Returns one release for each period, the latest first. One that could not be read has no figures."""
    newest = sorted(documents, key=lambda read: _time_and_id(read.document), reverse=True)
    found = [release for read in newest if _is_a_release(read) and (release := _release(read, as_of))]
    # The latest report stands in for a release that we lack or that has no tables.
    reports = filter(None, (_release(read, as_of) for read in newest if read.document.form == "10-Q"))
    if (report := next(reports, None)) and not any(
        each.has_tables and each.end > report.end - SAME_END for each in found
    ):
        found.append(report)
    quarters: list[Release] = []
    for release in sorted(found, key=_preference):
        if not any(other.covers(release.end) for other in quarters):
            quarters.append(release)
    return sorted(quarters, key=lambda release: release.end, reverse=True)


def _preference(release: Release) -> tuple[bool, int, bool, int]:
    """The shortest period wins, then tables, then the fullest, then the newest: it may be a correction."""
    return not release.figures, release.period.months or 0, not release.has_tables, -len(release.figures)


def _time_and_id(document: Document) -> tuple[datetime, int]:
    return document.published_at or document.fetched_at, document.pk


def _is_a_release(read: ReadDocument) -> bool:
    document = read.document
    return (
        document.kind not in (Document.Kind.FILING, Document.Kind.TRANSCRIPT)
        or document.form in CURRENT_REPORTS
    )


def _release(read: ReadDocument, as_of: datetime) -> Release | None:
    document, reading, period = read.document, read.reading, quarter_of(read)
    if not period or period.last_day >= new_york_day(as_of):
        return None  # It has no date or a wrong one, or the figures are a forecast.
    if not (reading.has_tables or document.kind == Document.Kind.RELEASE or read.proposed):
        return None
    if reading.months != QUARTER:
        year = period.year if reading.months == YEAR else None
        period = replace(period, months=reading.months, quarter=None, year=year)
    readings = [replace(each, period=period) for each in _readings(read)]
    results = corroborated(period, readings, reading.withheld)
    if not (reading.has_tables or any(map(results.figure, HEADLINE_MEASURES))):
        results = replace(results, figures=())
    day = new_york_day(document.published_at or document.fetched_at)
    return Release(
        period,
        results.figures,
        results.withheld,
        results.unsettled,
        document_id=document.pk,
        title=document.title,
        source=source_of(document, ""),
        day=day if day > period.last_day else new_york_day(min(document.fetched_at, as_of)),
        has_tables=reading.has_tables,
        uses_adjusted=reading.uses_adjusted,
        to_date=tuple(each for each in reading.tabled if each.period.months != reading.months),
        readings=tuple(readings),
        unreadable=reading.withheld,
    )


def _readings(read: ReadDocument) -> list[Figure]:
    """Returns what its tables, its plain sentences and a model give for the period that it reports."""
    proposed = (
        _as_a_reading(each)
        for each in read.proposed
        if not each.is_guidance
        and each.measure in REPORTED
        and each.basis != Basis.UNCLEAR
        and not may_be_per_ads(each)
    )
    found = [
        each
        for each in (*read.reading.figures, *proposed)
        if each.witnesses and read.reading.is_about(each.period)
    ]
    # A sentence's growth goes with its amount.
    sums = {each.key for each in found}
    return [
        with_stated_growth(each, found)
        for each in found
        if (each.definition.growth_of, each.basis, each.segment) not in sums
        and (not each.segment or each.source.found_in == FoundIn.TABLE or _is_a_segment(each, read.reading))
    ]


def _as_a_reading(proposed: Figure) -> Figure:
    """Nothing has verified a row's columns, so it needs a second witness and gives no year before."""
    figure = proposed.witnessed_by(proposed.as_witness(WitnessKind.READER))
    if is_from_a_row(figure):
        return replace(figure, year_ago=None)
    return replace(figure, source=replace(figure.source, is_plain=True))


def _is_a_segment(said: Figure, reading: Reading) -> bool:
    """The tables' segments add up, so they go first. In a sentence, only a proper name is surely one."""
    is_a_name = all(word[0].isupper() or word in ("and", "&") for word in said.segment.split())
    # An insurer that also sells life cover has no ratio for the whole.
    is_wanted = said.measure == "combined_ratio" or (said.key[:2] in _BY_SEGMENT and not reading.has_tables)
    return is_a_name and is_wanted

"""The one query: a company's figures as they could be known at a time.

Periods are placed here and not on storing, so it does not matter in which order documents arrive, or that
one is dated later.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

from audit.base.days import new_york_day
from research.financials import fiscal
from research.financials.figure import Basis, Figure, FoundIn, Guidance
from research.financials.filed.periods import as_first_filed
from research.financials.filed.shares import ShareSplits, with_restated_splits
from research.financials.filed.store import filed_figures
from research.financials.guided_basis import adjusted_measures, with_known_basis
from research.financials.readers.plain_results import is_from_a_row
from research.financials.readers.prose.links import says_gaap
from research.financials.releases import Release, quarter_of, releases_among
from research.financials.store import REPORTS, ReadDocument, read_documents
from research.market import snapshots
from research.market.counts import share_ratio
from research.market.prices import bars_as_of
from research.market.types import Bar, Quote, Ratios
from research.models import Company, Document, PriceBar
from research.text.amounts import Unit
from research.text.periods import A_QUARTER, OTHER, THIS_QUARTER, UNNAMED, Period
from research.trading_days import last_closed_day

OLDEST_SNAPSHOT = timedelta(days=45)
TWO_YEARS = timedelta(days=730)
"""Growth needs the year before, and a fourth quarter needs the three before it."""


def figures_as_of(company: Company, as_of: datetime, *, all_years: bool = False) -> "Figures":
    """Returns the figures from the company's last eight quarters of documents, or from all of them."""
    return Figures(company, as_of, all_years)


@dataclass(frozen=True)
class Figures:
    """Each part is loaded when it is first asked for."""

    company: Company
    as_of: datetime
    all_years: bool

    @property
    def today(self) -> date:
        return new_york_day(self.as_of)

    @cached_property
    def published(self) -> list[Release]:
        """The latest first: one for each quarter, or for a half or a year that was reported without one."""
        return releases_among(self._documents, self.as_of)

    @cached_property
    def releases(self) -> list[Release]:
        """Those that are for a quarter."""
        return [each for each in self.published if each.period.is_quarter]

    @cached_property
    def filed(self) -> list[Figure]:
        """From XBRL, each as it was filed."""
        return filed_figures(self.company, self.as_of)

    @cached_property
    def bars(self) -> Sequence[Bar]:
        return bars_as_of(self.company, self.as_of)[0]

    @cached_property
    def splits(self) -> list[Bar]:
        """All that the prices list up to the last close. Yahoo lists a spin-off as one too."""
        return [bar for bar in self._splits if bar.date <= last_closed_day(self.as_of)]

    @cached_property
    def share_splits(self) -> ShareSplits:
        """Those that changed the count of shares, by the prices or by the filings."""
        listed = {bar.date: bar.split for bar in self.splits if bar.split and share_ratio(bar.split)}
        return with_restated_splits(listed, self.filed)

    @property
    def last_split(self) -> date:
        return max((bar.date for bar in self._splits), default=date.min)

    @cached_property
    def quote(self) -> tuple[date, Quote] | None:
        return snapshots.latest(self.company, Quote, self.as_of, OLDEST_SNAPSHOT)

    @cached_property
    def ratios(self) -> tuple[date, Ratios] | None:
        return snapshots.latest(self.company, Ratios, self.as_of, OLDEST_SNAPSHOT)

    @cached_property
    def guidance(self) -> list[Figure]:
        """That which is placed in time, less any for a share that has since been split."""
        placed = (each for each in self._stated if each.is_guidance and each.period.end)
        return [each for each in placed if each.amount.unit != Unit.PER_SHARE or each.day >= self.last_split]

    @cached_property
    def unplaced(self) -> list[Figure]:
        """Guidance whose period cannot be worked out, most often because its document has no date."""
        return [each for each in self._stated if each.is_guidance and not each.period.end]

    @cached_property
    def revisions(self) -> list[Guidance]:
        """The sentences that announce a change of guidance, and with no action those that are only quoted."""
        return [revision for read in self._documents for revision in read.reading.revisions]

    @cached_property
    def results(self) -> list[Figure]:
        """Every statement of a result, to set against guidance. Filed ones are as first filed."""
        stated = [each for each in self._stated if not each.is_guidance and each.period.end]
        stated = [each for each in stated if not any(release.withholds(each) for release in self.published)]
        earliest = min((quarter.last_day for quarter in self._quarters.values()), default=self.today)
        return [*as_first_filed(self.filed, earliest - TWO_YEARS), *stated]

    def is_plain_gaap(self, quarter: Period) -> bool:
        """Whether the quarter was announced with no word of adjusted figures."""
        its_own = [
            read for read in self._documents if quarter.matches(self._quarters.get(read.document.pk, UNNAMED))
        ]
        is_announced = any(read.document.form not in REPORTS for read in its_own)
        return is_announced and not any(read.reading.uses_adjusted for read in its_own)

    @cached_property
    def _splits(self) -> list[Bar]:
        rows = PriceBar.objects.filter(company=self.company, split__gt=0, date__lte=self.today)
        return [
            Bar(day, close, split=split) for day, close, split in rows.values_list("date", "close", "split")
        ]

    @cached_property
    def _documents(self) -> list[ReadDocument]:
        found = read_documents(self.company, self.as_of, all_years=self.all_years)
        return [read for read in found if _is_the_companys(read)]

    @cached_property
    def _quarters(self) -> dict[int, Period]:
        """By document: the quarter that each dated one reports."""
        dated = (read for read in self._documents if read.document.published_at)
        stated = {read.document.pk: quarter for read in dated if (quarter := quarter_of(read))}
        return {pk: fiscal.completed(quarter, stated.values()) for pk, quarter in stated.items()}

    @cached_property
    def _stated(self) -> list[Figure]:
        adjusted = adjusted_measures(self._documents)
        return [figure for read in self._documents for figure in self._placed(read, adjusted)]

    def _placed(self, read: ReadDocument, adjusted: set[str]) -> Iterator[Figure]:
        reported = self._quarters.get(read.document.pk) or self._last_reported(read.document)
        readings = _best_readings(read)
        if reported and self._ends_a_longer_period(reported):
            # A result that names no period is then the half's or the year's.
            readings = [each for each in readings if each.is_guidance or each.period != THIS_QUARTER]
        for figure in (with_known_basis(each, readings, adjusted) for each in readings):
            if not reported:
                yield figure
            elif figure.is_guidance:
                period = fiscal.period_guided(figure.period, reported, read.reports_results)
                yield replace(figure, period=period or figure.period)
            elif read.reports_results and (period := fiscal.period_reported(figure.period, reported)):
                yield replace(figure, period=period)

    def _ends_a_longer_period(self, quarter: Period) -> bool:
        return any(not each.period.is_quarter and each.covers(quarter.last_day) for each in self.published)

    def _last_reported(self, document: Document) -> Period | None:
        """Returns the last quarter reported before the document, for guidance given between two reports."""
        if not (at := document.published_at):
            return None
        earlier = (
            quarter
            for read in self._documents
            if (quarter := self._quarters.get(read.document.pk))
            and (read.document.published_at or at) <= at
            and new_york_day(at) - quarter.last_day < A_QUARTER + fiscal.LATEST_RESULTS
        )
        return max(earlier, key=lambda quarter: quarter.last_day, default=None)


def _is_the_companys(read: ReadDocument) -> bool:
    """A saved file of another kind is a release only if it has the tables, and is about one company."""
    document = read.document
    return document.kind in Document.OWN_KINDS or (read.reports_results and document.companies.count() == 1)


def _best_readings(read: ReadDocument) -> list[Figure]:
    """Returns a document's figures in order. A model's reading of an amount replaces the rules'."""

    def worth(figure: Figure) -> tuple[object, ...]:
        ends = (figure.amount.low, figure.amount.high) if figure.is_guidance else figure.bounds
        return figure.measure, *ends

    by_model = {worth(figure): figure for figure in read.proposed if not is_from_a_row(figure)}
    by_rules = []
    for figure in read.reading.figures:
        if twin := by_model.get(worth(figure)):
            period = figure.period if twin.period == OTHER else twin.period
            is_unlabelled = twin.basis == Basis.GAAP and not says_gaap(twin.source.quote)
            basis = figure.basis if is_unlabelled else twin.basis
            by_model[worth(figure)] = replace(
                twin, action=twin.action or figure.action, period=period, basis=basis
            )
        elif figure.is_guidance:
            by_rules.append(figure)
        elif figure.source.found_in == FoundIn.PROSE:
            by_rules += [figure] if figure.source.is_plain else []
        elif not figure.segment:
            by_rules += figure.with_growth()
    return sorted([*by_rules, *by_model.values()], key=lambda figure: figure.source.span or ())

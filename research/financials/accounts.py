"""A company's accounts at a time, in the shares of that time: as filed, and as a later release has them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

from audit.base.days import NEW_YORK
from research.financials.as_of import OLDEST_SNAPSHOT, Figures
from research.financials.consensus import ROUNDING, consensus_for
from research.financials.figure import Figure
from research.financials.filed import cross_checks
from research.financials.filed.from_releases import cash_flows_to_date, released_figures
from research.financials.filed.periods import FiledFigures
from research.financials.filed.report import HEADLINE, Report
from research.financials.filed.shares import in_present_shares
from research.financials.filed.store import FILING_DAY_ENDS
from research.market import snapshots
from research.market.types import Estimates
from research.text.periods import SAME_END

OLDEST_PERIOD = timedelta(days=200)


@dataclass(frozen=True)
class Accounts:
    figures: Figures
    filed: Report | None
    """The latest report, less what other sources contradict."""
    released: Report | None
    """The latest quarter, if so far only a release has given it."""
    gaps: tuple[str, ...]

    @property
    def latest(self) -> Report | None:
        return self.released or self.filed

    @property
    def is_current(self) -> bool:
        if not (report := self.latest):
            return False
        # A foreign filer tags only its year or half-year, so Yahoo may know a later quarter.
        ratios = self.figures.ratios
        if report.is_foreign and ratios and (ratios[1].quarter_end or date.min) > report.end + ROUNDING:
            return False
        return self.figures.today - report.end <= OLDEST_PERIOD

    @cached_property
    def estimates(self) -> tuple[date, Estimates] | None:
        """The latest, with their day, unless the quarter that they look forward to is reported."""
        found = snapshots.latest(self.figures.company, Estimates, self.figures.as_of, OLDEST_SNAPSHOT)
        if found and self.latest and found[1].quarter_end <= self.latest.end + ROUNDING:
            return None
        return found


def accounts_of(figures: Figures) -> Accounts:
    filed, gaps = _checked(figures)
    return Accounts(figures, filed, _released(figures, filed), tuple(gaps))


def filed_report(figures: Figures) -> Report | None:
    """Returns the latest report, unchecked against other sources."""
    return _report_of(figures, [], figures.filed)


def filed_at(report: Report) -> datetime:
    return datetime.combine(report.latest.day, FILING_DAY_ENDS, NEW_YORK)


def _report_of(figures: Figures, adjusted: Sequence[Figure], as_stated: Iterable[Figure]) -> Report | None:
    splits = figures.share_splits
    filed = FiledFigures([*adjusted, *(in_present_shares(figure, splits) for figure in as_stated)])
    if not (latest := filed.latest(*HEADLINE)):
        return None
    split_on = max((day for day in splits if day > latest.day), default=None)
    return Report(figures.company.ticker, filed, latest, split_on)


def _checked(figures: Figures) -> tuple[Report | None, list[str]]:
    if not (report := filed_report(figures)):
        return None, []
    gaps: list[str] = []
    far_off: list[str] = []
    if release := next((each for each in figures.releases if each.figures and each.covers(report.end)), None):
        gaps, far_off = cross_checks.against_release(report, release)
    elif cross_checks.is_revenue_far_off(
        report, consensus_for(figures.company, report.end, filed_at(report))
    ):
        far_off = ["revenue"]
    if far_off:
        contradicted = [(measure, report.end) for measure in far_off]
        report = replace(report, filed=FiledFigures(report.filed.figures, contradicted))
    return report, report.withheld() + gaps


def _released(figures: Figures, last: Report | None) -> Report | None:
    releases = [each for each in figures.releases if each.figures][:4]
    newer = [each for each in releases if last is None or each.end > last.end + SAME_END]
    if not newer or figures.today - newer[0].end > OLDEST_PERIOD:
        return None
    filed = last.filed if last else FiledFigures([])
    stated = [
        *released_figures(newer[::-1], filed, last.end if last else None),
        *cash_flows_to_date(newer[0], filed),
    ]
    report = _report_of(figures, filed.figures, stated)
    return replace(report, release=newer[0]) if report and report.latest.day == newer[0].day else None

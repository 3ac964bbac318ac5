"""A landlord's funds from operations (FFO) for a year, which only its releases give."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from research.financials.accounts import OLDEST_PERIOD
from research.financials.as_of import Figures
from research.financials.figure import Basis, Figure
from research.financials.filed.shares import ratio_since
from research.financials.releases import Release
from research.text import wording
from research.text.periods import QUARTER_DAYS, YEAR

_MEASURE = "ffo_per_share"


@dataclass(frozen=True)
class YearsFfo:
    per_share: Decimal
    """In today's shares."""
    release: Release
    is_annualised: bool = False
    """It is four times one quarter's, for want of the other three."""

    def is_current(self, today: date) -> bool:
        return today - self.release.end <= OLDEST_PERIOD

    def words(self, currency: str) -> str:
        amount = f"FFO of {wording.price(round(self.per_share, 2), currency)} a share"
        if self.is_annualised:
            return f"{amount} (four times that of the {self.release.when})"
        return f"{amount} for the 12 months to the {self.release.when}"


def years_ffo(figures: Figures) -> list[YearsFfo]:
    """Returns a year's FFO as each release left it, the latest first, if it is in the share's currency."""
    releases = [each for each in figures.releases if _stated(each.figures, figures)]
    return [_year_to(releases[index:], figures) for index in range(len(releases))]


def _year_to(releases: Sequence[Release], figures: Figures) -> YearsFfo:
    def in_todays_shares(stated: Sequence[Figure], release: Release) -> Decimal:
        figure = _stated(stated, figures)
        assert figure
        return figure.value / ratio_since(release.day, figures.share_splits)

    latest, four = releases[0], releases[:4]
    whole_year = [each for each in latest.to_date if each.period.months == YEAR]
    if _stated(whole_year, figures):
        return YearsFfo(in_todays_shares(whole_year, latest), latest)
    if len(four) == 4 and all((new.end - old.end).days in QUARTER_DAYS for new, old in pairwise(four)):
        return YearsFfo(sum((in_todays_shares(each.figures, each) for each in four), Decimal(0)), latest)
    return YearsFfo(4 * in_todays_shares(latest.figures, latest), latest, is_annualised=True)


def _stated(stated: Sequence[Figure], figures: Figures) -> Figure | None:
    """Returns FFO as the trade defines it. A company's "core" or adjusted one is its own measure."""
    key, currency = (_MEASURE, Basis.GAAP, ""), figures.company.currency
    return next((each for each in stated if each.key == key and each.currency == currency), None)

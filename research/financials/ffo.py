"""A landlord's funds from operations (FFO) for a year, which only its releases give."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from research.financials.accounts import OLDEST_PERIOD
from research.financials.as_of import Figures
from research.financials.figure import Basis, Figure, Key
from research.financials.filed.shares import ratio_since
from research.financials.releases import Release
from research.text import wording
from research.text.periods import QUARTER_DAYS, YEAR

NAMES = {
    ("ffo_per_share", Basis.GAAP, ""): "FFO",
    ("ffo_per_share", Basis.ADJUSTED, ""): "its own core FFO",
    ("affo_per_share", Basis.GAAP, ""): "adjusted FFO (AFFO)",
}
"""The trade's definition comes first. Some companies give only their own."""


@dataclass(frozen=True)
class YearsFfo:
    per_share: Decimal
    """In today's shares."""
    name: str
    release: Release
    is_annualised: bool = False
    """It is four times one quarter's, for want of the other three."""

    def is_current(self, today: date) -> bool:
        return today - self.release.end <= OLDEST_PERIOD

    def words(self, currency: str) -> str:
        amount = f"{self.name} of {wording.price(round(self.per_share, 2), currency)} a share"
        if self.is_annualised:
            return f"{amount} (four times that of the {self.release.when})"
        return f"{amount} for the 12 months to the {self.release.when}"


def reports_ffo(figures: Figures) -> bool:
    """Whether it states or guides to any kind of FFO, which makes it a landlord however it tags its rent."""
    stated = (*(figure for release in figures.published for figure in release.figures), *figures.guidance)
    return any(figure.measure in ("ffo", "ffo_per_share", "affo_per_share") for figure in stated)


def years_ffo(figures: Figures) -> list[YearsFfo]:
    """Returns a year's FFO as each release left it, the latest first, all on the latest one's definition."""
    currency = figures.company.currency
    known = (key for each in figures.releases for key in NAMES if _stated(each.figures, key, currency))
    if not (key := next(known, None)):
        return []
    releases = [each for each in figures.releases if _stated(each.figures, key, currency)]
    return [_year_to(releases[index:], key, figures) for index in range(len(releases))]


def _year_to(releases: Sequence[Release], key: Key, figures: Figures) -> YearsFfo:
    def in_todays_shares(stated: Sequence[Figure], release: Release) -> Decimal:
        figure = _stated(stated, key, figures.company.currency)
        assert figure
        return figure.value / ratio_since(release.day, figures.share_splits)

    latest, four = releases[0], releases[:4]
    whole_year = [each for each in latest.to_date if each.period.months == YEAR]
    if _stated(whole_year, key, figures.company.currency):
        return YearsFfo(in_todays_shares(whole_year, latest), NAMES[key], latest)
    if len(four) == 4 and all((new.end - old.end).days in QUARTER_DAYS for new, old in pairwise(four)):
        total = sum((in_todays_shares(each.figures, each) for each in four), Decimal(0))
        return YearsFfo(total, NAMES[key], latest)
    return YearsFfo(4 * in_todays_shares(latest.figures, latest), NAMES[key], latest, is_annualised=True)


def _stated(stated: Sequence[Figure], key: Key, currency: str) -> Figure | None:
    return next((each for each in stated if each.key == key and each.currency == currency), None)

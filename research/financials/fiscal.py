"""Places a named period in time, from the quarter last reported. In doubt, it gives none."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

from research.text.periods import A_QUARTER, NEXT_QUARTER, NEXT_YEAR, QUARTER, THIS_QUARTER, YEAR, Period

USUAL_DELAY = timedelta(days=33)
"""From the end of a quarter to its results."""
LATEST_RESULTS = timedelta(days=75)
"""How long after a quarter's end its results may come."""


def period_guided(named: Period, reported: Period, with_results: bool) -> Period | None:
    """Places a period of guidance, given the last quarter that the company had reported."""
    if named in (NEXT_QUARTER, THIS_QUARTER):
        # Between reports, "next quarter" may be the one under way or the one after.
        return _after(reported, 1) if with_results else None
    if named.month:
        ahead = (_after(reported, quarters) for quarters in (1, 2, 3))
        return next((period for period in ahead if _ends_in(period, named.month)), None)
    if not reported.quarter:
        return None
    if named.quarter:
        quarters = (named.quarter - reported.quarter) % 4
        period = _after(reported, quarters)
        if not quarters or named.year not in (None, period.year or period.last_day.year):
            return None
        # Where the end is only a guess, the company's name for the quarter says more than a month would.
        return period if reported.exact else replace(period, year=period.year or named.year)
    if named == NEXT_YEAR:
        return _as_year(_after(reported, 8 - reported.quarter))
    return _year_guided(named, _after(reported, 4 - reported.quarter % 4)) if named.is_year else None


def period_reported(named: Period, reported: Period) -> Period | None:
    """Places the period of a result, in a document about the quarter `reported`."""
    if named.is_next or named.year not in (None, reported.year or reported.last_day.year):
        return None
    if named.is_year:
        return _as_year(reported) if reported.quarter == 4 else None
    if named.month:
        return reported if _ends_in(reported, named.month) else None
    return reported if named.is_quarter and named.quarter in (None, reported.quarter) else None


def completed(own: Period, others: Iterable[Period]) -> Period:
    """Fills in the period's missing quarter, year or end date from matching periods.

    A call seldom says when its quarter ended, and a release may omit the year.
    """
    for other in others:
        if own.matches(other):
            own = replace(own, quarter=own.quarter or other.quarter, year=own.year or other.year)
            if other.exact and not own.exact:
                own = replace(own, end=other.end, exact=True)
    return own


def _year_guided(named: Period, last_quarter: Period) -> Period | None:
    """`last_quarter` ends the fiscal year that is under way."""
    if not named.year:
        return _as_year(last_quarter)
    if not last_quarter.year:
        # A retailer names a year that ends in January after the one in which it began.
        end = last_quarter.last_day
        is_its_name = named.year in (end.year, (end - A_QUARTER).year)
        return replace(_as_year(last_quarter), year=named.year) if is_its_name else None
    years = named.year - last_quarter.year
    return _as_year(_after(last_quarter, 4 * years)) if years >= 0 else None


def _after(period: Period, quarters: int) -> Period:
    end = period.last_day + quarters * A_QUARTER
    if end.day <= 7:  # Thirteen weeks after December 31 is April 1, but the quarter runs to March.
        end -= timedelta(days=end.day)
    if not period.quarter:
        return Period(QUARTER, end=end)
    years, index = divmod(period.quarter - 1 + quarters, 4)
    return Period(QUARTER, index + 1, period.year and period.year + years, end=end)


def _as_year(last_quarter: Period) -> Period:
    return replace(last_quarter, months=YEAR, quarter=None)


def _ends_in(period: Period, month: int) -> bool:
    return any(period.ends_near(date(period.last_day.year + offset, month, 28)) for offset in (-1, 0, 1))

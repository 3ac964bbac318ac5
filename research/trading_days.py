"""The New York Stock Exchange's calendar."""

from datetime import date, datetime, timedelta
from functools import cache

from audit.base.days import day_start, new_york_day

FRESH_TRADING_DAYS = 3
_DAY = timedelta(days=1)


def is_trading_day(day: date) -> bool:
    return day in _hours(day.year)


def opening_time(day: date) -> datetime:
    return _hours(day.year)[day][0]


def closing_time(day: date) -> datetime:
    return _hours(day.year)[day][1]


def shift(day: date, trading_days: int) -> date:
    """The trading day that many after `day`, or before it if negative."""
    step = _DAY if trading_days > 0 else -_DAY
    for _ in range(abs(trading_days)):
        day += step
        while not is_trading_day(day):
            day += step
    return day


def last_closed_day(at: datetime) -> date:
    day = new_york_day(at)
    return day if is_trading_day(day) and closing_time(day) <= at else shift(day, -1)


def fresh_since(at: datetime) -> datetime:
    """The start of the last three finished trading days: what was published since then is fresh."""
    return day_start(shift(last_closed_day(at), 1 - FRESH_TRADING_DAYS))


def _hours(year: int) -> dict[date, tuple[datetime, datetime]]:
    return _decade(year - year % 10)


@cache
def _decade(first_year: int) -> dict[date, tuple[datetime, datetime]]:
    import exchange_calendars

    # Named bounds, since by default the calendar ends a year from today.
    schedule = exchange_calendars.get_calendar(
        "XNYS", start=f"{first_year}-01-01", end=f"{first_year + 9}-12-31"
    ).schedule
    return {
        session.date(): (opens.to_pydatetime(), closes.to_pydatetime())
        for session, opens, closes in zip(schedule.index, schedule["open"], schedule["close"], strict=True)
    }

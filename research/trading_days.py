"""The New York Stock Exchange's calendar.

exchange-calendars is the authority, but it loads pandas. Its answers for the usual years are therefore cached
in `trading_days.json`, which `python -m research.trading_days` writes again.
"""

import json
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from pathlib import Path

from audit.base.days import NEW_YORK, day_start, new_york_day

FRESH_TRADING_DAYS = 3
CACHED_DECADES = range(2000, 2050, 10)
REGULAR_HOURS = "09:30-16:00"
CLOSED = "closed"
_CACHE = Path(__file__).with_suffix(".json")
_DAY = timedelta(days=1)


def is_trading_day(day: date) -> bool:
    return _hours(day) != CLOSED


def opening_time(day: date) -> datetime:
    return _session(day)[0]


def closing_time(day: date) -> datetime:
    return _session(day)[1]


def previous_session(day: date) -> date:
    return shift(day, -1)


def last_close(now: datetime) -> datetime:
    """When the market last closed, on New York's clock."""
    return closing_time(last_closed_day(now)).astimezone(NEW_YORK)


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


def age_since_the_close(now: datetime) -> timedelta:
    return now - last_close(now)


def fresh_since(at: datetime) -> datetime:
    """The start of the last three finished trading days: what was published since then is fresh."""
    return day_start(shift(last_closed_day(at), 1 - FRESH_TRADING_DAYS))


def irregular_days(decade: int) -> dict[str, str]:
    """Asks exchange-calendars for a decade's weekdays that lack the regular hours."""
    import exchange_calendars

    # Named bounds, since by default the calendar ends a year from today.
    first, last = date(decade, 1, 1), date(decade + 9, 12, 31)
    schedule = exchange_calendars.get_calendar("XNYS", start=str(first), end=str(last)).schedule
    sessions = {
        session.date(): f"{opens.astimezone(NEW_YORK):%H:%M}-{closes.astimezone(NEW_YORK):%H:%M}"
        for session, opens, closes in zip(schedule.index, schedule["open"], schedule["close"], strict=True)
    }
    days = (first + _DAY * offset for offset in range((last - first).days + 1))
    weekdays = {str(day): sessions.get(day, CLOSED) for day in days if day.weekday() < 5}
    return {day: hours for day, hours in weekdays.items() if hours != REGULAR_HOURS}


def _session(day: date) -> list[datetime]:
    if not is_trading_day(day):
        raise KeyError(day)
    clocks = map(time.fromisoformat, _hours(day).split("-"))
    return [datetime.combine(day, clock, NEW_YORK).astimezone(UTC) for clock in clocks]


def _hours(day: date) -> str:
    return _decade(day.year // 10 * 10).get(str(day), REGULAR_HOURS) if day.weekday() < 5 else CLOSED


@cache
def _decade(decade: int) -> dict[str, str]:
    return (
        json.loads(_CACHE.read_bytes())[str(decade)] if decade in CACHED_DECADES else irregular_days(decade)
    )


if __name__ == "__main__":
    _CACHE.write_text(json.dumps({year: irregular_days(year) for year in CACHED_DECADES}, indent=1) + "\n")

"""The exchange's regular sessions, by rule.

The full calendar loads pandas, which the web process is spared. A closure that no rule foresees errs on the
safe side: a holding shows as not checked.
"""

from datetime import date, datetime, time, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import MO, TH, relativedelta

from audit.base.days import NEW_YORK, new_york_day

_DAY = timedelta(days=1)


def previous_session(day: date) -> date:
    day -= _DAY
    while not _is_session(day):
        day -= _DAY
    return day


def last_close(now: datetime) -> datetime:
    today = new_york_day(now)
    return _close(today if _is_session(today) and _close(today) <= now else previous_session(today))


def _is_session(day: date) -> bool:
    return day.weekday() < 5 and day not in _holidays(day.year)


def _close(day: date) -> datetime:
    early = (day.month, day.day) in {(7, 3), (12, 24)} or day == _thanksgiving(day.year) + _DAY
    return datetime.combine(day, time(13 if early else 16), NEW_YORK)


def _holidays(year: int) -> set[date]:
    fixed = [date(year, month, day) for month, day in ((1, 1), (6, 19), (7, 4), (12, 25))]
    observed = {day + _DAY * {5: -1, 6: 1}.get(day.weekday(), 0) for day in fixed}
    earliest = ((1, 15), (2, 15), (5, 25), (9, 1))
    mondays = {date(year, month, day) + relativedelta(weekday=MO) for month, day in earliest}
    return {*observed, *mondays, easter(year) - 2 * _DAY, _thanksgiving(year)}


def _thanksgiving(year: int) -> date:
    return date(year, 11, 22) + relativedelta(weekday=TH)

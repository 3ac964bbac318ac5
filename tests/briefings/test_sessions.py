from datetime import date, datetime, time, timedelta

from audit.base.days import NEW_YORK
from briefings.sessions import last_close, previous_session
from research.trading_days import closing_time, last_closed_day, shift


def test_the_rules_agree_with_the_exchange_calendar():
    first = date(2026, 1, 1)
    for day in (first + timedelta(days) for days in range((date(2039, 12, 1) - first).days)):
        assert previous_session(day) == shift(day, -1)
        for hour in (13, 16):
            at = datetime.combine(day, time(hour), NEW_YORK)
            assert last_close(at) == closing_time(last_closed_day(at))

from datetime import date

import pytest

from finagent.management.base import moment
from research import trading_days
from research.trading_days import fresh_since, is_trading_day, last_closed_day, shift


@pytest.mark.parametrize(
    ("at", "day"),
    [
        ("2025-09-02T08:00", date(2025, 8, 29)),  # after Labor Day
        ("2025-09-02T15:59", date(2025, 8, 29)),
        ("2025-09-02T16:00", date(2025, 9, 2)),
        ("2026-12-24T13:00", date(2026, 12, 24)),  # an early close
        ("2025-09-03T01:00+00:00", date(2025, 9, 2)),
    ],
)
def test_last_closed_day(at, day):
    assert last_closed_day(moment(at)) == day


def test_freshness_counts_trading_days():
    assert fresh_since(moment("2025-09-02T08:00")) == moment("2025-08-27T00:00")


def test_the_calendar_reaches_across_decades():
    assert shift(date(2029, 12, 31), 1) == date(2030, 1, 2)
    assert not is_trading_day(date(2035, 12, 25))


@pytest.mark.parametrize("decade", trading_days.CACHED_DECADES)
def test_the_cached_calendar_is_the_librarys(decade):
    assert trading_days._decade(decade) == trading_days.irregular_days(decade)


def test_an_early_close_and_a_closure_that_no_rule_foresees():
    assert trading_days.last_close(moment("2026-12-25T09:00")) == moment("2026-12-24T13:00")
    assert trading_days.previous_session(date(2025, 1, 10)) == date(2025, 1, 8)

"""Made-up weeks for a held company, played one tick at a time."""

from datetime import date

from django.utils import timezone

from finagent.jobs.tick import run_whole_tick
from finagent.management.base import moment
from research.models import Company
from research.trading_days import last_closed_day
from tests.support.holdings import hold, publish, store_closes
from tests.support.yahoo import trading_days

START = "2026-03-02T07:00"
"""A Monday, in the morning window."""


def hold_through(until, ticker="ACME", moves=None):
    """A holding with flat closes stored up to `until`, but for `moves`: percentages by day."""
    company, end = (
        hold(ticker, f"{ticker.title()} Works Inc.", closes=[200.0] * 130),
        moment(f"{until}T17:00"),
    )
    moves = {date.fromisoformat(str(day)): pct for day, pct in (moves or {}).items()}
    closes = [200.0]
    for day in trading_days(last_closed_day(end), 199):
        closes.append(round(closes[-1] * (1 + moves.get(day, 0) / 100), 2))
    store_closes(company, closes, end)
    store_closes(Company.objects.get(ticker="SPY"), [500.0] * 200, end)
    return company


def file_8k(company, at, *items, text="The company filed a report."):
    at = moment(at) if isinstance(at, str) else at
    return publish(company, f"{text}\n{company.ticker}, {at}", at, "filing", form="8-K", items=items)


def tick(clock, when):
    clock(when)
    return run_whole_tick(timezone.now())

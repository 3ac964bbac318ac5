"""Stores what is coming for the fictional portfolio, and shows the calendar and the weekly review."""

from datetime import date, datetime
from decimal import Decimal

from rich.console import Group
from rich.rule import Rule

from audit.base.days import new_york_day
from briefings.calendar.entries import calendar
from briefings.calendar.note import AHEAD
from briefings.calendar.preview import previews
from briefings.calendar.terminal import show_calendar
from briefings.weekly.review import weekly_review
from research.market import snapshots
from research.market.types import Estimates, Quote, Ratios
from research.models import Company
from research.trading_days import closing_time, last_closed_day, shift

REVENUE, EPS = Decimal(160_500_000), Decimal("0.51")


def store_coming_results(company: Company, price: Decimal, quarter_end: date, now: datetime) -> None:
    """Stores what a data service would: results on the next trading day, a consensus and a dividend."""
    today, closed = new_york_day(now), closing_time(last_closed_day(now))
    quote = Quote(
        closed,
        company.name,
        "USD",
        False,
        price,
        next_earnings=shift(today, 1),
        next_earnings_is_estimate=False,
    )
    snapshots.save(company, quote, closed)
    snapshots.save(company, Estimates(quarter_end, "USD", REVENUE, EPS), closed)
    snapshots.save(company, Ratios(None, "USD", ex_dividend=shift(today, 12)), closed)


def show_coming(now: datetime) -> Group:
    entries, review = calendar(now), weekly_review(now)
    return Group(
        "",
        Rule("finagent calendar"),
        show_calendar(entries, previews(entries, now, new_york_day(now) + AHEAD)),
        "",
        Rule("finagent weekly"),
        f"{review.title}\n{review.body}",
    )

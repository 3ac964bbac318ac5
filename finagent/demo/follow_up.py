"""Shows what comes after a briefing: a question, the thesis, the other holdings and the calendar."""

from datetime import date, datetime
from decimal import Decimal
from io import StringIO

from django.core.management import call_command
from rich.console import Group
from rich.rule import Rule
from rich.text import Text

from audit.base.days import new_york_day
from briefings.calendar.entries import calendar
from briefings.calendar.preview import previews
from briefings.calendar.wording import AHEAD, show_calendar
from briefings.weekly_review import weekly_review
from debate.inputs.read_across import read_across
from research.market import snapshots
from research.market.types import Estimates, Quote, Ratios
from research.models import Company
from research.trading_days import closing_time, last_closed_day, shift

QUESTION = "Why did the gross margin fall?"
REVENUE, EPS = Decimal(160_500_000), Decimal("0.51")


def ask_a_question(company: Company) -> str:
    return _output("ask", company.ticker, QUESTION)


def show_follow_up(company: Company, now: datetime) -> Group:
    others = (f"{fact.company}: {fact.text}" for fact in read_across(company, now).facts)
    return Group(
        Rule(f'finagent ask {company.ticker} "{QUESTION}"'),
        Text(ask_a_question(company)),
        Rule(f"finagent thesis show {company.ticker}"),
        Text(_output("thesis", "show", company.ticker)),
        Rule(f"finagent valuation {company.ticker}"),
        Text(_output("valuation", company.ticker)),
        Rule("finagent income"),
        Text(_output("income")),
        Rule(f"In {company.ticker}'s evidence, from your other holdings"),
        Text("\n".join(others)),
    )


def _output(*arguments: str) -> str:
    printed = StringIO()
    call_command(*arguments, stdout=printed)
    return printed.getvalue()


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

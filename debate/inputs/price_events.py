"""Feeds the price rules from stored prices, over any range of days. Fetches nothing."""

from dataclasses import replace
from datetime import date, datetime

from debate.decisions.events import MaterialEvent, Sensitivity
from debate.decisions.price_rules import holding_events, portfolio_falls
from research.market.moves.news import news_of
from research.market.moves.stored import RUN_UP, backdrop, price_record
from research.models import Company
from research.portfolio.moves import stored_portfolio


def price_events(
    company: Company, since: date, as_of: datetime, sensitivity: Sensitivity
) -> tuple[MaterialEvent, ...]:
    """Returns a holding's events in the sessions from `since` on, each move with that day's news."""
    record = price_record(company, since, as_of, backdrop(since, as_of))
    return tuple(with_news(event, company, as_of) for event in holding_events(record, since, sensitivity))


def portfolio_events(since: date, as_of: datetime, sensitivity: Sensitivity) -> tuple[MaterialEvent, ...]:
    return portfolio_falls(stored_portfolio(since - RUN_UP, as_of), since, sensitivity)


def with_news(event: MaterialEvent, company: Company, as_of: datetime) -> MaterialEvent:
    if not (news := news_of(event.fact, company, as_of)):
        return event
    return replace(event, fact=news.added_to(event.fact), headline=f"{event.headline}; {news.short}")

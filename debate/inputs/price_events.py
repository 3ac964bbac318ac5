"""Feeds the price rules from stored prices, over any range of days. Fetches nothing."""

from dataclasses import replace
from datetime import date, datetime

from debate.decisions.price_rules import PriceEvent, holding_events, portfolio_falls
from research.market.moves.news import with_news
from research.market.moves.stored import RUN_UP, Backdrop, backdrop, price_record
from research.models import Company
from research.portfolio.moves import stored_portfolio


def price_events(
    company: Company, since: date, as_of: datetime, sensitivity: str, against: Backdrop | None = None
) -> tuple[PriceEvent, ...]:
    """Returns a holding's events in the sessions from `since` on, each move with that day's news."""
    record = price_record(company, since, as_of, against or backdrop(since, as_of))
    events = holding_events(record, since, sensitivity)
    return tuple(replace(event, fact=with_news(event.fact, company, as_of)) for event in events)


def portfolio_events(since: date, as_of: datetime, sensitivity: str) -> tuple[PriceEvent, ...]:
    return portfolio_falls(stored_portfolio(since - RUN_UP, as_of), since, sensitivity)

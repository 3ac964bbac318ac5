"""Finds a price's events, and how it took each piece of news, from stored prices. Fetches nothing."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime

from debate.decisions.dividend_rules import dividend_events
from debate.decisions.events import MaterialEvent, Sensitivity
from debate.decisions.offer_prices import against_offer
from debate.decisions.price_rules import holding_events, portfolio_falls
from debate.inputs.under_offer import under_offer
from debate.look import Look
from research.financials.as_of import OLDEST_SNAPSHOT
from research.findings import Fact, Findings
from research.market import snapshots
from research.market.moves.facts import move_fact
from research.market.moves.news import news_of
from research.market.moves.stored import RUN_UP, backdrop, price_record
from research.market.types import Ratios
from research.models import Company
from research.portfolio.moves import stored_portfolio


def price_events(
    company: Company, since: date, as_of: datetime, sensitivity: Sensitivity
) -> tuple[MaterialEvent, ...]:
    """Returns a holding's events in the sessions from `since` on, each move with that day's news.

    Its dividend's are among them, since the same bars hold the payments.
    """
    record = price_record(company, since, as_of, backdrop(since, as_of))
    events = holding_events(record, since, sensitivity)
    if (state := under_offer(company, as_of)) and (price := state.firm_price):
        events = against_offer(events, record, price, state.first_session, since, sensitivity)
    moves = (with_news(event, company, as_of) for event in events)

    def declared() -> date | None:
        found = snapshots.latest(company, Ratios, as_of, OLDEST_SNAPSHOT)
        return found[1].ex_dividend if found else None

    return *moves, *dividend_events(record.stock, since, sensitivity, declared)


def portfolio_events(since: date, as_of: datetime, sensitivity: Sensitivity) -> tuple[MaterialEvent, ...]:
    return portfolio_falls(stored_portfolio(since - RUN_UP, as_of), since, sensitivity)


def with_news(event: MaterialEvent, company: Company, as_of: datetime) -> MaterialEvent:
    if not (news := news_of(event.fact, company, as_of)):
        return event
    return replace(event, fact=news.added_to(event.fact), news=news.short)


def reaction_findings(look: Look) -> Findings:
    """Returns the move in the first session after each document's news, where the look lacks it.

    A look states only the latest move and those that stand out, and the reaction may be neither.
    """
    stated = {fact.date for fact in look.findings.facts if fact.topic == "price.move" and fact.date}
    sessions = {event.session for event in look.situation.events if event.fact.document_id}
    missing = {day for day in sessions - stated if stated and day < max(stated)}
    return Findings(reactions(look.company, missing, look.as_of) if missing else ())


def reactions(company: Company, sessions: Collection[date], as_of: datetime) -> tuple[Fact, ...]:
    """Returns the move in each of these sessions whose close is stored."""
    record = price_record(company, min(sessions), as_of, backdrop(min(sessions), as_of))
    return tuple(move_fact(record.stock, move) for move in record.moves if move.day in sessions)

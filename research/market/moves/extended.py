"""Prices after the close and before the open, from Yahoo's quotes."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from audit.base.days import NEW_YORK, day_start
from research.errors import SourceError
from research.findings import Findings
from research.market import snapshots
from research.market.moves.record import NOTABLE_PCT, ExtendedMove
from research.market.quotes import ASK_AGAIN, refresh_quote
from research.market.types import Quote
from research.models import Company
from research.tickers import BENCHMARK
from research.trading_days import closing_time, last_closed_day, opening_time, shift

PRE_MARKET_OPENS = time(4)
AFTER_HOURS = timedelta(hours=4)
SAME_MOMENT = timedelta(hours=1)


def extended_findings(company: Company, as_of: datetime) -> Findings:
    """Returns the latest extended-hours price since the last close."""
    session = shift(last_closed_day(as_of), 1)
    failure = _refresh_quote(company, as_of)
    moves = extended_moves(company, session, as_of)
    if moves and abs(moves[-1].pct) >= NOTABLE_PCT and (spy := _spy(company)):
        _refresh_quote(spy, as_of)
        moves = extended_moves(company, session, as_of)
    gaps = (f"Extended-hours price: {failure}",) if failure else ()
    return Findings(tuple(move.fact for move in moves[-1:]), gaps)


def extended_moves(company: Company, since: date, as_of: datetime) -> list[ExtendedMove]:
    """Returns the stored moves that belong to the sessions from `since` on, oldest first."""
    quotes = _quotes(company, since, as_of)
    market = _quotes(spy, since, as_of) if quotes and (spy := _spy(company)) else []

    def beside_spy(move: ExtendedMove) -> ExtendedMove:
        near = min(market, key=lambda other: abs(other.at - move.at), default=None)
        if near is None or abs(near.at - move.at) > SAME_MOMENT:
            return move
        return replace(move, spy_pct=near.pct)

    return [beside_spy(move) for move in quotes]


def _quotes(company: Company, since: date, as_of: datetime) -> list[ExtendedMove]:
    first = closing_time(last_closed_day(day_start(since)))
    return [
        ExtendedMove(company.ticker, quote.currency, quote.as_of, quote.price, quote.extended_price)
        for _, quote in snapshots.recent(company, Quote, as_of, as_of - first)
        if quote.extended_price
    ][::-1]


def _spy(company: Company) -> Company | None:
    return Company.objects.filter(ticker=BENCHMARK).exclude(pk=company.pk).first()


def _refresh_quote(company: Company, as_of: datetime) -> SourceError | None:
    """Asks outside regular hours only, and once while nothing trades."""
    now = timezone.now()
    at = min(as_of, now)
    closed = last_closed_day(at)
    session = shift(closed, 1)
    if company.currency != "USD" or at >= opening_time(session):
        return None
    max_age = ASK_AGAIN
    if now < datetime.combine(session, PRE_MARKET_OPENS, NEW_YORK):
        max_age = max(max_age, now - closing_time(closed) - AFTER_HOURS)
    failure = refresh_quote(company, max_age)
    # Yahoo keeps no past quotes, so a look at the past is no worse off when it fails.
    return failure if as_of >= now - ASK_AGAIN else None

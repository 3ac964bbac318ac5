"""Loads the holdings' stored prices as one portfolio, and fetches what explains its large moves."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from audit.base.days import day_start
from research.market import snapshots
from research.market.history import History
from research.market.moves.extended import extended_moves
from research.market.moves.market_day import LARGE_PCT, MarketDays
from research.market.moves.measure import SECTOR_FUNDS
from research.market.moves.portfolio import Portfolio, PortfolioMove
from research.market.news import refresh_market_headlines
from research.market.prices import reference_fund, refresh_sector_funds, stored_histories
from research.market.types import MarketHeadline
from research.models import Company, Holding
from research.portfolio.exposure.look_through import UNKNOWN
from research.portfolio.exposure.makeups import exposure_of
from research.portfolio.positions import possible_splits, valuations
from research.tickers import BENCHMARK
from research.trading_days import last_closed_day, previous_session, shift

FUND_OF_SECTOR = {
    "Basic Materials": "XLB",
    "Communication Services": "XLC",
    "Energy": "XLE",
    "Financial Services": "XLF",
    "Industrials": "XLI",
    "Technology": "XLK",
    "Consumer Defensive": "XLP",
    "Real Estate": "XLRE",
    "Utilities": "XLU",
    "Healthcare": "XLV",
    "Consumer Cyclical": "XLY",
}
"""By Yahoo's name for it."""
MOST_UNKNOWN_PCT = 25
"""With more of the portfolio in no known sector, the sectors' weights would mislead."""


def stored_portfolio(since: date, as_of: datetime, *, extended_hours: bool = True) -> Portfolio:
    return _with_market_days(_priced(since, as_of, extended_hours), since, as_of)


def _priced(since: date, as_of: datetime, extended_hours: bool) -> Portfolio:
    closed = last_closed_day(as_of)
    holdings = list(Holding.objects.select_related("company"))
    quantities = {each.company.ticker: float(each.quantity) if each.quantity else None for each in holdings}
    found = stored_histories([*quantities, BENCHMARK], since, closed)
    histories = {ticker: history for ticker, history in found.items() if ticker in quantities}
    session, quoted = shift(closed, 1), holdings if extended_hours else []
    extended = [move for each in quoted for move in extended_moves(each.company, session, as_of)[-1:]]
    market = found.get(BENCHMARK, History(BENCHMARK, "USD", ()))
    return Portfolio(histories, quantities, market, extended, possible_splits(closed))


def latest_move(as_of: datetime) -> PortfolioMove | None:
    """Returns the portfolio's move in the last finished session, or None if no holding has both closes."""
    closed = last_closed_day(as_of)
    since, span = closed - timedelta(days=10), (previous_session(closed), closed, f"on {closed}")
    portfolio = _priced(since, as_of, extended_hours=False)
    move = portfolio.move(*span)
    return _with_market_days(portfolio, since, as_of).move(*span) if _is_large(move) else move


def refresh_market_days(as_of: datetime) -> None:
    """For an owner of funds, fetches the sectors' prices, and the headlines of a day with a large move.

    The move is told without them, so a failure is no gap.
    """
    if _holds_a_fund():
        refresh_sector_funds(as_of)
        if _is_large(latest_move(as_of)):
            refresh_market_headlines(reference_fund(BENCHMARK))


def _is_large(move: PortfolioMove | None) -> bool:
    return move is not None and abs(move.pct) >= LARGE_PCT


def _holds_a_fund() -> bool:
    return Holding.objects.filter(company__is_fund=True).exists()


def _with_market_days(portfolio: Portfolio, since: date, as_of: datetime) -> Portfolio:
    if not _holds_a_fund():
        return portfolio
    closed = last_closed_day(as_of)
    shares = {share.name: share.pct for share in exposure_of(valuations(as_of), closed).sectors}
    weights = {fund: shares[name] for name, fund in FUND_OF_SECTOR.items() if shares.get(name)}
    if abs(shares.get(UNKNOWN, 0)) > MOST_UNKNOWN_PCT:
        weights = {}
    headlines = []
    if benchmark := Company.objects.filter(ticker=BENCHMARK).first():
        headlines = list(snapshots.timed(benchmark, MarketHeadline, as_of, as_of - day_start(since)))
    days = MarketDays(stored_histories(SECTOR_FUNDS, since, closed), weights, headlines[::-1])
    return replace(portfolio, market_days=days)

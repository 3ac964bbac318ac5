"""Loads a security's measured moves from stored prices. Fetches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from audit.base.memo import remembered
from research.market.history import History
from research.market.moves.extended import extended_moves
from research.market.moves.measure import SECTOR_FUNDS, measure_moves
from research.market.moves.record import PriceRecord
from research.market.prices import HISTORY, bars_as_traded, stored_histories
from research.models import Company
from research.tickers import BENCHMARK
from research.trading_days import last_closed_day

RUN_UP = timedelta(days=270)
"""A slide is measured from the last time that the owner was told, so the rules start this much earlier."""
FIT_HISTORY = timedelta(days=190)


@dataclass(frozen=True)
class Backdrop:
    """SPY and the sector funds, loaded once for any number of holdings."""

    market: History
    sectors: Sequence[History]


def backdrop(since: date, as_of: datetime) -> Backdrop:
    return _backdrop(_first_day(since), last_closed_day(as_of))


@remembered
def _backdrop(first: date, last: date) -> Backdrop:
    found = stored_histories([BENCHMARK, *SECTOR_FUNDS], first, last)
    market = found.pop(BENCHMARK, History(BENCHMARK, "USD", ()))
    return Backdrop(market, tuple(found.values()))


def price_record(company: Company, since: date, as_of: datetime, against: Backdrop) -> PriceRecord:
    first, last = _first_day(since), last_closed_day(as_of)
    # As a rule this is the range that the look has loaded already.
    bars = [bar for bar in bars_as_traded(company, min(first, last - HISTORY), last) if bar.date >= first]
    stock = History(company.ticker, company.currency, bars, company.is_fund)
    market = History(BENCHMARK, "USD", ()) if company.ticker == BENCHMARK else against.market
    moves = measure_moves(stock, market, against.sectors, since - RUN_UP)
    return PriceRecord(stock, market, moves, extended_moves(company, since, as_of))


def _first_day(since: date) -> date:
    return since - RUN_UP - FIT_HISTORY

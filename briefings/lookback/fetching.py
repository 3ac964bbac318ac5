"""Fetches what a look back lacks: prices and the SEC's lists of filings, but no document."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from django.conf import settings

from briefings.lookback.past import SLACK, price_gap
from research.errors import SourceError
from research.market.history import History
from research.market.moves.measure import SECTOR_FUNDS
from research.market.moves.stored import FIT_HISTORY
from research.market.prices import reference_fund, refresh_history, stored_histories
from research.models import Company
from research.sec.edgar import OUTAGES
from research.sec.listed_filings import is_listed, refresh_listing
from research.tickers import BENCHMARK
from research.trading_days import last_closed_day


def fetch_missing(companies: Sequence[Company], first: date, last: date, now: datetime) -> list[str]:
    """Returns why anything could not be fetched. With all of it stored, or offline, nothing is asked."""
    if settings.FINAGENT_OFFLINE or not companies:
        return []
    last = min(last, last_closed_day(now))
    failures: list[SourceError | None] = []
    unpriced = _unpriced([*companies, reference_fund(BENCHMARK)], first, last)
    failures += [refresh_history(company, first - FIT_HISTORY) for company in unpriced]
    if unpriced and not any(failures):
        for fund in _unpriced([reference_fund(ticker) for ticker in SECTOR_FUNDS], first, last):
            if refresh_history(fund, first - FIT_HISTORY):
                break
    for company in companies:
        if not (company.is_fund or is_listed(company, first, last)):
            failures.append(refresh_listing(company, first - timedelta(days=100)))
            if isinstance(failures[-1], OUTAGES):
                break
    return list(dict.fromkeys(str(failure) for failure in failures if failure))


def _unpriced(companies: Sequence[Company], first: date, last: date) -> list[Company]:
    stored = stored_histories((company.ticker for company in companies), first - SLACK, last)
    return [
        company
        for company in companies
        if price_gap(stored.get(company.ticker, History(company.ticker, "", ())), first, last)
    ]

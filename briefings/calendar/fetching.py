"""Brings the calendar's sources up to date, for the command. The service does so as it checks holdings."""

from datetime import datetime

from research.documents.upcoming.store import read_dates
from research.market.fundamentals import refresh_estimates
from research.models import Company


def refresh_dates(now: datetime) -> list[str]:
    """Returns a line for each reason why dates may be missing or old."""
    unchecked: dict[str, list[str]] = {}
    for company in Company.objects.filter(holding__isnull=False, is_fund=False):
        read_dates(now, company)
        if failure := refresh_estimates(company):
            unchecked.setdefault(str(failure), []).append(company.ticker)
    return [f"Dates may be missing for {', '.join(tickers)}: {why}" for why, tickers in unchecked.items()]

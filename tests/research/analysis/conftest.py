from datetime import date
from decimal import Decimal

import pytest

from research.broker_accounts import hold_in_default_account
from research.financials.filed.store import store_company_facts
from research.market.prices import store_bars
from research.market.types import Bar
from research.models import Company
from tests.research.analysis.by_hand import company_facts, prices


@pytest.fixture
def real(samples):
    """Holds 100 shares of a company, with its real company facts and its closes as Yahoo's chart has them."""

    def real(ticker, until=date.max, closes=True):
        company = Company.objects.create(ticker=ticker)
        store_company_facts(company, company_facts(samples, ticker))
        if closes:
            bars = [
                Bar(day, Decimal(f"{close:.6f}"), dividend=Decimal(str(paid)), split=Decimal(str(split)))
                for day, close, paid, split in prices(samples, ticker)
                if day <= until
            ]
            store_bars(company, bars, "yahoo")
        hold_in_default_account(company, Decimal(100))
        return company

    return real

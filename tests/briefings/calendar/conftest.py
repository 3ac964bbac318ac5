from datetime import date
from decimal import Decimal

import pytest

from research.market import snapshots
from research.market.types import Quote
from tests.support.holdings import hold

RESULTS_DAY = date(2025, 10, 23)


def store_results_date(company, day, at, *, estimated=False):
    quote = Quote(at, "", "USD", False, Decimal(200), next_earnings=day, next_earnings_is_estimate=estimated)
    snapshots.save(company, quote, at)


@pytest.fixture
def now(clock):
    """Wednesday, the day before RESULTS_DAY."""
    return clock("2025-10-22T08:30")


@pytest.fixture
def acme(now):
    return hold()

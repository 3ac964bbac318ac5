from datetime import date
from decimal import Decimal

import pytest

from research.market.prices import store_bars
from research.market.types import Bar
from research.portfolio.holdings import offline_company


@pytest.fixture
def price():
    def store(ticker, closes, source="file"):
        bars = [Bar(date.fromisoformat(day), Decimal(str(close))) for day, close in closes.items()]
        store_bars(offline_company(ticker), bars, source)

    return store


@pytest.fixture
def saved(tmp_path):
    def save(text, name="saved.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save

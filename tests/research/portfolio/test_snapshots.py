from datetime import date, datetime
from decimal import Decimal

import pytest

from audit.base.days import NEW_YORK
from audit.models import Event
from research.market.prices import store_bars
from research.market.types import Bar
from research.models import PortfolioSnapshot
from research.portfolio.holdings import offline_company
from research.portfolio.snapshots import take_snapshot
from research.portfolio.trend import trend
from tests.research.portfolio.importing import import_holdings
from tests.support.loopback import Response


def at(day, hour=17):
    return datetime(2025, 8, day, hour, tzinfo=NEW_YORK)


def august(first, *closes):
    return {f"2025-08-{day}": close for day, close in enumerate(closes, first) if close}


def percents(name="portfolio_pct"):
    return [getattr(point, name) for point in trend()]


def test_there_is_one_snapshot_for_each_closed_day(price):
    assert take_snapshot(at(22)) is None
    import_holdings(b"AAPL 10")
    price("AAPL", august(22, 100))
    first = take_snapshot(at(22))
    import_holdings(b"AAPL 99")
    assert [take_snapshot(now) for now in (at(22, 18), at(23), at(25, 15))] == [first] * 3
    assert list(PortfolioSnapshot.objects.values_list("date", "value")) == [(date(2025, 8, 22), 1000)]
    assert Event.objects.filter(kind="portfolio.snapshot").count() == 1


def test_purchases_and_sales_are_not_gains(price):
    price("AAPL", august(25, 100, 110, 110, 55))
    price("MSFT", august(25, 50, 50, 50, 55))
    price("SPY", august(25, 500, 505, None, 510))
    for day, holdings in enumerate([b"AAPL 10", b"AAPL 10\nMSFT 900", b"AAPL 0\nMSFT 10", b"MSFT 10"], 25):
        import_holdings(holdings)
        take_snapshot(at(day))
    assert percents("value") == [1000, 46100, 500, 550]
    assert percents() == pytest.approx([0, 10, 10, 21])
    assert percents("benchmark_pct") == pytest.approx([0, 1, None, 2])
    assert [point.portfolio_pct for point in trend(date(2025, 8, 27))] == pytest.approx([0, 10])


def test_dividends_count_on_both_sides_even_when_a_split_follows():
    def store(ticker, *days):
        bars = [
            Bar(date(2025, 8, day), Decimal(close), dividend=paid and Decimal(paid), split=split)
            for day, (close, paid, split) in enumerate(days, 25)
        ]
        store_bars(offline_company(ticker), bars, "yahoo")

    import_holdings(b"KO 10\nT -10")
    store("KO", (100, None, None), (98, 2, None))
    store("T", (100, None, None), (100, 1, None))
    store("SPY", (500, None, None), (500, 5, None))
    take_snapshot(at(25))
    take_snapshot(at(26))
    store("KO", (50, None, None), (49, 1, None), (49, None, Decimal(2)))

    # The long's dividend makes up for its fall, and the short pays $10 on $2,000.
    assert percents() == pytest.approx([0, -0.5])
    assert percents("benchmark_pct") == pytest.approx([0, 1])


def test_a_short_gains_when_its_price_falls(price):
    import_holdings(b"TSLA -10")
    price("TSLA", august(25, 100, 90))
    take_snapshot(at(25))
    assert take_snapshot(at(26)).gain == pytest.approx(0.1)


def test_a_split_is_no_loss(price):
    import_holdings(b"NVDA 10")
    price("NVDA", august(25, 1100))
    take_snapshot(at(25))
    price("NVDA", august(25, 110, 121), "yahoo")
    assert take_snapshot(at(26)).gain == pytest.approx(0.1)


def test_other_currencies_and_missing_prices_are_named_and_not_summed(price):
    import_holdings(b"AAPL 10\nVOD.L 1000")
    price("VOD.L", august(25, 0.9))
    snapshot = take_snapshot(at(25))
    assert snapshot.value is None
    assert snapshot.gaps == ["AAPL is left out: no recent price.", "VOD.L is left out: priced in GBP."]

    price("AAPL", august(25, 100))
    snapshot = take_snapshot(at(26, 8))
    assert (snapshot.value, snapshot.complete, PortfolioSnapshot.objects.count()) == (1000, True, 1)


def test_a_move_on_a_day_with_no_price_is_counted_later(price):
    import_holdings(b"AAPL 10")
    price("AAPL", august(25, 100, None, 120))
    price("SPY", august(25, 500, 550, 550))
    for day in (25, 26, 27):
        take_snapshot(at(day))
    assert "AAPL is at its close of 2025-08-25." in trend()[1].gaps
    assert (percents()[-1], percents("benchmark_pct")[-1]) == pytest.approx((20, 10))


def test_the_closes_are_fetched_with_spys(yahoo_server):
    import_holdings(b"AAPL 10")
    yahoo_server.serve_prices("AAPL", [99, 100], "2025-08-25")
    yahoo_server.serve_prices("SPY", [499, 500], "2025-08-25")
    assert take_snapshot(at(25)).value == 1000
    assert percents("benchmark_pct") == [0]


def test_alpaca_gives_positions_cash_and_prices_that_are_not_stored(alpaca_server):
    snapshot = take_snapshot(at(25))
    assert (snapshot.value, snapshot.cash, snapshot.gaps) == (Decimal("12215.85"), 100000, [])
    alpaca_server.hold("TSLA", 5, price=1, lastday_price="982.39")
    assert take_snapshot(at(27, 11)).gain == pytest.approx((500 + 1.6 - 2.7) / 12215.85)


def test_a_snapshot_names_alpacas_failure_and_is_mended_later(alpaca_server, price):
    import_holdings(b"VOO 1")
    price("VOO", august(25, 600))
    working, alpaca_server.routes["/v2/account"] = alpaca_server.routes["/v2/account"], Response("", 503)
    assert "HTTP 503" in take_snapshot(at(25)).gaps[0]
    alpaca_server.routes["/v2/account"] = working
    assert take_snapshot(at(25, 18)).value == Decimal("12815.85")

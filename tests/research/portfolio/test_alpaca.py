from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import time_machine

from audit.base.errors import UserError
from audit.models import Event
from research.errors import RateLimited, SourceError
from research.market import alpaca
from research.market.types import Bar, Chart, Contract
from research.models import Holding
from research.portfolio.holdings import offline_company
from research.portfolio.paper_sync import refresh_holdings
from research.portfolio.positions import refresh_position
from tests.research.portfolio.importing import import_holdings
from tests.support.commands import run_json
from tests.support.loopback import Response


def held():
    return dict(Holding.objects.values_list("company__ticker", "quantity"))


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://paper-api.alpaca.markets/v2", True),
        ("http://127.0.0.1:8000", True),
        ("http://[::1]:8000", True),
        ("https://api.alpaca.markets", False),
        ("http://paper-api.alpaca.markets", False),
        ("https://paper-api.alpaca.markets.example", False),
        ("https://paper-api.alpaca.markets@api.alpaca.markets", False),
        ("https://api.alpaca.markets\\@127.0.0.1", False),
        ("http://[", False),
    ],
)
def test_only_the_paper_address_and_loopback_are_allowed(url, allowed):
    assert alpaca.is_allowed_url(url, alpaca.PAPER_HOST) is allowed


def test_a_live_address_fails_the_check_even_with_no_keys(settings):
    alpaca.check_paper_only()
    settings.ALPACA_BASE_URL = "https://api.alpaca.markets"
    with pytest.raises(UserError, match="ALPACA_BASE_URL is refused"):
        alpaca.check_paper_only()


def test_a_live_key_is_never_sent(alpaca_server, settings):
    settings.ALPACA_API_KEY = "AKLIVE0000000000"
    with pytest.raises(UserError, match="not a paper key"):
        run_json("holdings", "sync")
    assert alpaca_server.requests == []


@pytest.mark.parametrize("method", ["post", "put", "patch", "delete"])
def test_the_sdk_can_send_nothing_but_a_get(alpaca_server, method):
    with pytest.raises(UserError, match="only reads"):
        getattr(alpaca._trading_client(), method)("/account")
    assert alpaca_server.requests == []
    assert Event.objects.get(kind="broker.refused").payload["method"] == method.upper()


def test_a_sync_changes_only_what_it_brought(alpaca_server):
    import_holdings(b"AAPL 100\nVOO 7")
    assert run_json("holdings", "sync")["kept"] == ["AAPL"]
    assert held() == {"AAPL": 100, "GOOG": 5, "TSLA": 5, "VOO": 7}

    run_json("holdings", "add", "GOOG", 6)
    alpaca_server.positions = []
    alpaca_server.hold("BRK.B", -3, side="short")
    alpaca_server.hold("BTCUSD", 1, asset_class="crypto")
    report = run_json("holdings", "sync")
    assert held() == {"AAPL": 100, "BRK.B": -3, "GOOG": 6, "VOO": 7}
    assert [row["text"] for row in report["skipped"]] == ["BTCUSD"]


def test_a_recent_sync_is_not_repeated(alpaca_server):
    assert [refresh_holdings(), refresh_holdings()] == [None, None]
    assert [request.path for request in alpaca_server.requests] == ["/v2/account", "/v2/positions"]


def test_refused_keys_are_a_gap_in_the_pool(alpaca_server, settings):
    settings.ALPACA_SECRET_KEY = "wrong"
    [gap] = refresh_position(offline_company("AAPL"), datetime(2025, 9, 2, tzinfo=UTC))
    assert gap.startswith("Portfolio: Alpaca refused the keys (HTTP 401)")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Response("", 500), "HTTP 500"),
        (Response("<html>"), "could not be read"),
        (Response(""), "could not be read"),
        (Response({}), "could not be read"),
        (Response([{"symbol": "AAPL"}]), "could not be read"),
        (Response("[]", 302, {"Location": "/v2/account"}), "could not be read"),
    ],
)
def test_a_failed_sync_keeps_the_holdings(alpaca_server, reply, message):
    run_json("holdings", "sync")
    alpaca_server.routes["/v2/positions"] = reply
    with pytest.raises(SourceError, match=message):
        run_json("holdings", "sync")
    assert held() == {"AAPL": 2, "GOOG": 5, "TSLA": 5}


def test_a_rate_limit_is_not_retried(alpaca_server):
    alpaca_server.routes["/v2/account"] = Response("", 429)
    with pytest.raises(RateLimited):
        alpaca.account()
    assert len(alpaca_server.requests) == 1


@pytest.mark.parametrize("drips", [False, True])
def test_a_reply_that_never_ends_times_out(alpaca_server, settings, drips):
    def drip():
        while not alpaca_server.closing.wait(0.02):
            yield b" "

    settings.ALPACA_TIMEOUT_SECONDS = 0.2
    alpaca_server.routes["/v2/account"] = lambda request: Response(drip() if drips else b"".join(drip()))
    with pytest.raises(SourceError, match="did not answer in time"):
        alpaca.account()


@time_machine.travel(datetime(2025, 9, 2, 20, 10, tzinfo=UTC), tick=False)
def test_bars_leave_out_a_day_that_the_delayed_feed_has_not_finished(alpaca_server):
    alpaca_server.serve_bars("BRK.B", {"2025-08-29": 502.98, "2025-09-02": 501})
    close = Decimal("502.98")
    assert alpaca.daily_bars("BRK.B", date(2025, 8, 1)) == Chart(
        [Bar(date(2025, 8, 29), close, close, 1000)],
        "USD",
    )
    query = alpaca_server.requests[0].query
    assert (query["adjustment"], query["feed"], query["timeframe"]) == ("split", "sip", "1Day")
    assert query["end"] == "2025-09-02T19:54:00+00:00"


def test_no_bars_and_foreign_listings_are_named(alpaca_server):
    with pytest.raises(SourceError, match="no prices for AAPL"):
        alpaca.daily_bars("AAPL", date(2025, 8, 1))
    with pytest.raises(SourceError, match="US listings only"):
        alpaca.daily_bars("VOD.L", date(2025, 8, 1))


def test_pages_that_never_end_are_cut_off(alpaca_server):
    alpaca_server.routes["/v2/stocks/bars"] = Response(alpaca_server.sample("doc_examples/stock_bars_multi"))
    with pytest.raises(SourceError, match="could not be read"):
        alpaca.daily_bars("AAPL", date(2022, 1, 1))
    assert len(alpaca_server.requests) == 20


def test_news(alpaca_server):
    [story] = alpaca.news("AAPL")
    assert (story.id, story.publisher) == ("alpaca:24843171", "Benzinga")
    assert story.published_at == datetime(2021, 12, 31, 11, 8, 42, tzinfo=UTC)


@time_machine.travel(datetime(2024, 4, 23, 12, tzinfo=UTC))
def test_an_option_chain_joins_quotes_to_open_interest_across_pages(alpaca_server):
    assert alpaca.option_chain("AAPL", 30) is None

    call = {"symbol": "AAPL240426C00162500", "root_symbol": "AAPL", "type": "call"}
    call |= {"expiration_date": "2024-04-26", "strike_price": "162.5", "open_interest": "237"}
    pages = {
        None: {"option_contracts": [call | {"root_symbol": "AAPL1"}], "next_page_token": "2"},
        "2": {"option_contracts": [call], "next_page_token": None},
    }
    quotes = alpaca_server.sample("doc_examples/option_snapshots") | {"next_page_token": None}
    quotes["snapshots"][call["symbol"]]["dailyBar"] = {"t": "2024-04-22T04:00:00Z", "v": 31}
    alpaca_server.routes |= {
        "/v2/options/contracts": lambda request: Response(pages[request.query.get("page_token")]),
        "/v1beta1/options/snapshots/AAPL": Response(quotes),
        "/v2/stocks/trades/latest": Response({"trades": {"AAPL": {"p": 165.84}}}),
    }
    chain = alpaca.option_chain("AAPL", 30)
    assert chain.contracts == (
        Contract("call", date(2024, 4, 26), Decimal("162.5"), Decimal("4.15"), Decimal("4.3"), 31, 237),
    )
    assert (chain.spot, chain.as_of.date()) == (Decimal("165.84"), date(2024, 4, 22))

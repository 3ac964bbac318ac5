import time_machine
from pytest import approx

from debate.inputs.price_events import price_events
from research.market.moves.measure import SECTOR_FUNDS
from research.market.prices import price_findings, store_bars
from research.models import Company
from tests.research.market.made_up import FRIDAY, at, bars, wobble

BEFORE_THE_OPEN = at("2025-09-02 07:00")


def serve_quote(server, symbol, close, **prices):
    row = {"regularMarketPrice": close, "regularMarketTime": int(at("2025-08-29 16:00").timestamp())}
    for session, (price, when) in prices.items():
        row |= {f"{session}MarketPrice": price, f"{session}MarketTime": int(at(when).timestamp())}
    server.serve("quote", symbol, {"quoteResponse": {"result": [row], "error": None}})


def asked(server, path):
    return [request for request in server.requests if path in request.path]


def sector_requests(server):
    return [request for request in asked(server, "/chart/XL") if "events" in request.query]


@time_machine.travel(BEFORE_THE_OPEN, tick=False)
def test_a_fall_before_the_open_is_in_the_findings_and_is_an_event(acme, yahoo_server):
    for ticker in ("ACME", "SPY"):
        yahoo_server.serve_prices(ticker, wobble(100), FRIDAY)
    serve_quote(yahoo_server, "ACME", 100, post=(90, "2025-08-29 19:59"), pre=(74, "2025-09-02 06:58"))
    serve_quote(yahoo_server, "SPY", 100, pre=(99.5, "2025-09-02 06:59"))

    fact = price_findings(acme, BEFORE_THE_OPEN).fact("price.extended")
    (event,) = price_events(acme, FRIDAY, BEFORE_THE_OPEN, "normal")

    assert fact.text == (
        "ACME fell 26.0% before the open on 2025-09-02, "
        "to $74.00 from a close of $100.00, while SPY fell 0.5%."
    )
    assert (event.kind, event.level, str(event.session)) == ("extended_move", "interrupt", "2025-09-02")
    assert event.fact.text.startswith(fact.text)
    assert price_findings(acme, at("2025-09-02 06:00")).fact("price.extended") is None


@time_machine.travel(at("2025-08-29 17:00"), tick=False)
def test_a_price_from_before_the_last_close_is_not_an_extended_one(acme, yahoo_server):
    yahoo_server.serve_prices("ACME", wobble(100), FRIDAY)
    serve_quote(yahoo_server, "ACME", 100, pre=(74, "2025-08-29 09:29"))

    assert price_findings(acme, at("2025-08-29 17:00")).fact("price.extended") is None


def test_the_quote_is_asked_for_once_while_nothing_trades_and_never_during_the_day(acme, yahoo_server):
    yahoo_server.serve_prices("ACME", wobble(100), FRIDAY)
    serve_quote(yahoo_server, "ACME", 100, post=(100.5, "2025-08-29 19:59"))

    for when in ("2025-08-30 07:00", "2025-08-31 07:00", "2025-09-01 12:00", "2025-09-02 11:00"):
        with time_machine.travel(at(when), tick=False):
            assert price_findings(acme, at(when)).value("extended_move_pct") == approx(0.5)

    assert len(asked(yahoo_server, "/v7/finance/quote")) == 1


def test_sector_funds_are_fetched_only_for_a_move_and_once_for_all_holdings(acme, yahoo_server):
    for ticker in ("SPY", *SECTOR_FUNDS):
        yahoo_server.serve_prices(ticker, wobble(100), FRIDAY)
    fallers = [Company.objects.create(ticker=ticker) for ticker in ("AAA", "BBB")]
    for company, last in zip([acme, *fallers], (100, 90, 80), strict=True):
        store_bars(company, bars([*wobble(100), last]), "yahoo")

    price_findings(acme, BEFORE_THE_OPEN)
    assert sector_requests(yahoo_server) == []

    for company in fallers:
        price_findings(company, BEFORE_THE_OPEN)
    assert len(sector_requests(yahoo_server)) == len(SECTOR_FUNDS)


def test_without_sector_funds_a_move_is_still_measured_and_they_are_not_asked_for_again(acme, yahoo_server):
    yahoo_server.serve_prices("SPY", wobble(100), FRIDAY)
    store_bars(acme, bars([*wobble(100), 80]), "yahoo")

    first = price_findings(acme, BEFORE_THE_OPEN)
    requests = len(asked(yahoo_server, "/chart/XL"))

    assert (first.value("move_pct"), first.gaps) == (approx(-20), ())
    assert price_findings(acme, BEFORE_THE_OPEN) == first
    assert len(asked(yahoo_server, "/chart/XL")) == requests <= 2

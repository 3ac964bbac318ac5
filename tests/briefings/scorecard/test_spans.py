import csv
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from briefings.scorecard.spans import HORIZONS, Prices, closing_bell, measure, opening_bell, surely_over
from briefings.scorecard.stored import scored_calls
from research import trading_days as exchange
from research.market.types import Bar
from tests.briefings.scorecard.debates import debated
from tests.research.market.made_up import at
from tests.support.commands import run_json
from tests.support.yahoo import trading_days

LATER = at("2026-06-01 08:00")


def series(ticker, price=lambda day: 100, *, currency="USD", without=(), changes=None):
    """Opens a dollar below its close, from August to December of 2025."""
    days = [day for day in trading_days("2025-12-31", 100) if str(day) not in without]
    bars = [Bar(day, Decimal(price(day)), Decimal(price(day) - 1)) for day in days]
    return Prices(ticker, currency, [replace(bar, **(changes or {}).get(str(bar.date), {})) for bar in bars])


def period(span):
    return str(span.start), span.bell, str(span.end)


@pytest.mark.parametrize(
    ("called", "expected"),
    [
        ("2025-09-08 08:00", ("2025-09-08", "open", "2025-09-12")),
        ("2025-09-08 09:30", ("2025-09-08", "close", "2025-09-15")),
        ("2025-09-08 15:59", ("2025-09-08", "close", "2025-09-15")),
        ("2025-09-08 16:00", ("2025-09-09", "open", "2025-09-15")),
        ("2025-09-08 23:30", ("2025-09-09", "open", "2025-09-15")),
        ("2025-08-30 12:00", ("2025-09-02", "open", "2025-09-08")),  # Before Labor Day.
        ("2025-09-01 12:00", ("2025-09-02", "open", "2025-09-08")),
        ("2025-11-28 14:00", ("2025-12-01", "open", "2025-12-05")),  # It closed at 13:00.
    ],
)
def test_it_starts_at_the_first_price_to_be_had(called, expected):
    assert period(measure(series("ACME"), series("SPY"), at(called), 5, LATER)) == expected


def test_the_gap_before_the_open_earns_nothing_and_spy_has_the_same_span():
    stock = series("ACME", lambda day: 100 if day < date(2025, 9, 9) else 201)
    spy = series("SPY", lambda day: 501 if day < date(2025, 9, 15) else 510)
    span = measure(stock, spy, at("2025-09-08 17:00"), 5, LATER)
    assert (span.stock_pct, span.market_pct, span.excess_pct) == pytest.approx((0.5, 2, -1.5))


@pytest.mark.parametrize("lacking", ["ACME", "SPY"])
def test_with_no_open_stored_both_start_at_the_close(lacking):
    prices = {ticker: series(ticker) for ticker in ("ACME", "SPY")}
    prices[lacking] = series(lacking, changes={"2025-09-08": {"open": None}})
    span = measure(*prices.values(), at("2025-09-08 08:00"), 5, LATER)
    assert (period(span), span.stock_pct, span.market_pct) == (("2025-09-08", "close", "2025-09-15"), 0, 0)


def test_a_foreign_stock_starts_at_the_next_days_close():
    span = measure(series("VOD.L", currency="GBP"), series("SPY"), at("2025-09-08 08:00"), 5, LATER)
    assert period(span) == ("2025-09-09", "close", "2025-09-16")


@pytest.mark.parametrize(("ex_day", "gain"), [("2025-09-08", 0), ("2025-09-09", 2), ("2025-09-12", 2)])
def test_a_dividend_counts_only_if_the_stock_was_bought_before_its_day(ex_day, gain):
    changes = {"2025-09-08": {"open": Decimal(100)}}
    changes.setdefault(ex_day, {})["dividend"] = Decimal(2)
    span = measure(series("ACME", changes=changes), series("SPY"), at("2025-09-08 08:00"), 5, LATER)
    assert span.stock_pct == pytest.approx(gain)


def test_a_period_waits_for_its_end_but_not_for_ever():
    stock, spy, called = series("ACME"), series("SPY"), at("2025-12-01 08:00")
    statuses = [measure(stock, spy, called, days, at("2026-01-02 08:00")).status for days in HORIZONS]
    assert statuses == ["scored", "scored", "waiting"]
    assert measure(stock, spy, called, 63, LATER).problem == "SPY's prices do not reach the end of the period"
    assert measure(stock, Prices("SPY", "USD", []), called, 5, called).status == "waiting"


@pytest.mark.parametrize(
    ("ticker", "missing", "problem"),
    [
        ("ACME", [12], "ACME has no price for 2025-09-12"),
        ("ACME", [8], "ACME has no price for 2025-09-08"),
        ("SPY", [10], "SPY's prices are missing for part of the period"),
        ("SPY", [8, 9, 10], "SPY's prices are missing for part of the period"),
        ("SPY", [11, 12, 15], "SPY's prices are missing for part of the period"),
    ],
)
def test_missing_prices_leave_a_call_unscored(ticker, missing, problem):
    prices = {name: series(name) for name in ("ACME", "SPY")}
    prices[ticker] = series(ticker, without=[f"2025-09-{day:02}" for day in missing])
    span = measure(*prices.values(), at("2025-09-08 08:00"), 5, LATER)
    assert (span.status, span.problem, span.excess_pct) == ("unscored", problem, None)


def test_a_call_from_before_the_stored_prices_or_on_spy_itself_is_unscored():
    assert measure(series("ACME"), series("SPY"), at("2025-03-03 08:00"), 5, LATER).status == "unscored"
    assert measure(series("SPY"), series("SPY"), at("2025-09-08 08:00"), 5, LATER).status == "unscored"


def test_the_hours_and_the_longest_wait_agree_with_the_exchanges_calendar():
    days = trading_days("2029-12-31", 1990)
    assert [day for day in days if closing_bell(day) != exchange.closing_time(day)] == []
    assert [day for day in days if opening_bell(day) != exchange.opening_time(day)] == []
    for count in HORIZONS:
        ends = zip(days, days[count + 1 :], strict=False)
        assert all(closing_bell(end) < surely_over(closing_bell(day), count) for day, end in ends)


@pytest.mark.parametrize(
    ("ticker", "name", "called"),
    [("NVDA", "NVDA_1y_with_split", "2021-07-15"), ("MSFT", "MSFT_1y_with_dividends", "2021-08-16")],
)
def test_across_a_real_split_and_dividend_it_matches_adjusted_prices_from_another_file(
    samples, tmp_path, ticker, name, called
):
    def adjusted(symbol):
        with (samples / f"yahoo/prices/{symbol}.csv").open() as file:
            return [row for row in csv.DictReader(file) if "2021-07" < row["Date"] < "2022"]

    def expected(symbol, days):
        rows = [row for row in adjusted(symbol) if row["Date"] >= called]
        return (float(rows[days - 1]["Close"]) / float(rows[0]["Open"]) - 1) * 100

    lines = [f"{row['Date']},{row['Open']},{row['Close']}" for row in adjusted("SPY")]
    (tmp_path / "SPY.csv").write_text("\n".join(["Date,Open,Close", *lines]))
    run_json("prices", "import", tmp_path / "SPY.csv", "--ticker", "SPY")
    run_json("prices", "import", samples / f"yahoo/chart/{name}.json", "--ticker", ticker)
    debated(ticker, f"{called} 08:00")

    [call] = scored_calls(LATER)
    assert [span.excess_pct for span in call.spans] == pytest.approx(
        [expected(ticker, days) - expected("SPY", days) for days in HORIZONS], abs=0.02
    )

import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from audit.base.errors import UserError
from research.models import Company, PriceBar
from research.price_files import import_prices
from tests.support.commands import run_json

NOW = datetime(2025, 9, 2, 15, tzinfo=UTC)
LAYOUTS = {
    "yfinance": "Date,Open,Close,Volume\n2025-08-12 00:00:00-04:00,1,1229.5,9\n"
    "2025-08-13 00:00:00-04:00,1,1233.25,2000",
    "yfinance download": "Price,Close,Close,Volume,Volume\nTicker,MSFT,AAPL,MSFT,AAPL\nDate,,,,\n"
    "2025-08-12,5,1229.5,1,9\n2025-08-13,5,1233.25,1,2000",
    "grouped by ticker": "Ticker,AAPL,AAPL,MSFT\nPrice,Volume,Close,Close\nDate,,,\n"
    "2025-08-12,9,1229.5,5\n2025-08-13,2000,1233.25,5",
    "Yahoo": "Date,Adj Close,Close,Volume\n2025-08-11,null,null,null\n"
    "2025-08-12,7,1229.5,9\n2025-08-13,7,1233.25,2000",
    "Yahoo's page": "Date\tOpen\tClose\tVolume\nAug 13, 2025\t1\t1,233.25\t2,000\n"
    "Aug 12, 2025\t1\t1,229.50\t9\nAug 11, 2025\t0.26 Dividend",
    "Nasdaq": 'Date,Close/Last,Volume\n08/13/2025,"$1,233.25",2000\n08/12/2025,$1229.50,9',
    "Stooq": "Data,Zamkniecie,Wolumen\n2025-08-12,1229.5,9.2\n2025-08-13,1233.25,2000.4",
    "Stooq in bulk": "<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>,<VOL>\nAAPL.US,D,20250812,000000,1229.5,9\n"
    "AAPL.US,D,20250813,000000,1233.25,2000\nMSFT.US,D,20250813,000000,5,1",
    "European sheet": "Apple\n\nDate;Close;Volume\n12.08.25;1.229,5;9\n13.08.25;1.233,25;2.000\n"
    "Total;2462,75",
    "serial dates": ",Close,Vol.\n45881,1229.5,9\n45882,1233.25,2.00K\n45882,1233.25,2K\nSource: a website",
}


def load(text, ticker="AAPL", **options):
    return import_prices(text.encode(), ticker, NOW, **options)


def stored():
    return list(PriceBar.objects.order_by("date").values_list("date", "close", "volume"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_days(layout):
    load(LAYOUTS[layout])
    assert stored() == [(date(2025, 8, 12), 1229.5, 9), (date(2025, 8, 13), 1233.25, 2000)]


@pytest.mark.parametrize(
    ("name", "ticker", "rows", "last_date", "last_close"),
    [
        ("prices/AAPL.csv", "AAPL", 2010, "2025-12-30", 272.57),
        ("chart/NVDA_1y_with_split.json", "NVDA", 252, "2022-01-28", 22.84),
    ],
)
def test_a_real_file_imports_once(samples, name, ticker, rows, last_date, last_close):
    first, again = (run_json("prices", "import", samples / "yahoo" / name, "--ticker", ticker) for _ in "12")
    assert (first["rows"], first["last_date"], round(first["last_close"], 2)) == (rows, last_date, last_close)
    assert (first["stored"], again["stored"], PriceBar.objects.count()) == (rows, 0, rows)


def test_a_chart_saved_during_the_session_leaves_that_day_out(samples):
    chart = samples / "yahoo/snapshots/2025-10-28_intraday/chart_AAPL.json"
    assert run_json("prices", "import", chart, "--ticker", "AAPL")["last_date"] == "2025-10-27"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("chart/AAPL_1m_null_bar.json", "a price every 1m"),
        ("chart/MSFT_1y_with_dividends.json", "prices for MSFT, not AAPL"),
        ("errors/chart_delisted_404.json", "not a Yahoo chart with prices"),
    ],
)
def test_a_wrong_chart_is_refused(samples, name, message):
    with pytest.raises(UserError, match=message):
        load((samples / "yahoo" / name).read_text())


def test_a_day_that_has_not_closed_is_left_out_and_named():
    imported = load("Date,Close\n2025-08-29,10\n2025-09-02,11")
    assert [day for day, _, _ in stored()] == [date(2025, 8, 29)]
    assert "2025-09-02" in imported.notes[0]


def test_dividends_are_kept_only_beside_closes_that_are_not_adjusted_for_them():
    assert load("Date,Close,Dividends\n2025-08-11,10,0.25").bars[0].dividend is None
    assert load("Date,Close,Adj Close,Dividends\n2025-08-11,10,9,0.25").bars[0].dividend == 0.25


@pytest.mark.parametrize(
    ("text", "ticker", "message", "option", "day", "close"),
    [
        ("Date,Close\n03/02/2025,10", "AAPL", "Line 2.*--dates", {"dates": "dmy"}, "2025-02-03", "10"),
        (
            "Date;Close\n2025-02-03;1.234",
            "AAPL",
            "Line 2.*--decimal",
            {"decimal": "comma"},
            "2025-02-03",
            "1234",
        ),
        ("Date,Close\n2025-02-03,68.5", "VOD.L", "--unit pence", {"unit": "pence"}, "2025-02-03", "0.685"),
    ],
)
def test_what_is_ambiguous_is_asked_and_an_option_settles_it(text, ticker, message, option, day, close):
    with pytest.raises(UserError, match=message):
        load(text, ticker)
    assert not Company.objects.exists()
    load(text, ticker, **option)
    assert stored() == [(date.fromisoformat(day), Decimal(close), None)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("2025-08-13,abc,1", "Line 3: the close 'abc' is not a number"),
        ("2025-02-30,10,1", "Line 3: '2025-02-30' is not a date"),
        ("2025-08-13,-5,1", "Line 3: the close is zero or a figure is negative"),
        ("2025-08-13,0,1", "Line 3: the close is zero"),
        ("2025-08-12 15:30,11,1", "Line 3: 2025-08-12 has a second, different close"),
        ("2025-08-13,10,5,1", "Line 3: it has 4 cells"),
        ("2025-08-13,1", "Line 3: the file ends in the middle of a row"),
        ("13/08/2025,10,1\n08/14/2025,10,1", "Line 4: '08/14/2025' is not a date in dmy order"),
        ("2052-08-13,10,1", "2052-08-13, in the future"),
        ("".join(f"2025-0{month}-03,10,1\n" for month in range(2, 7)), "weekly or monthly"),
    ],
)
def test_one_bad_row_stops_the_whole_import(rows, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(f"Date,Close,Volume\n2025-08-12,10,1\n{rows}")
    assert not Company.objects.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Close\n", "no price for a finished day"),
        ("Symbol,Quantity\nAAPL,5", "no header with Date and Close"),
        ("Price,Close\nTicker,MSFT\nDate,\n2025-08-12,5", "prices for MSFT, not AAPL"),
        ('{"a":' * 100_000, "not a Yahoo chart"),
    ],
    ids=["header only", "holdings", "another ticker", "nested JSON"],
)
def test_a_file_without_these_prices_says_so(text, message):
    with pytest.raises(UserError, match=message):
        load(text)

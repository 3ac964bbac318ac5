"""A large move of a portfolio of funds says which sectors lay behind it, and what the press called it."""

from datetime import date

import pytest

from research.market.moves.measure import SECTOR_FUNDS
from research.market.types import Makeup
from research.models import Company
from research.portfolio.exposure.makeups import store_makeup
from tests.support.commands import run_json, run_text
from tests.support.yahoo import trading_days

DAY = date(2026, 3, 10)
FALLS = {"XLK": -8, "XLF": -5, "XLE": -12, "XLU": 1}
HEADLINE = "Stocks sink as tariffs return, says www.example.com/live"


def story(title, at):
    url = {"url": "https://www.wire.example/story"}
    return {"id": title, "title": title, "summary": "", "pubDate": f"2026-03-{at}:00Z", "canonicalUrl": url}


@pytest.fixture
def morning_after(yahoo_server, clock):
    def play(pct, sectors):
        now = clock("2026-03-10T17:30")
        for ticker, move in {**dict.fromkeys(SECTOR_FUNDS, -1), **FALLS, "SPY": pct, "VTI": pct}.items():
            yahoo_server.serve_prices(ticker, dict.fromkeys(trading_days(DAY, 200), 100) | {DAY: 100 + move})
        yahoo_server.serve_news(
            "SPY",
            [
                story("Stocks open higher", "10T13:40"),
                story("3 ETFs to buy and hold forever", "10T20:01"),
                story("Stocks fell today. Should you sell?", "10T20:02"),
                story(HEADLINE, "10T20:10"),
                story("Wall Street closes flat", "09T20:10"),
            ],
        )
        run_json("holdings", "add", "VTI", 100)
        Company.objects.filter(ticker="VTI").update(is_fund=True)
        store_makeup(Company.objects.get(ticker="VTI"), Makeup("Yahoo", DAY, sectors), now)
        run_json("brief")
        clock("2026-03-11T08:30")
        return " ".join(run_text("morning").split())

    return play


def test_a_fall_names_the_sectors_by_their_weight_and_quotes_the_days_headline(morning_after, owner_client):
    note = morning_after(
        -5, {"Technology": 0.4, "Financial Services": 0.3, "Energy": 0.02, "Utilities": 0.28}
    )
    said = (
        "Sectors that counted most: technology (-8.0%, 40% of your portfolio) and financial (-5.0%, 30% "
        "of your portfolio). In the news that day: “Stocks sink as tariffs return, says [address removed]” "
        "(wire.example)."
    )
    assert note.count(said) == 1
    assert said in " ".join(owner_client.get("/").text.split())


def test_with_the_funds_make_up_unknown_it_names_those_that_moved_most(morning_after):
    assert "moved most: energy (-12.0%), technology (-8.0%) and financial (-5.0%)." in morning_after(-2.5, {})


def test_an_ordinary_day_needs_no_reason_and_no_news(morning_after):
    note = morning_after(-1, {"Technology": 1})
    assert "Your portfolio fell 1.0%" in note
    assert "Sectors" not in note and "In the news" not in note

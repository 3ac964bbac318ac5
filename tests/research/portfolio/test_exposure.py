from datetime import timedelta

import pytest
from django.utils import timezone
from pytest import approx

from audit.base.errors import UserError
from finagent.jobs.control_worker import sync_portfolio
from research.models import Company
from research.portfolio.exposure.makeups import refresh_makeups
from research.portfolio.exposure.nport import read_nport
from tests.support.commands import run_json, run_text
from tests.support.holdings import hold
from tests.support.pages import words

TOP_HOLDINGS = {
    "stockPosition": 0.8,
    "bondPosition": {"raw": 0.1},
    "sectorWeightings": [{"technology": 0.75}, {"realestate": 0.25}, {"energy": 0}],
    "holdings": [
        {"symbol": "AAPL", "holdingName": "Apple", "holdingPercent": 0.2},
        {"symbol": "BRK-B", "holdingName": "Berkshire", "holdingPercent": {"raw": 0.05}},
    ],
}


def nport(day, *rows):
    listed = "".join(
        f"<invstOrSec><name>{name}</name><cusip>{cusip}</cusip><pctVal>{pct}</pctVal>"
        f"<assetCat>{kind}</assetCat></invstOrSec>"
        for name, cusip, pct, kind in rows
        or [("Apple Inc", "037833100", 60, "EC"), ("Bill", "N/A", 30, "DBT")]
    )
    return (
        '<edgarSubmission xmlns="http://www.sec.gov/edgar/nport"><formData><genInfo>'
        "<regName>A Trust</regName>"
        f"<regCik>77</regCik><repPdDate>{day}</repPdDate></genInfo><invstOrSecs>{listed}</invstOrSecs>"
        "</formData></edgarSubmission>"
    )


@pytest.fixture
def portfolio(yahoo_server):
    """40% in a stock, 50% in a fund that also holds it, and 10% in a fund of which nothing is known."""
    for ticker, quantity in (("AAPL", 4), ("FUND", 5), ("DARK", 1)):
        hold(ticker, ticker.title(), quantity=quantity, closes=[100, 100])
    Company.objects.filter(ticker__in=["FUND", "DARK"]).update(is_fund=True)
    for ticker, modules in {
        "AAPL": {"assetProfile": {"sector": "Technology"}},
        "FUND": {"topHoldings": TOP_HOLDINGS},
    }.items():
        yahoo_server.serve("summary", ticker, {"quoteSummary": {"result": [modules], "error": None}})


def points(rows, key):
    return {row[key]: row["pct"] for row in rows}


def test_a_fund_is_looked_through_only_as_far_as_it_is_known(portfolio):
    found = run_json("exposure")
    sectors = {"Technology": 70, "Real Estate": 10, "Bonds": 5, "Not known": 15}
    assert points(found["sectors"], "name") == approx(sectors)
    assert points(found["securities"], "ticker") == approx({"AAPL": 50, "BRK.B": 2.5})
    assert {fund["ticker"]: fund["covered_pct"] for fund in found["funds"]} == approx({"FUND": 25, "DARK": 0})
    assert found["unseen_pct"] == approx(47.5)
    assert "FUND: known holdings cover 25.0% of the fund" in run_text("exposure")


def test_a_short_offsets_what_a_fund_holds(portfolio):
    run_json("holdings", "add", "AAPL", "-4")
    assert points(run_json("exposure")["securities"], "ticker")["AAPL"] == approx(-30)


def test_the_page_says_how_much_of_each_fund_is_covered_and_asks_no_service(
    portfolio, owner_client, yahoo_server
):
    assert words(owner_client.get("/portfolio/"), "#sectors").startswith("Not known")
    assert not yahoo_server.asked
    sync_portfolio(timezone.now())
    page = owner_client.get("/portfolio/")
    assert words(page, "#sectors").startswith("Technology 30.0% in funds · 70.0%")
    assert "AAPL Aapl (in FUND) 10.0% 50.0%" in words(page, "#through-funds")
    assert "cover 25.0% of the fund" in words(page) and "DARK: none of its holdings is known" in words(page)


def test_a_failure_is_named_and_the_service_does_not_ask_again_at_once(portfolio, yahoo_server):
    yahoo_server.fail(500)
    assert run_json("exposure")["gaps"] == ["Yahoo answered with an error (HTTP 500). Try again later."]
    yahoo_server.failures.clear()
    yahoo_server.asked.clear()
    assert (refresh_makeups(timezone.now()), yahoo_server.asked) == ([], [])
    assert run_json("exposure")["sectors"][0]["name"] == "Technology"


@pytest.mark.parametrize(("age", "covered", "apple"), [(90, 90, 70), (400, 25, 50)])
def test_a_funds_own_report_is_used_while_it_is_recent(portfolio, saved, age, covered, apple):
    found = run_json("exposure", "--nport", "fund", saved(nport(timezone.localdate() - timedelta(days=age))))
    assert found["funds"][0]["covered_pct"] == approx(covered)
    assert points(found["securities"], "ticker")["AAPL"] == approx(apple)
    assert points(found["sectors"], "name")["Technology"] == approx(70)


@pytest.mark.parametrize(
    ("ticker", "text", "cause"),
    [
        ("KO", nport("2026-03-31"), "not among your holdings"),
        ("AAPL", nport("2026-03-31"), "not a fund"),
        ("DARK", nport("2026-03-31"), "not DARK's filer"),
        ("FUND", nport("soon"), "no report date"),
        ("FUND", nport("2026-03-31", ("Odd", "", "NaN", "EC")), "no usable share of the fund for 'Odd'"),
        ("FUND", "<html/>", "not a Form N-PORT"),
        ("FUND", "Symbol,Weight", "well-formed XML"),
    ],
)
def test_a_wrong_report_is_refused(portfolio, saved, ticker, text, cause):
    Company.objects.filter(ticker="DARK").update(cik=5)
    with pytest.raises(UserError, match=cause):
        run_json("exposure", "--nport", ticker, saved(text))


def test_real_replies_and_reports(samples, yahoo_server):
    hold("AAPL")
    yahoo_server.serve("summary", "AAPL", samples / "yahoo/quoteSummary/AAPL_all_2025-02-24.json")
    assert points(run_json("exposure")["sectors"], "name") == {"Technology": 100}
    shares, bonds = (
        read_nport((samples / "wide/nport" / name).read_bytes()).makeup
        for name in ("SPY_8_holdings.xml", "Dupree_municipal_fund.xml")
    )
    assert [part.ticker for part in shares.holdings][:2] == ["AFL", "AES"]
    assert shares.holdings[0].weight == approx(0.00091374, rel=1e-4)
    assert not bonds.holdings and bonds.sectors["Bonds"] == approx(bonds.covered) and bonds.covered > 0.95

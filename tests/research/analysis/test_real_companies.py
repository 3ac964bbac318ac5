"""Valuation, trends and income on real company facts and prices, against a second calculation."""

from datetime import date
from statistics import median

import pytest
from django.utils import timezone
from pytest import approx

from research.analysis.trends import trends_of
from research.financials.accounts import accounts_of
from research.financials.as_of import figures_as_of
from research.market.types import Makeup
from research.portfolio.exposure.makeups import store_makeup
from tests.research.analysis.by_hand import ByHand
from tests.research.market.made_up import FRIDAY, MORNING
from tests.support.commands import run_json, run_text

BILLION = 1e9


def valued(ticker, as_of="2025-09-02T08:00"):
    return {row["measure"]: row for row in run_json("valuation", ticker, "--as-of", as_of)}


@pytest.mark.parametrize(
    ("ticker", "as_of", "close_of"),
    [
        ("AAPL", "2025-09-02T08:00", FRIDAY),
        ("AAPL", "2020-09-02T08:00", date(2020, 9, 1)),  # Split since its last report.
        ("MSFT", "2025-09-02T08:00", FRIDAY),
        ("NVDA", "2024-06-07T08:00", date(2024, 6, 6)),  # A split is stored that has not happened yet.
        ("NVDA", "2024-09-03T08:00", date(2024, 8, 30)),  # Its twelve months straddle the split.
    ],
)
def test_the_pe_and_its_five_years_match(real, samples, ticker, as_of, close_of):
    real(ticker)
    by_hand = ByHand(samples, ticker)
    past = by_hand.five_years_of_pe(close_of)

    pe = valued(ticker, as_of)["pe"]

    assert (pe["as_of"], pe["value"]) == (str(close_of), approx(by_hand.pe(close_of), rel=0.005))
    assert (pe["low"], pe["median"], pe["high"]) == approx((min(past), median(past), max(past)), rel=0.01)


def test_enterprise_value_matches(real, samples):
    real("AAPL")
    by_hand = ByHand(samples, "AAPL")
    owed = ("LongTermDebtNoncurrent", "LongTermDebtCurrent", "CommercialPaper")
    cash = ("CashAndCashEquivalentsAtCarryingValue", "MarketableSecuritiesCurrent")
    debt, held = (sum(by_hand.latest(tag, FRIDAY) for tag in tags) for tags in (owed, cash))
    earned = ("OperatingIncomeLoss", "DepreciationDepletionAndAmortization")
    ebitda = sum(by_hand.twelve_months(tag, FRIDAY) for tag in earned)
    sales = by_hand.twelve_months("RevenueFromContractWithCustomerExcludingAssessedTax", FRIDAY)
    enterprise = by_hand.market_value(FRIDAY) + debt - held

    rows = valued("AAPL")

    assert by_hand.traded_at(FRIDAY) == approx(232.14, rel=0.002)  # As Yahoo's chart had it that day.
    assert (rows["ev_to_ebitda"]["value"], rows["ev_to_sales"]["value"]) == approx(
        (enterprise / ebitda, enterprise / sales), rel=1e-4
    )


def test_a_report_counts_only_from_the_evening_of_its_filing(real, samples):
    real("AAPL")
    by_hand, thursday, friday = ByHand(samples, "AAPL"), date(2025, 7, 31), date(2025, 8, 1)

    before, after = (valued("AAPL", f"2025-08-01T{hour}")["pe"]["value"] for hour in ("08:00", "18:00"))

    assert before == approx(by_hand.traded_at(thursday) / 6.42, rel=0.002)
    assert after == approx(by_hand.traded_at(friday) / 6.59, rel=0.002)


def test_closes_that_name_no_split_are_valued_by_the_filings_splits(real, samples):
    real("NVDA", closes=False)
    run_json("prices", "import", "--ticker", "NVDA", samples / "wide/closes/NVDA.csv")
    past = ByHand(samples, "NVDA").five_years_of_pe(date(2024, 8, 30))

    pe = valued("NVDA", "2024-09-03T08:00")["pe"]

    assert [pe[name] for name in ("value", "low", "median", "high")] == approx(
        [past[-1], min(past), median(past), max(past)], rel=0.015
    )
    assert "imported closes" in run_text("valuation", "NVDA", "--as-of", "2024-09-03")
    # These closes are a tenth of what was paid then, and nothing known at the time says so.
    assert valued("NVDA", "2024-03-01T08:00") == {}


def test_peers_are_the_owners_companies_of_its_sector_and_kind(real, samples):
    sectors = {"AAPL": "Technology", "MSFT": "Technology", "NVDA": "Industrials", "JPM": "Technology"}
    for ticker, sector in sectors.items():
        company = real(ticker, closes=ticker != "JPM")
        store_makeup(company, Makeup("Yahoo", FRIDAY, {sector: 1}), timezone.now())
    run_json("prices", "import", "--ticker", "JPM", samples / "wide/closes/JPM.csv")

    peers = valued("AAPL")["pe"]["peers"]

    assert peers == [{"ticker": "MSFT", "value": approx(ByHand(samples, "MSFT").pe(FRIDAY), rel=0.002)}]
    assert list(valued("JPM")) == ["price_to_book"]


def test_a_loss_maker_is_valued_on_its_sales_alone(real, tmp_path):
    real("SNOW", closes=False)
    (tmp_path / "closes.csv").write_text("Date,Close\n2025-06-30,220\n2025-07-01,220\n")
    run_json("prices", "import", "--ticker", "SNOW", tmp_path / "closes.csv")

    assert list(valued("SNOW", "2025-07-02")) == ["ev_to_sales"]
    assert "No P/E: it would mean nothing" in run_text("valuation", "SNOW", "--as-of", "2025-07-02")


def test_the_forward_pe_and_revisions_come_from_yahoos_estimates(real, samples, yahoo_server, clock):
    clock("2025-02-24T08:00")
    real("AAPL", until=date(2025, 2, 21))
    quote = {"regularMarketPrice": 245.55, "regularMarketTime": 1740171600, "epsForward": 8.31}
    yahoo_server.serve("quote", "AAPL", {"quoteResponse": {"result": [quote]}})
    yahoo_server.serve("summary", "AAPL", samples / "yahoo/quoteSummary/AAPL_all_2025-02-24.json")

    forward = next(row for row in run_json("valuation", "AAPL") if row["measure"] == "forward_pe")

    # On 21 February, 221 days of the fiscal year were left.
    assert forward["value"] == approx(245.55 / (7.3157 * 221 / 365 + 8.19607 * 144 / 365), rel=0.002)
    assert (forward["median"], forward["revisions"][0]["lowered"]) == (None, 17)
    assert "$7.32, down 1.0% in 90 days from $7.39" in " ".join(run_text("valuation", "AAPL").split())


def test_trends_match_the_reports_across_a_split(real):
    trends = trends_of(accounts_of(figures_as_of(real("NVDA"), MORNING)))

    def values(key):
        return [float(value) for _, value in trends.of(key).points]

    assert values("revenue_growth") == approx([205.5, 265.3, 262.1, 122.4, 93.6, 77.9, 69.2, 55.6], abs=0.06)
    assert values("gross_margin")[-3:] == approx([73.0, 60.5, 72.4], abs=0.06)
    assert values("share_count")[::7] == approx([24.7 * BILLION, 24.3 * BILLION])
    assert values("debt")[-1] == approx(8.466 * BILLION)


@pytest.mark.parametrize(
    ("ticker", "now", "close_of", "paid"),
    [
        ("AAPL", "2025-09-02T08:00", FRIDAY, 0.26),
        ("MSFT", "2025-09-02T08:00", FRIDAY, 0.83),
        ("NVDA", "2024-06-12T08:00", date(2024, 6, 11), 0.01),  # $0.04 before that week's split.
    ],
)
def test_income_matches(real, samples, clock, ticker, now, close_of, paid):
    clock(now)
    real(ticker, until=close_of)
    by_hand = ByHand(samples, ticker)
    eps = by_hand.twelve_months("EarningsPerShareDiluted", close_of, -1)

    (row,) = run_json("income")

    assert (row["per_share"], row["payments_a_year"], row["yearly_usd"]) == (paid, 4, approx(400 * paid))
    assert row["yield_pct"] == approx(400 * paid / by_hand.traded_at(close_of), rel=0.002)
    assert row["cover"] == approx(eps / (4 * paid), rel=0.005)


def test_closes_that_name_no_dividends_take_the_rate_from_the_filings(real, samples, clock):
    clock("2025-09-02T08:00")
    real("HD", closes=False)
    clock("2026-12-01T08:00")
    run_json("prices", "import", "--ticker", "HD", samples / "wide/closes/HD.csv")
    clock("2025-09-02T08:00")

    (row,) = run_json("income")

    assert (row["per_share"], row["yearly_usd"], row["note"]) == (2.3, 920, "from its filings")

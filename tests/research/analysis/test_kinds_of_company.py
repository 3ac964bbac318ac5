"""Made-up banks, landlords and foreign filers: each gets what suits it, and nothing that means nothing."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from dateutil.relativedelta import relativedelta
from pytest import approx

from debate.inputs.gather import freeze_look, look_at
from debate.inputs.theses import add_tripwire
from research.broker_accounts import hold_in_default_account
from research.financials.filed.store import store_company_facts
from research.market.prices import store_bars
from research.market.types import Bar
from research.models import Company
from tests.research.financials.filed.made_up import facts_of, filing
from tests.research.market.made_up import FRIDAY, MORNING, at, wobble
from tests.support.commands import run_json, run_text
from tests.support.holdings import publish
from tests.support.yahoo import trading_days

MAKER = {
    "Revenues": 500,
    "OperatingIncomeLoss": 80,
    "NetIncomeLoss": 50,
    "EarningsPerShareDiluted": 0.5,
    "DepreciationDepletionAndAmortization": 20,
}
OWES = {"LongTermDebt": 1_300, "CashAndCashEquivalentsAtCarryingValue": 100, "Liabilities": 2_000}
BANK = {
    "InterestIncomeExpenseNet": 300,
    "NoninterestIncome": 100,
    "ProvisionForLoanLeaseAndOtherLosses": 25,
    "NetIncomeLoss": 100,
    "EarningsPerShareDiluted": 1,
}
FFO_RELEASE = """\
Acme Realty Reports Second Quarter Results
Acme Realty today announced financial results for its quarter ended June 30, 2025.
This release contains forward-looking statements.
Consolidated Statements of Income
(In millions, except per share data)
Three Months Ended
June 30, 2025 | June 30, 2024
Total revenue | $500 | $500
Operating income | 80 | 80
Net income | 50 | 50
Diluted earnings per share | $0.50 | $0.50
FFO per diluted share | $1.25 | $1.20"""


@pytest.fixture(autouse=True)
def that_morning(clock):
    clock(MORNING)


def filer(flows, balances, *, new_shares=0, name="Acme Inc.", **details):
    """Holds a company at $40 with 12 like quarters, 100 million shares and a quarterly $0.25."""
    filings = []
    for back in range(12):
        end = date(2025, 6, 30) - relativedelta(months=3 * back, day=31)
        start, filed = end - relativedelta(months=2, day=1), str(end + timedelta(days=30))
        shares = {"EntityCommonStockSharesOutstanding": 100 - new_shares * back}
        filings.append(filing([(str(start), str(end))], filed, **details, **flows))
        filings.append(filing([(str(end), str(end))], filed, **details, **balances, **shares))
    company = Company.objects.create(ticker="ACME", name=name)
    store_company_facts(company, facts_of(*filings))
    days = trading_days(FRIDAY, 300)
    bars = [
        Bar(day, Decimal(f"{close:.2f}"), dividend=Decimal("0.25") if day in days[-20::-63] else None)
        for day, close in zip(days, wobble(40, 300), strict=True)
    ]
    store_bars(company, bars, "yahoo")
    hold_in_default_account(company, Decimal(10))
    return company


def multiples():
    return {row["measure"]: row["value"] for row in run_json("valuation", "ACME")}


def pool_of(company):
    return freeze_look(look_at(company, None)).text


def test_a_bank_is_valued_on_its_common_equity_beside_its_return():
    bank = filer(BANK, {"StockholdersEquity": 4_000, "PreferredStockValue": 800, "Assets": 40_000})

    pool = pool_of(bank)

    assert multiples() == {"price_to_book": 1.25, "pe": 10}
    assert "price to book was 1.25" in pool and "return on equity" in pool and "10.0%, 10.0%" in pool
    assert "EBITDA" not in pool and "cash conversion" not in pool


def test_a_landlord_is_valued_and_its_dividend_covered_by_ffo():
    landlord = filer(MAKER | {"OperatingLeaseLeaseIncome": 490}, OWES)
    assert (multiples(), run_json("income")[0]["cover"]) == ({"ev_to_ebitda": 13}, None)

    publish(landlord, FFO_RELEASE, at("2025-07-29 07:00"), "release")
    pool = pool_of(landlord)

    assert (multiples(), run_json("income")[0]["cover"]) == ({"price_to_ffo": 8, "ev_to_ebitda": 13}, 5)
    assert "price to FFO was 8.00" in pool and "four times that of the quarter" in pool


def test_the_record_on_guidance_counts_each_quarter_against_its_last_guidance():
    company = filer(MAKER, OWES)
    guided = {
        "2025-01-29": ("December 31, 2024", 520),
        "2025-04-29": ("March 31, 2025", 460),
    }
    for day, (ended, low) in guided.items():
        text = (
            f"Acme Reports Quarterly Results\nAcme today announced results for its quarter ended {ended}.\n"
            "Revenue was $500 million.\n"
            f"For the next quarter, the company expects revenue of ${low} million to ${low + 20} million."
        )
        publish(company, text, at(f"{day} 07:00"), "release")

    assert "beat its own guidance on 1 of 2 figures for 2 periods" in pool_of(company)
    assert "met it on 0 and missed it on 1" in " ".join(run_text("valuation", "ACME").split())


@pytest.mark.parametrize(
    "details", [{"currency": "EUR"}, {"form": "20-F"}, {"name": "Acme Ltd American Depositary Shares"}]
)
def test_figures_that_may_be_for_another_share_or_currency_give_no_multiple_and_no_cover(details):
    filer(MAKER, OWES, **details)

    assert (multiples(), run_json("income")[0]["cover"]) == ({}, None)
    assert "another share or currency" in " ".join(run_text("valuation", "ACME").split())


def test_nothing_is_valued_across_a_split_in_doubt():
    company = filer(MAKER, OWES)
    store_bars(company, [Bar(FRIDAY, Decimal(20))], "yahoo")

    assert (multiples(), run_json("income")[0]["yearly_usd"]) == ({}, None)


@pytest.mark.parametrize(("liabilities", "enterprise"), [(200, 3_900), (2_000, None)])
def test_debt_that_is_not_tagged_is_taken_for_none_only_if_it_could_not_matter(liabilities, enterprise):
    filer(MAKER, {"CashAndCashEquivalentsAtCarryingValue": 100, "Liabilities": liabilities})

    assert multiples().get("ev_to_ebitda") == (enterprise and approx(enterprise / 400))


@pytest.mark.parametrize(
    ("typed", "value", "fires"),
    [
        ("payout above 45%", "50.0%", True),
        ("net debt to EBITDA above 2.5x", "3.00", True),
        ("leverage above 4", "3.00", False),
        ("share count rises 3%", "4.17%", True),
        ("shares outstanding above 110 million", "100 million", False),
        ("EV/EBITDA below 14", "13.00", True),
    ],
)
def test_a_tripwire_is_evaluated_in_a_look_that_would_be_quiet(typed, value, fires):
    add_tripwire(filer(MAKER, OWES, new_shares=1), typed)

    run_json("brief")

    (state,) = run_json("thesis", "show", "ACME")["tripwires"]
    assert (state["value"], state["fired"]) == (value, fires)

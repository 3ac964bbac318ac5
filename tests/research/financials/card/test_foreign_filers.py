"""Layouts of results from outside the United States, each with made-up figures."""

from decimal import Decimal

import pytest

from research.financials.as_of import figures_as_of
from research.financials.card.facts import results_findings
from research.market import snapshots
from research.market.types import Estimates
from research.sec.filings import refresh_filings
from tests.research.financials.card.test_card import JUNE
from tests.research.financials.made_up import acme, at
from tests.support.commands import run_json, run_text
from tests.support.holdings import publish
from tests.support.pages import words

QUARTERLY = "Acme Announces Second Quarter 2025 Results"
HALF_YEARLY = "Acme plc: Half-Year Results for the six months ended 30 June 2025"
INTERIM = "Acme AB: Interim report January-June 2025"
ANNUAL = "Acme SA: 2024 Full-Year Results"


def card(title, text):
    """Returns each of the whole company's reported figures, with the year before, its unit and its months."""
    publish(acme(), f"{title}\n{text}", at("2025-07-25"), "release", title=title)
    return {
        row["measure"]: (row["value"], row["year_ago"], row["unit"], row["months"])
        for row in run_json("results", "ACME")
        if not row["segment"] and row["basis"] == "gaap"
    }


IN_TWO_CURRENCIES = """Total revenues were RMB440.0 million (US$61.4 million), an increase of 10.0%.
Diluted net income per ADS was RMB3.52 (US$0.49).
Unaudited Condensed Consolidated Statements of Operations
(Amounts in thousands, except per share and per ADS data)
{heading}
Total revenues | {0}
Net income attributable to ordinary shareholders | {1}
Net income per ordinary share
Basic | {2}
Diluted | {2}
Net income per ADS (each ADS represents four ordinary shares)
Basic | {3}
Diluted | {3}"""
SIDE_BY_SIDE = (
    "400,000 | 440,000 | 61,422",
    "50,000 | 44,000 | 6,142",
    "1.00 | 0.88 | 0.12",
    "4.00 | 3.52 | 0.49",
)


@pytest.mark.parametrize(
    ("heading", "more"),
    [
        ("Three months ended June 30,\n2024 | 2025 | 2025\nRMB | RMB | US$", ""),
        ("Three months ended June 30,\n2024 | 2025\nRMB’000 | RMB’000 | US$’000", ""),
        ("Three months ended June 30,\n2024 | 2025\nNotes | RMB | RMB | US$ | % Change", " | 10%"),
        ("Three months ended\nJune 30, 2024 RMB | June 30, 2025 RMB | June 30, 2025 US$", ""),
        ("Three months ended June 30,\n2024 2025\nRMB RMB US$", ""),
        (
            "Three months ended June 30, | Six months ended June 30,\n2024 | 2025 | 2024 | 2025\n"
            "RMB | RMB | US$ | RMB | RMB | US$",
            " | 900,000 | 950,000 | 132,615",
        ),
    ],
)
def test_two_currencies_give_the_companys_own_with_earnings_per_share_and_per_ads(heading, more):
    found = card(QUARTERLY, IN_TWO_CURRENCIES.format(*(row + more for row in SIDE_BY_SIDE), heading=heading))
    assert found["revenue"] == (440e6, 400e6, "CNY", 3)
    assert found["eps"] == (0.88, 1, "CNY per share", 3)
    assert found["eps_per_ads"] == (3.52, 4, "CNY per share", 3)


@pytest.mark.parametrize(
    ("heading", "currency"),
    [
        ("SEKm | Apr-Jun 2025 | Apr-Jun 2024 | Jan-Jun 2025 | Jan-Jun 2024", "SEK"),
        ("Apr–Jun | Apr–Jun | Jan–Jun | Jan–Jun\nMSEK | 2025 | 2024 | 2025 | 2024", "SEK"),
        ("EUR million | 4-6/2025 | 4-6/2024 | 1-6/2025 | 1-6/2024", "EUR"),
        ("€m | Q2/2025 | Q2/2024 | H1/2025 | H1/2024", "EUR"),
        ("(in millions of Colombian pesos) | 2Q25 | 2Q24 | 6M 2025 | 6M 2024", "COP"),
        (
            "(Millions of yen)\nThree months ended | Six months ended\n"
            "2025-06-30 | 2024-06-30 | 2025-06-30 | 2024-06-30",
            "JPY",
        ),
        ("CHF m\n3 months to | 6 months to\n30.06.2025 | 30.06.2024 | 30.06.2025 | 30.06.2024", "CHF"),
    ],
)
def test_an_ifrs_statement_is_read_under_any_of_its_headings(heading, currency):
    found = card(
        QUARTERLY,
        f"""Consolidated statement of profit or loss
{heading}
Net sales | 1 440 | 1 400 | 2 850 | 2 790
Operating result | 60 | 70 | 130 | 140
Profit for the period | 45 | 51 | 95 | 101
Profit attributable to:
Owners of the parent | 44 | 50 | 94 | 100
Non-controlling interests | 1 | 1 | 1 | 1
Earnings per share before dilution, {currency} | 0.90 | 1.02 | 1.92 | 2.04
Earnings per share after dilution, {currency} | 0,88 | 1,00 | 1,88 | 2,00""",
    )
    assert found["revenue"] == (1440e6, 1400e6, currency, 3)
    assert (found["operating_income"][0], found["net_income"][0]) == (60e6, 44e6)
    assert found["eps"] == (0.88, 1, f"{currency} per share", 3)


HALF_YEAR = """Revenue rose 10% to £440.0m (2024: £400.0m).
Condensed consolidated income statement
Six months ended | Six months ended | Year ended
30 June 2025 | 30 June 2024 | 31 December 2024
Note | £m | £m | £m
Revenue | 2 | 440.0 | 400.0 | 850.0
Profit for the period | 44.0 | 50.0 | 99.0
{}"""


@pytest.mark.parametrize(
    "eps",
    ["Diluted earnings per share (pence) | 11 | 8.8 | 10.0 | 19.8", "Diluted EPS | 8.8p | 10.0p | 19.8p"],
)
def test_a_half_year_has_a_card_that_says_so_and_pence_are_not_pounds(eps, owner_client):
    found = card(HALF_YEARLY, HALF_YEAR.format(eps))
    assert (found["revenue"], found["eps"]) == ((440e6, 400e6, "GBP", 6), (0.088, 0.1, "GBP per share", 6))
    assert "the half-year ended 2025-06-30" in run_text("results", "ACME")
    assert "Results: half-year to Jun 30, 2025" in words(owner_client.get("/holdings/ACME/"))


def test_a_half_years_sums_are_told_as_such_and_are_no_quarter_for_tripwires_or_valuation():
    card(HALF_YEARLY, HALF_YEAR.format(""))
    figures = figures_as_of(acme(), at("2025-07-26"))
    lead = results_findings(figures).facts[0]
    assert lead.text == "ACME reported half-year revenue of 440 million GBP, up 10.0% on a year earlier."
    assert "revenue_growth_pct" in lead.values and "revenue" not in lead.values
    assert figures.releases == []


@pytest.mark.parametrize(
    ("title", "text", "revenue"),
    [
        (QUARTERLY, "Net sales amounted to MSEK 440 (400).", (440e6, None, "SEK", 3)),
        (QUARTERLY, "Net sales rose by 20% to SEK 440 million (367).Costs fell.", (440e6, None, "SEK", 3)),
        (QUARTERLY, "Revenue was EUR 440.0 (400.0) million.", (440e6, None, "EUR", 3)),
        (HALF_YEARLY, "Group revenue rose 10% to £440.0m (2024: £400.0m).", (440e6, None, "GBP", 6)),
        (INTERIM, "Net sales amounted to SEK 850m (790).", (850e6, None, "SEK", 6)),
        (INTERIM, "Quarter 2, 2025\nNet sales amounted to SEK 440m (400).", (440e6, None, "SEK", 3)),
        (INTERIM, "April - June 2025\nSales rose 10% and amounted to SEK 440m.", (440e6, None, "SEK", 3)),
        (ANNUAL, "Revenues were 440.5 billion yen.", (440.5e9, None, "JPY", 12)),
        (ANNUAL, "This activity had sales of €90 million in 2024, up 5%.", None),
    ],
)
def test_a_plain_sentence_gives_the_period_that_the_headline_announces(title, text, revenue):
    assert card(title, text).get("revenue") == revenue


@pytest.mark.parametrize(
    ("said", "revenue"),
    [("Over the year, sales rose by 10% in all, at €440.0 million.", (440e6, 400e6, "EUR", 12)), ("", None)],
)
def test_columns_with_only_their_years_count_once_a_sentence_confirms_them(said, revenue):
    table = "Key figures (€ millions) | 2023 | 2024\nSales | 400.0 | 440.0\nNet profit | 50.0 | 44.0"
    assert card(ANNUAL, f"{table}\n{said}").get("revenue") == revenue


def test_a_year_does_not_stand_in_for_an_announced_quarter_that_could_not_be_read():
    table = "Statements of Income\n(In millions)\nYear Ended June 30,\n2025 | 2024\nRevenue | $1,700 | $1,500"
    assert card("Acme Reports Fourth Quarter and Full Year Results", table) == {}


@pytest.mark.parametrize("headline", [QUARTERLY, "Acme Robots Inc. interim report, second quarter 2025"])
def test_a_6_k_from_the_sec_has_a_card_and_leads_the_pool_with_earnings_per_ads(headline, sec_server):
    heading = "Three months ended June 30,\n2024 | 2025 | 2025\nRMB | RMB | US$"
    lines = [headline, *IN_TWO_CURRENCIES.format(*SIDE_BY_SIDE, heading=heading).splitlines()]
    exhibit = "<html><body>" + "".join(f"<p>{line}</p>" for line in lines)
    sec_server.add_company("ACME", "Acme Robots Inc.")
    sec_server.file("ACME", "6-K", "See the exhibit.", "2025-07-25 06:30", exhibits={"EX-99.1": exhibit})
    assert refresh_filings(acme(), at("2025-07-25")) is None
    assert "Diluted earnings per ADS 3.52 CNY" in " ".join(run_text("results", "ACME").split())
    assert results_findings(figures_as_of(acme(), at("2025-07-26"))).facts[0].text == (
        "ACME reported quarterly revenue of 440 million CNY, up 10.0%, and diluted earnings per ADS of "
        "3.52 CNY, down 12.0% on a year earlier."
    )


def expect(revenue, eps, currency):
    snapshots.save(acme(), Estimates(JUNE, currency, revenue, eps), at("2025-07-20"))


def test_a_half_years_call_is_not_set_against_a_quarters_consensus():
    expect(Decimal("220e6"), None, "GBP")
    card(HALF_YEARLY, HALF_YEAR.format(""))
    said = "Welcome to our earnings call on the results.\nRevenue was £440 million, up 10%."
    publish(acme(), said, at("2025-07-25", 18), "transcript", title="Acme plc earnings call")
    assert run_json("guidance", "ACME") == []


@pytest.mark.parametrize(("note", "verdicts"), [("", ["below"]), ("Each ADS represents two shares.", [])])
def test_an_ordinary_shares_eps_is_not_set_against_the_consensus_for_an_ads(note, verdicts):
    expect(None, Decimal("1.76"), "USD")
    card(QUARTERLY, f"The quarter ended June 30, 2025.\nDiluted EPS was $0.88.\n{note}")
    assert [row["verdict"] for row in run_json("guidance", "ACME")] == verdicts

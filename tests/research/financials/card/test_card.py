from datetime import date
from decimal import Decimal

import pytest
from django.utils import timezone

from debate.claim_check import check_claim
from debate.inputs.gather import freeze_look, look_at
from debate.inputs.theses import add_tripwire
from debate.models import Crossing
from research.financials.as_of import figures_as_of
from research.financials.card.card import results_card
from research.financials.card.facts import results_findings
from research.financials.filed.store import store_company_facts
from research.market import snapshots, yahoo
from research.market.types import Estimates
from research.models import Company, Document, PriceBar
from tests.research.financials.made_up import acme, at, first_quarter
from tests.support.commands import run_json, run_text
from tests.support.holdings import hold, publish
from tests.support.pages import parsed, words
from tests.support.releases import publish_results

MARCH, JUNE = date(2025, 3, 31), date(2025, 6, 30)


def june(**figures):
    return publish_results(acme(), JUNE, at("2025-07-25"), **figures)


def results(*options):
    rows = run_json("results", "ACME", *options)
    return {(row["measure"], row["segment"], row["basis"]): row for row in rows}


def file_quarter(end, filed, revenue, eps):
    start = date(end.year, end.month - 2, 1)

    def concept(unit, value):
        row = {"start": str(start), "end": str(end), "val": value, "form": "10-Q", "filed": filed}
        return {"units": {unit: [row]}}

    concepts = {"Revenues": concept("USD", revenue), "EarningsPerShareDiluted": concept("USD/shares", eps)}
    store_company_facts(acme(), {"facts": {"us-gaap": concepts}})


def test_the_command_gives_whole_units_and_each_figures_row():
    document = june()
    rows = results()
    revenue = rows["revenue", None, "gaap"]
    assert (revenue["value"], revenue["year_ago"], revenue["unit"]) == (440_000_000, 400_000_000, "USD")
    assert (revenue["quote"], revenue["document"]) == ("Total revenue | 440 | 400", document.pk)
    assert (rows["eps", None, "gaap"]["value"], rows["revenue", "Cloud", "gaap"]["value"]) == (0.88, 300e6)
    assert all(document.text[row["start"] : row["end"]] == row["quote"] for row in rows.values())
    assert "$440 million" in run_text("results", "ACME")


def test_as_of_shows_the_quarter_that_was_known_then():
    june()
    publish_results(acme(), MARCH, at("2025-04-25"), revenue=(410, 390))
    assert results("--as-of", "2025-07-01")["revenue", None, "gaap"]["value"] == 410e6
    assert results("--as-of", "2025-04-01") == {}
    assert "No results of ACME are known" in run_text("results", "ACME", "--as-of", "2025-04-01")


def test_results_stand_against_guidance_and_the_consensus_from_before_them():
    first_quarter("For the second quarter, we expect revenue of $400 million to $420 million.")
    for day, revenue in (("2025-07-20", "460e6"), ("2025-07-28", "440e6")):
        snapshots.save(acme(), Estimates(JUNE, "USD", Decimal(revenue), Decimal("0.88")), at(day))
    june()
    revenue, eps = (results()[measure, None, "gaap"] for measure in ("revenue", "eps"))
    assert (revenue["guidance"]["high"], revenue["guidance"]["verdict"]) == (420e6, "above")
    assert (revenue["consensus"]["low"], revenue["consensus"]["verdict"]) == (460e6, "below")
    assert eps["consensus"]["verdict"] == "within"


def test_gaap_eps_is_not_set_against_a_consensus_for_adjusted_eps():
    snapshots.save(acme(), Estimates(JUNE, "USD", None, Decimal("1.10")), at("2025-07-20"))
    june(extra="We also use non-GAAP measures.")
    assert results()["eps", None, "gaap"]["consensus"] is None


def test_filed_accounts_stand_in_when_they_are_ahead_of_the_releases():
    publish_results(acme(), MARCH, at("2025-04-25"))
    file_quarter(JUNE, "2025-08-01", 450_000_000, 0.9)
    revenue = results()["revenue", None, "gaap"]
    assert (revenue["value"], revenue["document"]) == (450e6, None)


def test_a_figure_that_the_filed_accounts_contradict_is_withheld_and_named():
    june()
    file_quarter(JUNE, "2025-08-01", 300_000_000, 0.88)
    card = results_card(figures_as_of(acme(), at("2025-08-05")))
    assert not card.row("revenue") and not card.row("gross_margin") and card.row("eps")
    assert card.gaps == (
        "Results: withheld revenue: the release gives $440 million, and the 10-Q $300 million",
    )


def test_a_newer_release_that_cannot_be_read_is_a_named_gap():
    publish_results(acme(), MARCH, at("2025-04-25"))
    text = "Acme Reports Second Quarter Results\nThe figures are in the letter on our website."
    publish(acme(), text, at("2025-07-25"), "release", title="Acme Reports Second Quarter Results")
    (gap,) = results_findings(figures_as_of(acme(), at("2025-07-26"))).gaps
    assert gap == "Results: no figures could be read from “Acme Reports Second Quarter Results” of 2025-07-25"


@pytest.mark.parametrize(("others", "found"), [((), True), (("ZETA",), False)])
def test_a_saved_release_that_was_stored_as_a_newsletter_counts_if_it_is_about_one_company(others, found):
    june(kind="newsletter").companies.add(*(Company.objects.create(ticker=ticker) for ticker in others))
    assert bool(results()) == found


def test_an_undated_release_is_placed_by_its_numbered_quarter():
    text = "Statements of Income\n(In millions)\nSecond Quarter\n2025 | 2024\nRevenue | 440 | 400"
    Document.objects.filter(pk=publish(acme(), text, kind="release").pk).update(published_at=None)
    assert results()["revenue", None, "gaap"]["period"] == "fiscal quarter Q2 2025"


def test_earlier_quarters_come_from_filings_releases_and_their_year_before():
    june()
    file_quarter(MARCH, "2025-05-01", 410_000_000, 0.7)
    quarters = results_card(figures_as_of(acme(), at("2025-07-26"))).quarters
    assert [quarter.revenue for quarter in quarters] == [400e6, None, None, 410e6, 440e6]


def test_eps_from_before_a_split_is_left_out_of_the_chart():
    publish_results(acme(), MARCH, at("2025-04-25"), eps=("8.00", "7.00"))
    PriceBar.objects.create(company=acme(), date=date(2025, 6, 2), close=20, split=10)
    june()
    quarters = results_card(figures_as_of(acme(), at("2025-07-26"))).quarters
    assert [float(quarter.eps) for quarter in quarters if quarter.eps] == [1.0, 0.88]


def test_the_morning_after_a_release_leads_the_pool_and_fires_tripwires():
    company = hold()
    add_tripwire(company, "gross margin below 44%")
    add_tripwire(company, "revenue growth above 20%")
    document = publish_results(company)
    items = [
        item for item in freeze_look(look_at(company, None)).items if item.fact.topic.startswith("results.")
    ]
    assert items[0].new and items[0].fact.document_id == document.pk
    assert items[0].fact.text == (
        "ACME reported quarterly revenue of $440 million, up 10.0%, and diluted EPS of $0.88, down 12.0% "
        "on a year earlier."
    )
    assert all(check_claim(item.fact.text, [item.fact.text]).stands for item in items)
    assert "gross margin was 40.0%" in Crossing.objects.get().text


def test_a_fund_has_no_card():
    june()
    Company.objects.update(is_fund=True)
    assert results_card(figures_as_of(acme(), timezone.now())).release is None


def test_the_holdings_page_links_each_figure_to_its_row_and_draws_the_quarters(owner_client):
    june()
    card = parsed(owner_client.get("/holdings/ACME/")).css_first(".results")
    link = card.css_first("td a")
    assert link.text() == "$440M"
    assert "Total revenue" in words(owner_client.get(link.attributes["href"]), "#passage")
    assert [text.text() for text in card.css(".latest .amount")] == ["440", "0.88"]


def test_a_release_without_tables_is_read_from_sentences_that_report_the_quarter():
    first_quarter(
        "“We are on a path to $10 billion in revenue,” said its chief executive.",
        "Diluted earnings per share were $0.21.",
        "For the full year, revenue was $1.9 billion.",
    )
    assert {key: row["value"] for key, row in results().items()} == {("eps", None, "gaap"): 0.21}


def test_growth_from_next_to_nothing_is_told_as_two_amounts():
    june(eps=("1.28", "0.07"))
    assert (
        "EPS of $1.28, against $0.07 a year earlier"
        in results_findings(figures_as_of(acme(), at("2025-07-26"))).facts[0].text
    )


@pytest.mark.parametrize(
    ("said", "shown", "value", "unit"),
    [
        ("¥310 billion", "310 billion JPY", 310e9, "JPY"),
        ("NT$839 billion", "839 billion TWD", 839e9, "TWD"),
        ("SEK 4.2 billion", "4.2 billion SEK", 4.2e9, "SEK"),
        ("$1.2 trillion", "$1.2 trillion", 1.2e12, "USD"),
        ("310 million", "310 million", 310e6, "money"),
    ],
)
def test_a_sum_keeps_its_currency_and_scale_and_an_unknown_currency_stays_unknown(said, shown, value, unit):
    first_quarter(f"Revenue was {said}, up 5%.", f"For the full year, we expect revenue of {said}.")
    revenue, (guided,) = results()["revenue", None, "gaap"], run_json("guidance", "ACME")
    assert (revenue["value"], revenue["unit"]) == (guided["expected"]["low"], guided["unit"]) == (value, unit)
    for command in ("results", "guidance"):
        text = " ".join(run_text(command, "ACME").split())
        assert f" {shown}" in text and ("$" in text) == (unit == "USD")


def test_a_margin_does_not_take_its_profits_growth():
    first_quarter("Revenue was $310 million, up 5%. Operating income was $28 million, up 3%.")
    (margin,) = (line for line in run_text("results", "ACME").splitlines() if "Operating margin" in line)
    assert margin.split() == ["Operating", "margin", "9.0%"]


def statement(heading, *rows, said=""):
    opening = "Acme Robots Inc. Reports Second Quarter Results\nThe quarter ended June 30, 2025."
    lines = [opening, said, "Consolidated Statements of Income", "(In millions)", heading, *rows]
    publish(acme(), "\n".join(filter(None, lines)), at("2025-07-25"), "release")
    return {key[0]: (row["value"], row["year_ago"], row["unit"]) for key, row in results().items()}


def test_a_longer_period_under_stacked_headings_is_not_taken_for_the_quarter():
    heading = "Three Months Ended\nSix Months Ended June 30, | June 30,\n2025 | 2024 | 2025 | 2024"
    assert statement(heading, "Revenue | $850 | $790 | $440 | $400")["revenue"] == (440e6, 400e6, "USD")


def test_a_title_with_each_periods_date_adds_no_columns():
    heading = "For the 13 Weeks Ended June 29, 2025 and June 30, 2024\n2025 | 2024 | Change | Change"
    found = statement(
        heading, "Revenue | $440 | $400 | 40 | 10.0", "Diluted EPS | (0.90) | 0.30 | (1.20) | NM"
    )
    assert (found["revenue"][:2], found["eps"][:2]) == ((440e6, 400e6), (-0.9, 0.3))


def test_a_column_that_translates_the_quarter_into_dollars_is_left_out():
    heading = "Three Months Ended\nJune 30, 2024 | June 30, 2025 | June 30, 2025\nRMB | RMB | US$"
    assert statement(heading, "Total revenues | 400 | 440 | 61")["revenue"] == (440e6, 400e6, "CNY")


@pytest.mark.parametrize(
    ("said", "found", "withheld"),
    [
        ("Revenue for the quarter was $0.4 billion.", {"revenue": 440e6}, ""),
        (
            "Revenue for the quarter was $120 million.",
            {},
            "its table gives $440 million, and its text $120 million",
        ),
        (
            "Revenue for the quarter was $1.9 billion.",
            {},
            "its table gives $440 million, and its text $1.9 billion",
        ),
        (
            "Diluted EPS for the quarter was $0.88.",
            {"revenue": 440e6},
            "$0.88, and nothing else bears that out",
        ),
    ],
)
def test_a_table_is_set_against_the_releases_own_sentences(said, found, withheld):
    rows = statement(
        "Three Months Ended June 30,\n2025 | 2024", "Revenue | $440 | $400", "Net income | 44 | 50", said=said
    )
    assert {key: rows[key][0] for key in ("revenue", "eps") if key in rows} == found
    shown = " ".join(run_text("results", "ACME").split())
    assert withheld in shown and ("withheld" in shown) == bool(withheld)


@pytest.mark.parametrize(("methodology", "verdict"), [("gaap", "below"), ("nongaap", None)])
def test_eps_meets_the_consensus_on_its_own_basis_for_a_quarter_of_12_weeks(
    methodology, verdict, yahoo_server
):
    coming = {"period": "0q", "endDate": "2025-06-30", "earningsEstimate": {"avg": 1, "numberOfAnalysts": 5}}
    trend = {"earningsTrend": {"trend": [coming], "defaultMethodology": methodology}}
    yahoo_server.serve("summary", "ACME", {"quoteSummary": {"result": [trend]}})
    snapshots.save(acme(), yahoo.summary("ACME")[0], at("2025-06-20"))
    publish_results(acme(), date(2025, 6, 7), at("2025-07-01"), extra="We also use non-GAAP measures.")
    consensus = results()["eps", None, "gaap"]["consensus"]
    assert (consensus and consensus["verdict"]) == verdict

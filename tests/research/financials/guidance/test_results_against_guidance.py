import json
from datetime import date
from decimal import Decimal

import pytest
from django.utils import timezone

from debate.claim_check import check_claim
from research.comparisons import compare_pending
from research.financials.as_of import figures_as_of
from research.financials.filed.store import store_company_facts
from research.financials.guidance.facts import guidance_facts
from research.market import snapshots
from research.market.types import Estimates
from research.models import Company, Document, PriceBar
from tests.research.financials.made_up import (
    JUNE,
    MARCH,
    SEPTEMBER,
    acme,
    at,
    first_quarter,
    release,
    second_quarter,
)
from tests.support.commands import run_json, run_text
from tests.support.holdings import publish

PROMISE = "For the second quarter, we expect revenue of $400 million to $420 million."


def verdicts(ticker="ACME", *options):
    return {
        (row["period"][-10:], row["measure"], row["basis"]): row["verdict"]
        for row in run_json("guidance", ticker, *options)
        if row["result"]
    }


def facts(day, company=None):
    compare_pending(timezone.now())
    return guidance_facts(figures_as_of(company or acme(), at(day, 23)))


@pytest.mark.parametrize(
    ("revenue", "verdict"),
    [
        ("$399 million", "below"),
        ("$400 million", "within"),
        ("$420.4 million", "within"),
        ("$421 million", "above"),
    ],
)
def test_a_result_is_above_within_or_below(revenue, verdict):
    second_quarter(f"Revenue was {revenue}.")  # The guided may arrive after the result.
    assert verdicts() == {}
    first_quarter(PROMISE)
    assert verdicts() == {("2025-06-30", "revenue", "gaap"): verdict}


def test_a_result_that_is_rounded_too_far_gets_no_verdict():
    first_quarter("For the second quarter, we expect revenue of $43 billion, plus or minus 2%.")
    second_quarter("Revenue was $44 billion.")
    assert list(verdicts().values()) == [None]


def test_a_result_that_is_not_plainly_reported_is_no_miss():
    first_quarter(PROMISE)
    second_quarter("Before the recall, the pilot had revenue of $390 million.")
    assert verdicts() == {}


def test_a_miss_is_a_cited_fact_from_the_day_of_the_results():
    first_quarter(PROMISE)
    results = second_quarter("Revenue fell 4% to $380 million.")
    assert [fact.topic for fact in facts("2025-07-24")] == ["results.guidance"]
    (fact,) = facts("2025-07-25")
    assert fact.text == (
        "ACME's revenue for the quarter ended 2025-06-30 came to $380 million, below the guidance of "
        "$400 million to $420 million that it gave on 2025-04-25."
    )
    assert (fact.topic, fact.direction, fact.document_id) == ("signal.results", -1, results.pk)
    assert results.text[slice(*fact.span)] == "Revenue fell 4% to $380 million."
    assert check_claim(fact.text, [fact.text]).stands


@pytest.mark.parametrize(
    ("guided", "result"),
    [
        ("For the full year, we expect gross margin of 40% to 42%.", "Gross margin was 38.0%."),
        ("For the third quarter, we expect gross margin of 40% to 42%.", "Gross margin was 38.0%."),
        ("For the second quarter of 2027, we expect gross margin of 40% to 42%.", "Gross margin was 38.0%."),
        ("For the September quarter, we expect gross margin of 40% to 42%.", "Gross margin was 38.0%."),
        ("For Q2, we expect non-GAAP gross margin of 40% to 42%.", "Gross margin was 38.0%."),
        ("For Q2, we expect gross margin of 40% to 42%.", "Non-GAAP gross margin was 38.0%."),
        (
            "Non-GAAP gross margin was 41.0%. For Q2, we expect gross margin of 40%.",
            "Gross margin was 38.0%.",
        ),
        ("Unless otherwise noted, figures are non-GAAP. For Q2, we expect EPS of $1.00.", "EPS was $0.50."),
        ("For Q2, we expect gross margin of 40% to 42%.", "Operating margin was 38.0%."),
        ("For Q2, we expect gross margin of 40% to 42%.", "Gross margin for the first half was 38.0%."),
        ("For Q2, we expect gross margin of 40% to 42%.", "Gross margin in the first quarter was 38.0%."),
        ("On a non-GAAP basis, we expect Q2 gross margin of 40%.", "Gross margin was 38.0%."),
        ("For Q2, we expect gross margin of 40%, excluding amortization.", "Gross margin was 38.0%."),
        (PROMISE, "Revenue was $390 million in the year-ago quarter."),
        (PROMISE, "Service revenue was $390 million."),
        (PROMISE, "Cloud had a good quarter, with revenue of $390 million."),
        (PROMISE, "We fell short of our revenue guidance of $410 million."),
        (PROMISE, "Revenue was $39 million."),
    ],
)
def test_different_measures_and_periods_are_never_paired(guided, result):
    first_quarter(guided)
    second_quarter(result)
    assert len(run_json("guidance", "ACME")) <= 1
    assert verdicts() == {}


def test_guidance_is_not_held_against_a_later_quarter():
    first_quarter("For the next quarter, we expect revenue of $400 million to $420 million.")
    release("Third", SEPTEMBER, "2025-10-25", "Revenue was $450 million.")
    assert verdicts() == {}


def test_a_years_guidance_meets_the_years_result():
    first_quarter("For the full year, we expect revenue of $1.60 billion to $1.65 billion.")
    release(
        "Fourth",
        "December 31, 2025",
        "2026-02-05",
        "Revenue was $450 million.",
        "Full-year revenue was $1.70 billion.",
    )
    (row,) = run_json("guidance", "ACME")
    assert (row["period"], row["verdict"], row["result"]["value"]) == (
        "the year ended 2025-12-31",
        "above",
        1.7e9,
    )


def test_a_warning_between_reports_replaces_the_guidance():
    first_quarter(PROMISE)
    warning = "We now expect second quarter revenue of $370 million to $385 million."
    publish(acme(), warning, at("2025-06-10"), "release", title="Acme Updates Its Outlook")
    (fact,) = facts("2025-06-10")
    assert "was lowered: it is now $370 million to $385 million" in fact.text
    assert fact.direction == -1
    second_quarter("Revenue was $380 million.")
    (row,) = run_json("guidance", "ACME")
    assert (row["verdict"], row["replaced"]) == ("within", "$400 million to $420 million")


def test_news_of_a_takeover_makes_no_guidance():
    first_quarter()
    deal = "Gearworks expects second quarter revenue of $300 million."
    publish(acme(), deal, at("2025-05-10"), "release", title="Acme to Acquire Gearworks")
    assert run_json("guidance", "ACME") == []


def test_undated_guidance_waits_for_its_date():
    release("First", MARCH, None, PROMISE)
    second_quarter("Revenue was $380 million.")
    assert verdicts() == {}
    assert "--published" in run_text("guidance", "ACME")
    Document.objects.filter(published_at=None).update(published_at=at("2025-04-25"))
    assert list(verdicts().values()) == ["below"]


def test_a_split_voids_guidance_for_the_old_share():
    first_quarter("For the second quarter, we expect EPS of $2.00 to $2.10.")
    second_quarter("EPS was $1.04.")
    assert list(verdicts().values()) == ["below"]
    PriceBar.objects.create(company=acme(), date=date(2025, 6, 2), close=50, split=2, source="file")
    assert verdicts() == {}


@pytest.mark.parametrize(
    ("earnings", "verdict"),
    [("EPS was $0.90.", "below"), ("EPS was $0.90. Non-GAAP EPS was $1.10.", "above")],
)
def test_results_meet_the_consensus_from_before_them(earnings, verdict):
    for day, revenue in (("2025-07-20", "400e6"), ("2025-07-28", "380e6")):
        snapshots.save(acme(), Estimates(date(2025, 6, 30), "USD", Decimal(revenue), Decimal(1)), at(day))
    release("Second", JUNE, "2025-07-25", "Revenue was $380 million.", earnings)
    assert list(verdicts().values()) == ["below", verdict]
    assert "below the analysts' consensus of $400 million" in facts("2025-07-30")[0].text


def test_apples_year(samples):
    run_json(
        "ingest", *samples.glob("sec/8k/AAPL_EX*"), *samples.glob("transcripts/AAPL*"), "--ticker", "AAPL"
    )
    rows = run_json("guidance", "AAPL")
    found = {
        (row["period"][-5:], row["measure"]): (
            row["expected"]["worded"] or (row["expected"]["low"], row["expected"]["high"]),
            round(row["result"]["value"], 1),
            row["verdict"],
        )
        for row in rows
        if row["result"] and row["measure"] != "tax_rate" and not row["segment"]
    }
    assert found == {
        ("03-29", "revenue_growth"): ("low to mid single digits", 5.1, "within"),
        ("03-29", "gross_margin"): ((46.5, 47.5), 47.1, "within"),
        ("03-29", "operating_expenses"): ((15.1e9, 15.3e9), 15_278e6, "within"),
        ("06-28", "revenue_growth"): ("low to mid single digits", 9.6, "above"),
        ("06-28", "gross_margin"): ((45.5, 46.5), 46.5, "within"),
        ("06-28", "operating_expenses"): ((15.3e9, 15.5e9), 15_516e6, "within"),
        ("09-27", "revenue_growth"): ("mid to high single digits", 7.9, "within"),
        ("09-27", "gross_margin"): ((46, 47), 47.2, "above"),
        ("09-27", "operating_expenses"): ((15.6e9, 15.8e9), 15_914e6, "above"),
    }
    assert [row["period"] for row in rows if not (row["result"] or row["quoted"])] == [
        "Q1 of fiscal 2026"
    ] * 3
    texts = dict(Document.objects.values_list("pk", "text"))
    for cited in (row[side] for row in rows for side in ("expected", "result") if row[side]):
        assert texts[cited["document"]][cited["start"] : cited["end"]] == cited["quote"]
    apple = Company.objects.get(ticker="AAPL")
    in_august = [fact for fact in facts("2025-08-01", apple) if fact.topic.startswith("signal.")]
    assert len(in_august) == 3
    assert all("quarter ended 2025-06-28" in fact.text for fact in in_august)


def test_nvidias_rounded_revenue_waits_for_the_filed_figure(samples):
    run_json("ingest", *samples.glob("transcripts/NVDA*"), "--ticker", "NVDA")
    # The call gives revenue only in passing, and rounded.
    assert list(verdicts("NVDA").values()) == ["below", "below"]
    filed = json.loads((samples / "sec/companyfacts/CIK0001045810.json").read_text())
    store_company_facts(Company.objects.get(ticker="NVDA"), filed)
    assert verdicts("NVDA", "--as-of", "2025-08-26") == {
        ("2025-04-27", "revenue", "gaap"): "above",
        ("2025-04-27", "gross_margin", "gaap"): "below",
        ("2025-04-27", "gross_margin", "adjusted"): "below",
    }
    assert verdicts("NVDA")["2025-07-27", "revenue", "gaap"] == "above"

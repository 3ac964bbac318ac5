import pytest

from research.documents.ingest import ingest
from research.financials.as_of import figures_as_of
from research.financials.guidance.facts import guidance_facts
from tests.research.financials.made_up import acme, at, first_quarter, release, second_quarter
from tests.support.commands import run_json, run_text
from tests.support.holdings import publish
from tests.support.pdfs import pdf_of

FOR_THE_YEAR = "For the full year, we expect revenue of $1.60 billion to $1.65 billion."
NOT_PLAIN = "Once the strike is counted in, full-year revenue should land nearer $1.4 billion."


def stated(ticker="ACME"):
    rows = run_json("guidance", ticker)
    return [(row["measure"], row["expected"]["low"], row["expected"]["high"]) for row in rows if row["unit"]]


def test_what_is_not_plain_is_listed_in_the_companys_words(owner_client):
    document = first_quarter(NOT_PLAIN)

    (row,) = run_json("guidance", "ACME")

    cited = row["expected"]
    assert (row["quoted"], row["measure"], row["change"], cited["low"]) == (True, None, None, None)
    assert document.text[cited["start"] : cited["end"]] == cited["quote"] == NOT_PLAIN
    assert "Once the strike" in run_text("guidance", "ACME")
    assert f"“{NOT_PLAIN}”" in owner_client.get("/holdings/ACME/guidance/").text


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        (NOT_PLAIN, None),
        ("We are lowering our full-year revenue guidance.", None),
        ("Once the strike is counted in, third quarter revenue should land nearer $300 million.", "below"),
        ("Once the strike is counted in, full-year capex should land nearer $40 million.", "below"),
    ],
)
def test_no_miss_is_told_against_guidance_that_may_have_been_revised(later, verdict):
    first_quarter(FOR_THE_YEAR)
    second_quarter(later)
    release("Fourth", "December 31, 2025", "2026-02-05", "Full-year revenue was $1.45 billion.")

    (row,) = [row for row in run_json("guidance", "ACME") if row["result"]]

    assert (row["verdict"], row["revised"]) == (verdict, None if verdict else "2025-07-25")
    facts = guidance_facts(figures_as_of(acme(), at("2026-02-05", 23)))
    assert any("below the guidance" in fact.text for fact in facts) == bool(verdict)


def test_no_change_is_worked_out_across_a_figure_that_is_only_quoted():
    first_quarter(FOR_THE_YEAR)
    second_quarter(NOT_PLAIN)
    release("Third", "September 30, 2025", "2025-10-25", "We expect full-year revenue of $1.5 billion.")

    assert [row["change"] for row in run_json("guidance", "ACME") if row["unit"]] == [None]


def test_a_range_in_cents_is_found_in_a_pdfs_bullet():
    lines = [
        "Acme Robots Inc. Reports Fourth Quarter and Fiscal 2025 Results",
        "Acme Robots Inc. today announced financial results for its quarter ended June 30, 2025.",
        "Fiscal 2026 Outlook",
        "For the twelve month period ending 30 June 2026, the Company expects:",
        "- Adjusted EPS of 81-85 cents per share, which includes flat earnings in constant currency.",
        "This release contains forward-looking statements.",
    ]
    ingest(pdf_of(["\n".join(lines)]), "release.pdf", acme(), at("2025-08-15"))

    (row,) = run_json("guidance", "ACME")

    assert (row["measure"], row["basis"], row["period"]) == ("eps", "adjusted", "fiscal 2026")
    assert (row["expected"]["low"], row["expected"]["high"]) == (0.81, 0.85)


def test_a_raised_target_beside_withdrawn_guidance_is_no_raise(owner_client):
    first_quarter(
        "Efficiency Plan 2025 target increased 40% to $70 million.", "Full year 2025 guidance withdrawn."
    )

    assert [row["change"] for row in run_json("guidance", "ACME")] == ["withdrawn", None]
    assert "Raised" not in owner_client.get("/holdings/ACME/guidance/").text


def test_the_quarter_after_december_runs_to_march():
    said = "For the first quarter 2026, we expect revenue of $400 million."
    release("Fourth", "December 31, 2025", "2026-02-05", said)
    assert [row["period"] for row in run_json("guidance", "ACME")] == ["the quarter to about March 2026"]


def test_a_call_with_no_quarters_end_keeps_the_name_of_the_quarter_guided():
    said = "For the first quarter 2026, we expect revenue of $400 million."
    publish(acme(), said, at("2026-02-20"), "transcript", title="Acme fourth quarter earnings call")
    assert [row["period"] for row in run_json("guidance", "ACME")] == ["Q1 of fiscal 2026"]


def call(samples, name):
    run_json("ingest", samples / "wide/consecutive_calls" / f"{name}.txt", "--ticker", acme().ticker)


def test_last_years_cash_flow_is_not_guidance(samples):
    call(samples, "HON_2022_Q4")
    assert [each for each in stated() if each[0] == "free_cash_flow"] == [("free_cash_flow", 3.9e9, 4.3e9)]


def test_a_customers_spending_is_not_guidance(samples):
    call(samples, "AMAT_2022_Q1")
    measures = {measure for measure, *_ in stated()}
    assert "revenue" in measures
    assert not measures & {"capital_spending", "segment_capital_spending"}


def test_the_size_of_a_cut_is_not_guidance(samples):
    call(samples, "ADSK_2023_Q3")
    rows = [row for row in run_json("guidance", "ACME") if row["measure"] == "billings"]
    assert [(row["change"], row["expected"]["low"]) for row in rows] == [("cut", None)]


GUIDED_EPS = "For the second quarter, we expect EPS of $1.05 to $1.15."
GUIDED_MARGIN = "For the second quarter, we expect operating margin of 20% to 21%."


@pytest.mark.parametrize(
    ("said", "basis", "verdict"),
    [
        ([GUIDED_EPS], "gaap", "below"),
        (["Adjusted EPS was $1.02.", GUIDED_EPS], "unclear", None),
        (["Adjusted earnings are reconciled below.", GUIDED_EPS], "unclear", None),
        (["Adjusted EPS was $1.02.", GUIDED_EPS.replace("EPS", "GAAP EPS")], "gaap", "below"),
        (["Adjusted EPS was $1.02.", GUIDED_MARGIN], "gaap", "below"),
        (["Adjusted operating income was $80 million.", GUIDED_MARGIN], "unclear", None),
        (["For the second quarter, we expect EBITDA of $90 million to $95 million."], "gaap", None),
        ([NOT_PLAIN], None, None),
    ],
)
def test_guidance_is_not_called_gaap_where_the_company_may_mean_adjusted(said, basis, verdict):
    first_quarter(*said)
    second_quarter("Diluted EPS was $0.88.", "Operating margin was 15.0%.")

    assert [(row["basis"], row["verdict"]) for row in run_json("guidance", "ACME")] == [(basis, verdict)]

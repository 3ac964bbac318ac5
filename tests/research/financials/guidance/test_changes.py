import pytest
from django.utils import timezone

from debate.claim_check import check_claim
from research.comparisons import compare_pending, comparison_findings
from research.financials.as_of import figures_as_of
from research.financials.guidance.changes import all_guidance, current_guidance
from research.models import FigureReading, StatedFigure
from tests.research.financials.made_up import MARCH, acme, at, first_quarter, release, second_quarter
from tests.support.commands import run_json, run_text
from tests.support.holdings import publish

FOR_THE_YEAR = "For the full year, we expect operating income of $200 million to $220 million."


def changes(day, document=None):
    found = [each for each in all_guidance(figures_as_of(acme(), at(day, 23))) if each.is_change]
    return [each for each in found if not document or each.source.document_id == document.pk]


def current(day):
    figures = figures_as_of(acme(), at(day, 23))
    return [f"{each.label}: {each.figure}" for each in current_guidance(figures, all_guidance(figures))]


@pytest.mark.parametrize(
    ("ends", "change"),
    [((210, 230), "raised"), ((180, 200), "cut"), ((200, 220), "kept"), ((205, 215), "narrowed")],
)
def test_a_change_that_is_not_announced_shows_in_the_figures(ends, change):
    first_quarter(FOR_THE_YEAR)
    later = second_quarter(
        "For the full year, we expect operating income of ${} to ${} million.".format(*ends)
    )

    (row,) = run_json("guidance", "ACME")

    assert (row["measure"], row["change"], row["expected"]["low"]) == (
        "operating_income",
        change,
        ends[0] * 1e6,
    )
    assert [each.action for each in changes("2025-07-25", later)] == [change] * (change in ("raised", "cut"))


def test_a_cut_is_a_cited_fact_with_the_figure_before():
    first_quarter(FOR_THE_YEAR)
    said = "We now expect full-year operating income of $180 million to $190 million."
    second_quarter(said)

    (change,) = changes("2025-07-25")
    (fact,) = comparison_findings(figures_as_of(acme(), at("2025-07-25", 23))).facts

    assert (change.words, change.direction, change.is_weighty) == (said, -1, True)
    assert (fact.topic, fact.direction) == ("results.guidance_change", -1)
    assert (
        "is now $180 million to $190 million. On 2025-04-25 it was $200 million to $220 million" in fact.text
    )
    assert check_claim(fact.text, [fact.text]).stands
    assert changes("2025-07-24") == []


def test_the_next_mornings_call_does_not_turn_a_cut_into_kept():
    first_quarter(FOR_THE_YEAR)
    said = "For the full year, we expect operating income of $180 million to $190 million."
    second_quarter(said)
    publish(acme(), said, at("2025-07-26"), "transcript", title="Acme second quarter earnings call")

    assert [row["change"] for row in run_json("guidance", "ACME")] == ["cut"]


def test_withdrawn_guidance_no_longer_stands_and_gets_no_verdict():
    first_quarter(FOR_THE_YEAR)
    said = "The company is withdrawing its full-year guidance."
    notice = publish(acme(), said, at("2025-06-02"), "filing", form="8-K", title="Acme 8-K")
    release("Fourth", "December 31, 2025", "2026-02-05", "Full-year operating income was $150 million.")

    assert current("2025-06-01") == ["operating income: $200 million to $220 million"]
    assert current("2025-06-02") == []
    assert [(each.action, each.words) for each in changes("2025-06-02", notice)] == [("withdrawn", said)]
    assert {(row["change"], row["verdict"]) for row in run_json("guidance", "ACME")} == {("withdrawn", None)}
    assert "withdrawn" in run_text("guidance", "ACME")


def test_a_lower_tax_rate_or_one_segments_outlook_is_not_weighty():
    first_quarter("For the full year, we expect a tax rate of 25% and Cloud revenue of $90 million.")
    second_quarter("For the full year, we expect a tax rate of 22% and Cloud revenue of $95 million.")

    assert {(each.label, each.is_weighty) for each in changes("2025-07-25")} == {
        ("tax rate", False),
        ("Cloud revenue", False),
    }
    assert [row["measure"] for row in run_json("guidance", "ACME")] == ["tax_rate", "segment_revenue"]


def test_the_companys_own_name_is_no_segment():
    first_quarter("For the full year, Acme's revenue is expected to be $1.6 billion.")
    assert current("2025-05-01") == ["revenue: about $1.6 billion"]


def test_a_result_given_only_on_the_call_meets_its_guidance():
    first_quarter("For the second quarter, we expect EPS of 54-58 cents and capex of at least $30 million.")
    said = "Diluted earnings per share came in at 61 cents. Capital expenditures were $33 million."
    publish(acme(), said, at("2025-07-25"), "transcript", title="Acme second quarter earnings call")

    verdicts = {row["measure"]: row["verdict"] for row in run_json("guidance", "ACME")}

    assert verdicts == {"eps": "above", "capital_spending": "within"}
    assert current("2025-07-25") == []


def test_guidance_whose_period_is_in_doubt_is_still_listed(owner_client):
    release("First", MARCH, None, "For the full year, we expect net interest income of about $92 billion.")

    (row,) = run_json("guidance", "ACME")

    assert (row["measure"], row["expected"]["low"], row["period_in_doubt"]) == (
        "net_interest_income",
        92e9,
        True,
    )
    assert "Net interest income: about $92 billion" in owner_client.get("/holdings/ACME/guidance/").text


def test_what_older_rules_read_is_read_again_and_nothing_is_deleted():
    first_quarter(FOR_THE_YEAR)
    compare_pending(timezone.now())
    FigureReading.objects.update(version=1)

    assert current("2025-05-01") == ["operating income: $200 million to $220 million"]
    assert list(StatedFigure.objects.order_by("pk").values_list("superseded", flat=True)) == [True, False]


def test_a_cut_that_a_heading_announces_and_a_sentence_gives_is_one_row():
    second_quarter(
        "Acme Lowers Full-Year Guidance",
        "Service revenue grew 14% to $96 million.",
        "Acme lowered its full-year revenue guidance to between $1.60 billion and $1.65 billion, "
        "from between $1.90 billion and $1.95 billion.",
    )
    (row,) = run_json("guidance", "ACME")
    assert (row["measure"], row["change"], row["expected"]["high"]) == ("revenue", "cut", 1.65e9)


def test_guidance_that_was_kept_until_now_is_not_told_as_kept():
    first_quarter("We maintained our guidance all year. For the full year, we now expect EPS of $5 to $6.")

    assert [row["change"] for row in run_json("guidance", "ACME") if row["expected"]["low"]] == [None]


def test_the_year_that_guidance_is_compared_with_is_not_its_period():
    first_quarter("We expect net sales to rise 9% to 10% compared to the year ended December 31, 2024.")

    (row,) = run_json("guidance", "ACME")
    assert "2024" not in row["period"]


def test_an_effect_on_earnings_is_not_guidance_for_them():
    first_quarter(
        "For the full year, we expect to absorb headwinds, which come from lost sales abroad and from the "
        "stronger dollar, of $1.1 billion in sales and $0.15 in adjusted earnings per share."
    )

    assert not [row for row in run_json("guidance", "ACME") if row["measure"] == "eps"]


def test_an_amount_far_from_the_last_is_not_called_a_change_unless_the_company_says_so():
    first_quarter("For the full year, we expect EPS of $0.72 to $0.76.")
    second_quarter("For the full year, we expect EPS of $3.52 to $3.72.")

    assert changes("2025-07-25") == []


def test_a_range_may_end_at_flat():
    first_quarter("For the full year, we expect net sales in the range of a 2% decline to flat.")

    (row,) = run_json("guidance", "ACME")
    assert (row["expected"]["low"], row["expected"]["high"]) == (-2, 0)

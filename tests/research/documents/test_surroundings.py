import pytest

from debate.claim_check import check_claim
from debate.decisions.evidence import Item
from research.documents.evidence import signal_findings
from research.documents.surroundings import Surroundings, surroundings
from research.findings import Fact
from research.models import Signal
from tests.research.documents.conftest import MORNING, store

NOTES = (
    "Notes to the Financial Statements\n(Dollars in millions)\n" + "These notes are unaudited. " * 5 + "\n"
)
TABLE = """Net sales by category
(Unaudited)
(In thousands)
Three Months Ended
June 28, 2025 | June 29, 2024 | Change
Phones | $44,582 | $39,296 | 13%
Commitments and contingencies | — | —
"""


def around(above, quote):
    return surroundings(above + quote + "\nThe end.", len(above), len(above + quote))


@pytest.mark.parametrize(
    ("above", "quote", "unit"),
    [
        (NOTES, "We recorded a charge of $244 for the recall.", "dollars in millions"),
        (NOTES, "The dividend was $0.26, and awards were granted at $45 per share.", ""),
        (NOTES, "The fine was $4.5 million, or $900 for each car.", ""),
        (NOTES, "The loan is for $966,000.", ""),
        ("Dollar amounts are in thousands unless noted.\n", "We owe $1,244.", "in thousands"),
        (TABLE, "The ticket costs $244.", ""),
        (TABLE, "Tablets | 6,581 | 7,162 | (8)%", "in thousands"),
        (TABLE + "June 28, 2025 | June 29, 2024\n", "Parts | 2,288 | 3,627", "in thousands"),
        (
            TABLE + "Our staff grew in each of the regions that we serve.\n2025 | 2024\n",
            "Asia | 2,288 | 2,100",
            "",
        ),
        ("($ in millions)\nThree Months Ended\n2025 2024\n", "Revenue $ 9,583 $ 10,329", "$ in millions"),
    ],
)
def test_a_bare_amount_gets_the_unit_that_is_declared_for_it(above, quote, unit):
    assert around(above, quote).unit == unit


def test_a_row_gets_its_caption_and_columns():
    headings = "Net sales by category: Three Months Ended / June 28, 2025 | June 29, 2024 | Change"
    assert around(TABLE, "Tablets | 6,581 | 7,162 | (8)%") == Surroundings("in thousands", headings)


@pytest.mark.parametrize(
    ("above", "quote", "segment"),
    [
        ("Turning to Cloud Services. Demand was firm. ", "Revenues increased by 28%.", "Cloud Services"),
        ("Our wholesale segment had a good quarter.\n", "Operating margin was 12%.", "wholesale"),
        ("Drills\nDrills shipped more. ", "Sequentially, revenues decreased 16%.", "Drills"),
        ("Turning to Cloud. ", "Total revenue rose 5%.", ""),
        ("Turning to Cloud. ", "Diluted EPS was $1.10.", ""),
        ("Turning to Cloud. It grew. Now moving to the balance sheet. ", "Revenues rose 5%.", ""),
        ("Turning to Cloud. It grew. Net income was $5 million. ", "Revenues rose 5%.", ""),
        ("Costs rose in our Cloud segment. ", "Gross margin was 35%.", ""),
        ("Turning to Q3 results. ", "Revenues rose 5%.", ""),
        ("Adjusted segment EBITDA was flat. ", "Revenues rose 5%.", ""),
    ],
)
def test_a_bare_measure_belongs_to_the_segment_under_discussion(above, quote, segment):
    assert around(above, quote).segment == segment


@pytest.mark.parametrize(
    ("above", "quote", "subject"),
    [
        (
            "Criticized loans were $665 million. ",
            "The linked quarter increase included energy.",
            "Criticized loans",
        ),
        (
            "Our guidance for 2026 is:\n• Sales of $4 billion\n• ",
            "Capex of $850 million",
            "Our guidance for 2026 is",
        ),
        ("Loans were $13 billion. ", "Deposits rose 3%.", ""),
    ],
)
def test_a_quote_that_leans_on_another_is_given_its_subject(above, quote, subject):
    assert around(above, quote).subject == subject


def test_a_signal_that_was_stored_without_its_unit_is_shown_with_it(acme):
    quote = "We recorded a charge of $244 for the recall."
    document = store(NOTES + quote, acme, kind="filing")
    span = {"start": len(NOTES), "end": len(NOTES + quote)}
    Signal.objects.create(
        document=document, company=acme, topic="risk", quote=quote, confidence=1, importance=0.7, **span
    )

    [fact] = signal_findings(acme, MORNING).facts

    assert Item("E1", fact).line.endswith("dollars in millions)")
    assert Item("E1", fact).statement == f"{quote} (dollars in millions)"


@pytest.mark.parametrize(
    ("above", "quote"),
    [
        (TABLE, "Tablets | 6,581 | 7,162 | (8)%"),
        (NOTES, "We recorded a charge of $244 for the recall."),
        ("Turning to Cloud Services. ", "Revenues increased by 28%."),
    ],
)
def test_a_quote_restated_with_its_context_passes_the_claim_check(above, quote):
    found = around(above, quote)
    details = {"unit": found.unit, "period": found.headings, "segment": found.segment, "document_id": 1}
    item = Item("E1", Fact("signal.results", quote, "10-Q", None, 0.5, **details))

    assert item.statement != quote
    assert check_claim(item.statement, [item.checked_text]).stands

import pytest

from debate.claim_check import check_claim

REPORTED = "Gross margin was 46.5%, after $800 million of tariff costs."
GUIDED = "We expect gross margin to be between 46% and 47%."


@pytest.mark.parametrize(
    ("claim", "evidence", "stands"),
    [
        ("Gross margin will be between 46% and 47%.", [REPORTED], False),
        ("Gross margin will be 46-47%.", [REPORTED], False),
        ("Gross margin will be between 46% and 47%.", [REPORTED, GUIDED], True),
        ("Gross margin was 47%.", [REPORTED], True),
    ],
)
def test_one_figure_is_no_evidence_for_a_range_round_it(claim, evidence, stands):
    assert check_claim(claim, evidence).stands is stands

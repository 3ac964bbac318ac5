import pytest

from research.documents.rules.appraisal import appraise


@pytest.mark.parametrize(
    ("sentence", "direction", "material"),
    [
        ("Charge-offs rose 140% and cut earnings by $12 million.", -1, False),
        ("The company lowered its forecast of full-year operating expenses.", 1, True),
        ("The company lowered its forecast because of higher costs.", -1, True),
        ("Segment profit was $31 million, compared with a loss of $9 million.", 1, False),
        ("The auditor resigned after a dispute over when revenue may be booked.", -1, True),
        ("The FDA approved the company's migraine drug.", 1, True),
        ("The company was awarded a $1.9 billion contract by the navy.", 1, True),
        ("The company won a $2 million service contract.", 1, False),
    ],
)
def test_the_rules_tell_good_news_from_bad(sentence, direction, material):
    found = appraise(sentence)
    assert (found.direction, found.material) == (direction, material)


def test_an_approval_that_is_only_hoped_for_is_no_event():
    found = appraise("If the FDA approves the drug, the company will launch it.")
    assert not (found and found.material)

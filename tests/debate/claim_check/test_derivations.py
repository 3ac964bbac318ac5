import pytest

from debate.claim_check import OPERATIONS, Derivation, check_claim
from debate.claim_check.derivations import EXPRESSION

EVIDENCE = [
    "Total net sales | 61,036 | 55,690 (USD millions; 2025-08-01)",
    "Services revenue was $18.3 billion and laptop revenue was $900 million.",
    "Gross margin was 44.5%, against 45.1% a year ago.",
    "The European unit sold €4.0 billion, and 0 units were recalled.",
]
RIGHT = [
    ("The two lines total $19.2 billion.", "sum", "$18.3 billion", "$900 million"),
    ("Sales rose $5.3 billion.", "difference", "$61.0 billion", "$55.7 billion"),
    ("Sales rose $5,346 million.", "difference", "55,690", "61,036"),
    ("Margin fell 60 basis points.", "difference", "44.5%", "45.1%"),
    ("Margin changed by -0.6 points.", "difference", "44.5", "45.1"),
    ("Gross profit was $27.2B.", "product", "$61,036 million", "44.5%"),
    ("Services are 20x laptops.", "ratio", "$18.3B", "$900M"),
    ("Services are 30% of sales.", "percent_of", "$18.3 billion", "61,036"),
    ("Sales grew 9.6%.", "percent_change", "55,690", "61,036"),
    ("Sales averaged $58.4 billion.", "average", "61036", "55690"),
    ("Sales grew 9.6%.", EXPRESSION, "(61,036 - 55,690) / 55,690"),
    ("Sales grew 9.6%.", EXPRESSION, "[61,036 / 55,690 - 1] * 100"),
    ("Margin averaged 44.8%.", EXPRESSION, "(44.5% + 45.1%)/2"),
]


def check(claim, operation, *operands):
    return check_claim(claim, EVIDENCE, [Derivation(operation, operands)])


@pytest.mark.parametrize("row", RIGHT, ids=str)
def test_a_derived_figure_stands_only_when_declared(row):
    result = check(*row)
    assert result.stands, result.reason
    assert not check_claim(row[0], EVIDENCE).stands


def test_every_operation_is_covered():
    assert {row[1] for row in RIGHT} == {*OPERATIONS, EXPRESSION}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("Sales grew 11%.", "percent_change", "55,690", "61,036"), "gives 9.6%"),
        (("Sales fell 9.6%.", "percent_change", "55,690", "61,036"), "direction"),
        (("Sales rose 8.8%.", EXPRESSION, "(55,690 - 61,036) / 61,036"), "direction"),
        (("Sales rose $5,346 billion.", "difference", "61,036", "55,690"), "$5,346 billion"),
        (("Sales rose €5.3 billion.", "difference", "61,036", "55,690"), "€5.3 billion"),
        (("Sales grew 22%.", "percent_change", "50,000", "61,036"), "operand 50,000"),
        (("They total $918.3 million.", "sum", "$18.3 million", "$900 million"), "operand $18.3 million"),
        (("They total $918.3 million.", "sum", "18.3", "900"), "$918.3 million"),
        (("They total $22.3 billion.", "sum", "$18.3 billion", "€4.0 billion"), "currencies"),
        (("Sales were $427 billion.", EXPRESSION, "61,036 * 7"), "operand 7"),
        (("Sales were $101 billion.", EXPRESSION, "100 + 1"), "no figure"),
        (("Sales grew 7%.", "ratio", "61,036", "0"), "zero"),
        (("Sales grew 7%.", "ratio", "61,036"), "1 operand"),
        (("Sales grew 7%.", "guess", "61,036", "55,690"), "not one of"),
        (("Sales grew 7%.", EXPRESSION, "61,036 ** 55,690"), "not arithmetic"),
        (("Sales grew 7%.", EXPRESSION, "print(61,036)"), "not arithmetic"),
    ],
    ids=str,
)
def test_unsound_arithmetic_supports_nothing(row, cause):
    result = check(*row)
    assert not result.stands
    assert cause in result.reason


def test_a_later_derivation_may_use_an_earlier_result():
    steps = [
        Derivation("sum", ("$18.3 billion", "$900 million")),
        Derivation("percent_of", ("$19.2B", "61,036")),
    ]
    assert check_claim("Together they are 31.5% of sales.", EVIDENCE, steps).stands
    assert not check_claim("Together they are 31.5% of sales.", EVIDENCE, steps[1:]).stands


def test_a_needless_derivation_does_not_strike_a_cited_figure():
    assert check("Gross margin was 44.5%.", "sum", "margin").stands

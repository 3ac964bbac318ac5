import cProfile
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from debate.claim_check import OPERATIONS, Derivation, check_claim
from debate.claim_check.check import MAX_CLAIM, MAX_DERIVATIONS, MAX_EVIDENCE
from debate.claim_check.derivations import EXPRESSION

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
millions = st.integers(10_000, 999_999)
pieces = st.sampled_from(
    [
        *"$€%()-+–.,|\"'/*[] \n0159İſK٣²½",
        " million",
        " bps",
        "Q3",
        "May ",
        "FY",
        " to ",
        "up ",
        "fell ",
        "a ",
        "ſix",
    ]
)
noise = st.one_of(st.text(max_size=60), st.lists(pieces, max_size=30).map("".join))


def row(*values):
    return [f"Net sales | {' | '.join(f'{value:,}' for value in values)} (USD millions)"]


@seeded
@given(
    noise,
    st.lists(noise, max_size=3),
    st.sampled_from([*OPERATIONS, EXPRESSION]),
    st.lists(noise, max_size=3),
)
def test_any_input_gets_a_verdict_with_a_one_line_reason(claim, evidence, operation, operands):
    result = check_claim(claim, [*evidence, *operands], [Derivation(operation, tuple(operands))], claim[:5])
    assert len(result.reason.splitlines()) == 1


@seeded
@given(millions, st.sampled_from(["1", "0.1", "0.01"]))
def test_correct_rounding_stands_and_the_next_digit_but_one_does_not(value, step):
    billions = (Decimal(value) / 1000).quantize(Decimal(step), ROUND_HALF_UP)
    assert check_claim(f"Sales were ${billions} billion.", row(value)).stands
    assert not check_claim(f"Sales were ${billions} million.", row(value)).stands
    if (wrong := billions + 2 * Decimal(step)) % 10:
        assert not check_claim(f"Sales were ${wrong} billion.", row(value)).stands


@seeded
@given(millions, millions)
def test_a_declared_change_stands_only_in_its_own_direction(old, new):
    change = f"{abs(new - old) / old:.2%}"
    derivations = [Derivation("percent_change", (str(old), str(new)))]
    if float(change[:-1]):
        for verb, true in (("rose", new > old), ("fell", new < old)):
            assert check_claim(f"Sales {verb} {change}.", row(new, old), derivations).stands == true


@seeded
@given(st.permutations(["Sales rose 5%.", "Costs rose 7%.", "Debt fell 9%."]), st.integers(1, 12))
def test_the_order_of_the_evidence_is_irrelevant(evidence, percent):
    assert check_claim(f"Debt fell {percent}%.", evidence).stands == (percent == 9)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("a" * (MAX_CLAIM + 1), ["a"]), "claim is longer"),
        (("up 1% " * 26, ["up 1%"]), "more than 50 figures"),
        (("Sales rose.", ["a" * MAX_EVIDENCE, "Sales rose."]), "evidence is longer"),
        (("Sales rose.", ["Sales rose."], [Derivation("sum", ())] * (MAX_DERIVATIONS + 1)), "derivations"),
        (("Sales rose 2%.", ["Sales rose 1%."], [Derivation(EXPRESSION, ("(" * 10**6,))]), "300 characters"),
    ],
)
def test_input_past_a_limit_is_struck(arguments, cause):
    result = check_claim(*arguments)
    assert not result.stands
    assert cause in result.reason


def test_work_grows_in_step_with_the_evidence():
    def calls(items):
        profile = cProfile.Profile()
        evidence = [f"Revenue in a region rose {n % 9}% to ${n}.5 billion." for n in range(items)]
        profile.runcall(check_claim, "Revenue in a region rose 2% to $2.5 billion.", evidence)
        return sum(entry.callcount for entry in profile.getstats())

    calls(30)  # Fills the caches.
    assert calls(300) < 11 * calls(30)

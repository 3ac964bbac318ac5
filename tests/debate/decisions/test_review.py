from datetime import date

import pytest

from debate.decisions.answer_schema import Answer
from debate.decisions.evidence import Item
from debate.decisions.review import review
from research.findings import Fact

ITEMS = {
    "E1": Item("E1", Fact("price.last", "ACME closed at $200.00.", "Prices", date(2025, 5, 9), 0.5)),
    "E2": Item("E2", Fact("signal.legal", "The auditor resigned.", "8-K", date(2025, 5, 9), 0.9)),
}
TRUE = {"text": "ACME closed at $200 [E1].", "evidence": ["[e1]"], "leans": "neutral"}
INVENTED = {"text": "ACME closed above support at $181.30.", "evidence": ["E1"], "leans": "bearish"}
DANGER = {"text": "The auditor resigned.", "evidence": ["E2"], "leans": "bearish"}


def reviewed(*claims, persona="risk"):
    answer = Answer(claims=list(claims), stance="Bearish", conviction="strong", veto=True)
    return review(persona, answer, ITEMS, "Acme (ACME)")


def test_an_invented_figure_is_struck_though_its_id_is_valid():
    true, invented = reviewed(TRUE, INVENTED).claims
    assert (true.stands, true.text, true.evidence) == (True, "ACME closed at $200.", ("E1",))
    assert not invented.stands
    assert "181.30" in invented.reason


@pytest.mark.parametrize("evidence", [["E1", "E99"], []])
def test_a_claim_needs_ids_that_exist(evidence):
    assert not reviewed({**TRUE, "evidence": evidence}).claims[0].stands


def test_an_opinion_that_loses_over_half_its_claims_is_weak():
    assert reviewed(TRUE, INVENTED).conviction == "strong"
    assert reviewed(TRUE, INVENTED, INVENTED).conviction == "weak"


@pytest.mark.parametrize("claims", [[INVENTED], []])
def test_an_opinion_with_no_standing_claim_abstains(claims):
    opinion = reviewed(*claims)
    assert opinion.abstention
    assert (opinion.stance, opinion.veto) == ("", False)


def test_only_risk_can_veto_and_only_on_a_danger_that_stands():
    assert reviewed(DANGER, INVENTED).veto
    assert not reviewed(TRUE, INVENTED).veto
    assert not reviewed(DANGER, persona="bear").veto


@pytest.mark.parametrize(
    ("entry", "stands", "ids"),
    [
        ("E1 (Prices; 2025-05-09)", True, ("E1",)),
        ("E1 and an analyst's note", False, ("E1 and an analyst's note",)),
        ("e1, E2", True, ("E1", "E2")),
        (
            "ACME closed at $200.00, as the prices of May 9 show.",
            False,
            ("ACME closed at $200.00, as the prices…",),
        ),
    ],
)
def test_words_in_place_of_an_id_cite_nothing(entry, stands, ids):
    [claim] = reviewed({**TRUE, "evidence": [entry]}).claims
    assert (claim.stands, claim.evidence) == (stands, ids)


def test_the_pools_marks_are_not_part_of_a_claim():
    assert reviewed({**DANGER, "text": "[E2] NEW The auditor resigned."}).claims[0].text == DANGER["text"]


@pytest.mark.parametrize(
    ("why", "kept"),
    [
        ("Two quarters of this would end the doubt in 2027.", True),
        ("Growth of 18% is rare at this size.", True),
        ("The stock is worth $5 more.", False),
        ("Growth could reach 25%.", False),
        ("Sales could reach two billion dollars.", False),
        ('Management calls it "unstoppable".', False),
    ],
)
def test_an_opinion_with_a_figure_or_quotation_of_its_own_is_dropped(why, kept):
    text = "Revenue rose 18% to $412 million."
    items = {"E1": Item("E1", Fact("signal.results", text, "A release", None, 0.9))}
    draft = {"text": text, "evidence": ["E1"], "why": why, "thesis": "supports"}
    answer = Answer.model_validate({"claims": [draft], "stance": "bullish", "conviction": "weak"})
    [claim] = review("bull", answer, items, "Acme").claims
    assert (claim.stands, claim.why) == (True, why * kept)
    assert not claim.thesis, "The owner gave no thesis"

"""Claims about deals, trials and departures. The companies are made up, and the labels are a model's."""

import json

import pytest

from debate.claim_check import check_claim
from debate.claim_check.meaning.notions import notions
from tests.support.commands import run_json, run_text

SUBJECT = "Larkspur Devices Inc. LRKS SPY"
DEAL = "Quillmarrow has agreed to acquire Larkspur for $41.00 per share in cash."
CLOSING = "The merger is expected to close in Q1 2026, subject to approval by regulators."
FEES = "The purchase price is $900 million, and the termination fee is $95 million."
PREMIUM = (
    "The price would be a 37% premium to the unaffected price of $30.00 and is expected to be paid in cash."
)
EXIT = "The Chief Financial Officer resigned, and the controller was appointed on an interim basis."
SEARCH = "The board has begun a search for a permanent CEO."
TRIAL = "The open-label Phase 2 trial of LRk-104 met its primary endpoint in 60 patients."
DIVIDEND = "The dividend is payable on September 19, to holders of record on September 5."
POLICY = "The dividend policy is unchanged, and the company will not issue shares."
SLIDE = "LRKS closed 52% below its highest close of the past 12 months."
NORDIC = "The unit is being sold for MEUR 97.5, and had sales of 1,925 MSEK."

STAND = [
    ("The stock is 52% below its 12-month high.", SLIDE),
    ("The merger is not expected to close until Q1 2026.", CLOSING),
    ("Larkspur has no permanent CEO.", SEARCH),
    ("The unaffected price was $30.00.", PREMIUM),
    ("Larkspur is being bought by Quillmarrow at $41 a share.", DEAL),
    ("The merger has not closed, and regulators could still reject it.", CLOSING),
    ("The CFO quit, leaving an interim in the job.", EXIT),
    ("LRk-104 worked in 60 patients, and Phase 3 would come next.", TRIAL),
    ("The dividend, declared on July 31, goes to holders.", "The board declared a dividend yesterday."),
    ("The dividend was declared on August 1, for holders of record on September 5.", DIVIDEND),
    ("It sells a unit with SEK 1.9 billion of sales for €97.5 million.", NORDIC),
    ("It is the 4th buyback.", "This is the company's fourth repurchase program."),
]
DOUBTED = [
    ("The merger has closed.", CLOSING, "as having happened"),
    ("Regulators approved the merger.", CLOSING, "as having happened"),
    ("Regulators rejected the merger.", CLOSING, '"rejected"'),
    ("The merger will not close.", CLOSING, "does not deny"),
    ("Larkspur has agreed to acquire Quillmarrow for $41 a share.", DEAL, "the one bought"),
    ("Holders get $41 a share from Vantlebury.", DEAL, "does not name Vantlebury"),
    ("Holders get $41 a share in stock.", DEAL, 'says "in cash"'),
    ("The offer of $41 a share is non-binding.", DEAL, '"non-binding"'),
    ("Walking away means a $900 million termination fee.", FEES, "those of $95 million"),
    ("The dividend is payable on September 5.", DIVIDEND, "those of September 19"),
    ("The CEO resigned.", EXIT, 'says "Chief Financial"'),
    ("The CFO was fired, and the controller steps in.", EXIT, '"fired"'),
    ("The trial failed.", TRIAL, '"failed"'),
    ("The Phase 3 trial met its primary endpoint.", TRIAL, 'says "Phase 2"'),
    ("The trial ran at 60 hospitals.", TRIAL, "counts something else"),
    ("The dividend policy has changed.", POLICY, '"unchanged"'),
    ("The company plans an issue of stock.", POLICY, "not issue"),
]


def check(claim, evidence):
    return check_claim(claim, [f"{evidence} (2025-08-01)"], subject=SUBJECT)


@pytest.mark.parametrize(("claim", "evidence"), STAND, ids=[row[0] for row in STAND])
def test_a_true_claim_stands(claim, evidence):
    result = check(claim, evidence)
    assert result.stands, result.reason


@pytest.mark.parametrize(("claim", "evidence", "cause"), DOUBTED, ids=[row[0] for row in DOUBTED])
def test_a_twisted_claim_is_doubted_with_its_cause(claim, evidence, cause):
    result = check(claim, evidence)
    assert result.stands, result.reason
    assert cause in (result.doubt or "")


@pytest.mark.parametrize("evidence", sorted({row[1] for row in STAND + DOUBTED}))
def test_the_sources_own_words_raise_no_doubt(evidence):
    assert check(evidence, evidence).doubt is None
    assert check(f"We learn this: {evidence}", evidence).doubt is None


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The unit fetches €97.5 billion.", NORDIC),
        ("The unit fetches $97.5 million.", NORDIC),
        ("The dividend is payable on September 12.", DIVIDEND),
        ("Quillmarrow has 8 offers for Larkspur.", DEAL),  # The 8 of the item's date is no count.
        ("The stock is 52% below its 12-month high.", "LRKS is 52% below its high of the last 6 months."),
    ],
)
def test_a_wrong_figure_is_still_struck(claim, evidence):
    assert not check(claim, evidence).stands


def test_the_table_names_only_its_own_notions():
    assert {name for notion in notions().values() for name in notion.against} <= notions().keys()


def test_the_command_gives_the_doubt(tmp_path):
    path = tmp_path / "claims.jsonl"
    claims = ["The merger has closed.", "The merger should close in Q1 2026.", "It is a $5 billion merger."]
    path.write_text("\n".join(json.dumps({"claim": each, "evidence": [CLOSING]}) for each in claims))
    doubt = 'the cited evidence does not give "has closed" as having happened'
    found = [(each["stands"], each["doubt"]) for each in run_json("verify-claims", str(path))]
    assert found == [(True, doubt), (True, None), (False, None)]
    printed = run_text("verify-claims", str(path))
    assert f"in doubt: {doubt}" in printed and "2 of 3 stand, 1 of them in doubt." in printed

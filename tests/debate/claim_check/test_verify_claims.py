import io
import json

import pytest

from audit.base.errors import UserError
from tests.support.commands import run_json, run_text

EVIDENCE = ["Revenue was €61.0 billion, against €55.7 billion a year earlier."]
TRUE = json.dumps({"claim": "Revenue was €61B.", "evidence": EVIDENCE}, ensure_ascii=False)
FALSE = json.dumps({"claim": "Revenue was €70B.", "evidence": EVIDENCE}, ensure_ascii=False)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "claims.jsonl"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"{TRUE}\n{FALSE}\n", "utf-8"),
        (f"{TRUE}\r\n\r\n{FALSE}", "utf-8-sig"),
        (f"{TRUE}\r\n{FALSE}\r\n", "utf-16"),
        (f"\n{TRUE}\r{FALSE}", "cp1252"),
        (f"```json\n# Two claims\n{TRUE}\n{FALSE}\n```\n", "utf-8"),
        (json.dumps([json.loads(TRUE), json.loads(FALSE)], indent=2), "utf-8"),
    ],
)
def test_a_file_is_read_however_it_was_saved(saved, text, encoding):
    assert run_json("verify-claims", saved(text, encoding)) == [
        {"stands": True, "reason": "it agrees with the cited evidence", "doubt": None},
        {"stands": False, "reason": "€70B is not in the cited evidence", "doubt": None},
    ]


def test_a_person_sees_each_verdict_from_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{TRUE}\n{FALSE}".encode())))
    shown = run_text("verify-claims", "-")
    assert "STRUCK  Revenue was €70B." in shown
    assert shown.endswith("1 of 2 stand.\n")


@pytest.mark.parametrize(
    "derivation",
    [
        {"operation": "percent_change", "operands": ["€55.7 billion", "€61.0 billion"]},
        {"operation": "Growth rate", "operands": [55.7, 61.0]},
        [{"op": "subtract", "operands": [61, 55.7]}, {"op": "/", "operands": [5.3, 55.7]}],
        "(61.0 - 55.7) / 55.7",
    ],
    ids=str,
)
def test_each_form_of_derivation_is_recomputed(saved, derivation):
    lines = [
        json.dumps({"claim": f"Revenue grew {growth}%.", "evidence": EVIDENCE, "derivation": derivation})
        for growth in (9.5, 9.9)
    ]
    assert [row["stands"] for row in run_json("verify-claims", saved("\n".join(lines)))] == [True, False]


def test_an_operand_may_have_an_exponent(saved):
    derivation = '"derivation": {"operation": "sum", "operands": [5.57E+01, 6.1e10]}'
    line = f'{{"claim": "Two years came to €116.7B.", "evidence": {json.dumps(EVIDENCE)}, {derivation}}}'
    assert run_json("verify-claims", saved(line))[0]["stands"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"claim": "Revenue', "not valid JSON"),
        ('"Revenue rose."', "not a JSON object"),
        ('{"evidence": []}', '"claim" is missing'),
        ('{"claim": "a"}', '"evidence" is missing'),
        ('{"claim": "a", "evidence": [null]}', "list of texts"),
        ('{"claim": "a", "evidence": [], "derivation": {"operation": "guess"}}', "not one of sum"),
        ('{"claim": "a", "evidence": [], "derivation": {"operation": "sum"}}', '"operands"'),
        pytest.param("[" * 100_000, "nested too deeply", id="nesting"),
    ],
)
def test_a_bad_line_is_named(saved, line, cause):
    with pytest.raises(UserError, match=f"^Line 3: .*{cause}"):
        run_json("verify-claims", saved(f"{TRUE}\n\n{line}\n{TRUE}"))


def test_a_missing_empty_or_huge_file_is_refused(saved, tmp_path):
    with pytest.raises(UserError, match="Cannot read"):
        run_json("verify-claims", tmp_path / "absent")
    with pytest.raises(UserError, match="empty"):
        run_json("verify-claims", path := saved(""))
    with path.open("wb") as file:
        file.truncate(60_000_000)
    with pytest.raises(UserError, match="larger than 50 MB"):
        run_json("verify-claims", path)

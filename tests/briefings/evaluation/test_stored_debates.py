"""`eval --stored` counts struck claims, the judge's removals and cost by model, on the owner's debates."""

from decimal import Decimal

import pytest
from django.core.management import CommandError

from audit.base.errors import UserError
from tests.support.commands import run_json, run_text
from tests.support.holdings import hold_with_results
from tests.support.off_the_record import live_record, run_failing
from tests.support.panel import claim, items_in, opinion, refusing

OPUS = "claude-opus-5-5"


def answer(asked):
    """A sound claim, and one that the judge refuses. The default model also invents a figure."""
    texts = {"Gross margin": "bullish", "Tariffs": "bearish"}
    claims = [
        claim(text, item_id, leans=leans, why="It matters.")
        for start, leans in texts.items()
        for item_id, text in items_in(asked).items()
        if text.startswith(start)
    ]
    return opinion(asked, claims=claims + [claim("Support is at $181.30.", "E1")] * (asked.model != OPUS))


@pytest.fixture
def debated(panel):
    panel.everyone(answer)
    panel.roles["judge"] = refusing("Tariffs")
    hold_with_results()
    return run_json("brief")[0]


def rows(result, run):
    return {row["role"]: row for row in result["models"] if row["run"] == run}


def test_the_stored_record_is_counted_for_free(debated, model_server):
    asked, result = len(model_server.asked), run_json("eval", "--stored")
    persona, judge = rows(result, "stored").values()
    assert [persona[name] for name in ("answers", "claims", "struck", "judged", "removed")] == [
        5,
        15,
        5,
        2,
        1,
    ]
    assert (judge["answers"], judge["removed"]) == (2, 1)
    assert persona["cost_usd"] + judge["cost_usd"] == pytest.approx(debated["cost_usd"], abs=1e-5)
    assert "181.30" in result["debates"][0]["struck"][0]["reason"]
    assert "Removed, debate 1, bull: Tariffs added" in run_text("eval", "--stored", "acme")
    assert len(model_server.asked) == asked


def test_another_model_is_set_beside_it_with_consent_and_paid_once(debated, model_server):
    before, bill = live_record(), model_server.bill
    assert run_json("eval", "--stored", "--model", OPUS, "--estimate")["calls"] == 6
    with pytest.raises(UserError, match="Nothing was spent"):
        run_json("eval", "--stored", "--model", OPUS)
    result = run_json("eval", "--stored", "--model", OPUS, "--yes")
    tried = rows(result, "tried")["persona"]
    assert (tried["model"], tried["struck"], tried["removed"]) == (OPUS, 0, 1)
    assert result["spent_usd"] == pytest.approx(float(model_server.bill - bill), abs=1e-5)
    assert run_json("eval", "--stored", "--model", OPUS)["spent_usd"] == 0
    assert live_record() == before


def test_another_judge_reads_the_stored_opinions(debated, panel):
    panel.roles["judge"] = refusing()
    judge = rows(run_json("eval", "--stored", "--judge-model", "claude-sonnet-4-6", "--yes"), "tried")[
        "judge"
    ]
    assert (judge["model"], judge["judged"], judge["removed"]) == ("claude-sonnet-4-6", 2, 0)
    assert panel.calls("bull") == 1


def test_it_stops_at_the_cap(debated, settings):
    settings.FINAGENT_DAILY_BUDGET_USD = Decimal("0.10")
    code, result = run_failing("eval", "--stored", "--model", OPUS, "--yes")
    assert (code, rows(result, "tried")) == (3, {}) and "daily budget" in result["stopped"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--stored"], "no finished debate"),
        (["--stored", "--last", "0"], "not a count"),
        (["--last", "3"], "add --stored"),
    ],
)
def test_bad_input_gets_its_cause(arguments, cause):
    with pytest.raises((UserError, CommandError), match=cause):
        run_json("eval", *arguments)

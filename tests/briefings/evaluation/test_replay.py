"""`replay` proves a stored debate, or shows what a change would have done, and touches nothing."""

from decimal import Decimal

import pytest
from django.core.management import CommandError

from audit.base.errors import UserError
from audit.models import Event, ModelCall
from briefings.models import Briefing, Judgement
from debate.models import Debate, Opinion, Pool, Verdict
from tests.support.commands import run_json, run_text
from tests.support.holdings import hold_with_results
from tests.support.model_server import Answer
from tests.support.off_the_record import live_record, run_failing
from tests.support.panel import claim, in_turn, items_in, opinion, scores


@pytest.fixture
def debated():
    hold_with_results()
    return run_json("brief")[0]


def test_a_stored_debate_comes_out_the_same_with_no_model(panel, model_server, settings):
    hold_with_results()
    invented = claim("Support lies at $181.30.", "E1")
    panel.roles["bear"] = lambda asked: opinion(asked, claims=[invented, *opinion(asked)["claims"]])
    panel.roles["market"] = Answer(status=404)
    panel.roles["judge"] = in_turn(scores(0.65), scores(0.75))
    [live] = run_json("brief")
    asked, settings.ANTHROPIC_API_KEY = len(model_server.asked), ""

    for name in ([], [live["debate"]], [" $acme "]):
        result = run_json("replay", *name)
        assert (result["identical"], result["outcome"], result["text"]) == (True, "briefed", live["text"])
    assert len(model_server.asked) == asked
    assert Event.objects.filter(kind="replay", debate_id=live["debate"]).count() == 3


def test_a_claim_on_a_drill_in_result_still_stands(panel):
    hold_with_results()
    panel.roles["bull"] = in_turn(
        Answer(tool_calls=[("drill_in", {"query": "reports third quarter results"})]),
        lambda asked: opinion(asked, claims=[claim(*reversed(list(items_in(asked).items())[-1]))]),
    )
    run_json("brief")
    assert Opinion.objects.get(persona="bull").stance == "bullish"
    assert run_json("replay")["identical"]


@pytest.mark.parametrize(
    ("model", "change", "step"),
    [
        (Opinion, {"stance": "bearish"}, "claim check"),
        (Opinion, {"claims": []}, "claim check"),
        (Opinion, {"answer": None}, "verdict"),
        (Opinion, {"answer": {"stance": 7}}, "verdict"),
        (Verdict, {"direction": "bearish"}, "verdict"),
        (Briefing, {"text": "Sell everything."}, "briefing"),
        (Briefing, {"outcome": "briefed"}, "outcome"),
    ],
)
def test_an_altered_row_shows_as_a_difference(debated, model, change, step):
    model.objects.update(**change)
    code, result = run_failing("replay")
    assert (code, result["identical"]) == (1, False)
    assert result["differences"][step]


def test_rows_altered_to_agree_with_each_other_are_caught_by_the_log(panel, debated):
    bull = Opinion.objects.get(persona="bull")
    bull.answer["would_change_mind"] = bull.would_change_mind = "Nothing."
    bull.save()
    Judgement.objects.update(balanced=1)
    Pool.objects.update(text=Pool.objects.get().text.replace("$200.00", "$20.00"))
    code, result = run_failing("replay")
    assert (code, result["differences"]) == (1, {})
    for altered in ("bull analyst's answer", "judge's scores", "have the hash", "does not hold E"):
        assert altered in " ".join(result["alterations"])


@pytest.fixture
def stricter_check(debated, monkeypatch):
    """The claim check changes after the debate, and now strikes every claim."""
    monkeypatch.setattr("debate.decisions.review._ids_in", lambda entry, items: ["E999"])


@pytest.fixture
def newer_rules(stricter_check, monkeypatch):
    monkeypatch.setattr("briefings.evaluation.replay.RULES_VERSION", 99)


def test_a_debate_from_older_rules_replays_as_it_was_decided(debated, newer_rules):
    result = run_json("replay")
    assert (result["identical"], result["text"], result["alterations"]) == (True, debated["text"], [])
    assert "checked against the event log" in result["note"]


@pytest.mark.parametrize(
    ("model", "change", "named"),
    [
        (Opinion, {"claims": []}, "checked opinion"),
        (Verdict, {"direction": "bearish"}, "The verdict"),
        (Briefing, {"outcome": "briefed"}, "The briefing is"),
        (Debate, {"rules_version": 1}, "version of the rules"),
    ],
)
def test_tampering_with_a_debate_from_older_rules_is_noticed(newer_rules, model, change, named):
    model.objects.update(**change)
    code, result = run_failing("replay")
    assert code == 1 and named in " ".join(result["alterations"])


def test_words_added_to_the_page_alone_are_noticed(debated):
    briefing = Briefing.objects.get()
    briefing.content["sections"][0]["lines"][0]["text"] = "Sell everything."
    briefing.save()
    assert "page holds words" in run_failing("replay")[1]["alterations"][0]


def test_a_change_of_code_under_the_same_version_is_not_called_tampering(stricter_check):
    _, result = run_failing("replay")
    assert result["differences"] and not result["alterations"]


def test_thresholds_and_the_rules_are_tried_for_free(panel, model_server, debated):
    asked = len(model_server.asked)
    stricter = run_json("replay", "--pass-mark", "0.95")
    assert (stricter["outcome"], list(stricter["differences"])) == ("held_back", ["outcome"])
    assert run_json("replay", "--without", "risk")["call"] == "strong bullish, contested"
    by_rules = run_json("replay", "--model", "rules")
    assert by_rules["outcome"] == "unjudged"
    assert "Rules only, no model." in by_rules["text"]
    assert "+ held back" in run_text("replay", "--pass-mark", "0.95")
    assert len(model_server.asked) == asked


def test_another_model_is_paid_once_and_stays_off_the_record(panel, model_server, debated):
    before, bill = live_record(), model_server.bill
    panel.everyone(lambda asked: opinion(asked, "bearish"))
    result = run_json("replay", "--model", "claude-opus-5-5")
    assert result["differences"]["verdict"] == ["- strong bullish", "+ strong bearish"]
    assert panel.asked["risk"][-1].model == "claude-opus-5-5"
    assert Pool.objects.get().text in panel.asked["risk"][-1].text
    assert "strong bearish" in panel.asked["judge"][-1].text
    assert result["cost_usd"] == pytest.approx(float(model_server.bill - bill), abs=1e-6)
    assert run_json("replay", "--model", "claude-opus-5-5")["cost_usd"] == 0
    assert live_record() == before
    assert run_json("replay")["identical"]


def test_another_judge_reads_the_stored_briefing(panel, debated):
    panel.roles["judge"] = scores(0.2)
    result = run_json("replay", "--judge-model", "claude-sonnet-4-6")
    assert (result["outcome"], list(result["differences"])) == ("held_back", ["outcome"])
    assert (panel.asked["judge"][-1].model, panel.calls("bull")) == ("claude-sonnet-4-6", 1)


def test_what_the_rules_wrote_is_not_judged(panel, debated):
    with pytest.raises(UserError, match="never judged"):
        run_json("replay", "--model", "rules", "--judge-model", "claude-haiku-4-5")


def test_the_cap_holds(panel, debated, settings):
    settings.FINAGENT_DAILY_BUDGET_USD = Decimal("0.10")
    with pytest.raises(UserError, match="daily budget"):
        run_json("replay", "--model", "claude-opus-5-5")
    assert panel.calls("bull") == 1
    assert not ModelCall.objects.filter(state="reserved").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["9" * 30], "no finished debate with the id"),
        (["MSFT"], "no finished debate on MSFT"),
        (["--model", "nonesuch"], "has no price"),
        (["--model", "claude-opus-5-5"], "needs a key"),
        (["--pass-mark", "70"], "from 0 to 1"),
    ],
)
def test_bad_input_gets_its_cause(debated, arguments, cause):
    with pytest.raises((UserError, CommandError), match=cause):
        run_json("replay", *arguments)

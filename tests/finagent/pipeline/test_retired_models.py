"""A briefing still comes when a model has been retired."""

import pytest

from audit.model_io import PERSONA_SLOTS
from briefings.models import Briefing
from tests.audit.asking import ask
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results
from tests.support.model_server import Answer
from tests.support.panel import Panel, in_turn, opinion, refusing, scores

WITH_TEMPERATURE = ("claude-haiku-4-5", "claude-sonnet-4-6")


@pytest.fixture
def without(model_server):
    def retire(*models):
        panel, gone = Panel(), Answer("no such model", status=404)
        model_server.script = lambda asked: gone if asked.model in models else panel(asked)
        return panel

    return retire


def brief():
    hold_with_results()
    run_json("brief", "ACME")
    return Briefing.objects.get()


@pytest.mark.parametrize(
    ("chosen", "retired", "spare"),
    [
        ([], "claude-sonnet-5-5", "claude-sonnet-5-6"),
        (["claude-opus-5"], "claude-opus-5", "claude-sonnet-5-5"),
    ],
)
def test_a_retired_persona_has_a_spare(without, settings, chosen, retired, spare):
    settings.FINAGENT_MODEL = chosen
    panel = without(retired)
    assert brief().outcome == "briefed"
    assert [asked.model for persona in PERSONA_SLOTS for asked in panel.asked[persona]] == [spare] * 5


def test_the_judge_stays_at_temperature_zero_while_it_can(without, owner_client):
    panel = without("claude-haiku-4-5")
    briefing = brief()
    assert briefing.outcome == "briefed"
    assert [(asked.model, asked.temperature) for asked in panel.asked["judge"]] == [("claude-sonnet-4-6", 0)]
    assert "temperature zero" not in owner_client.get(briefing.get_absolute_url()).text


@pytest.mark.parametrize(
    ("runs", "outcome"), [((0.2, 0.9, 0.9, 0.2), "briefed"), ((0.95, 0.9, 0.2, 0.2), "held_back")]
)
def test_without_temperature_zero_a_majority_decides_and_the_page_says_so(
    without, owner_client, runs, outcome
):
    panel = without(*WITH_TEMPERATURE)
    panel.roles["judge"] = in_turn(*map(scores, runs))
    briefing = brief()
    assert briefing.outcome == outcome
    assert [(each.model, each.temperature) for each in panel.asked["judge"]] == [
        ("claude-sonnet-5-6", None)
    ] * 4
    page = owner_client.get(briefing.get_absolute_url()).text
    assert "The judge, claude-sonnet-5-6, cannot be set to temperature zero" in page


def test_one_sampled_run_cannot_take_a_claim_out(panel, settings):
    settings.FINAGENT_SLOT_MODELS = {"judge": ["claude-sonnet-5-5"]}
    panel.roles["judge"] = in_turn(refusing(" "), refusing())
    briefing = brief()
    assert (briefing.outcome, briefing.composition().removed) == ("briefed", ())


def test_a_retired_model_is_asked_once_a_day(without, model_server, clock):
    without("claude-haiku-5-5")
    for when in ("02T07:00", "02T20:00", "03T07:01"):
        clock(f"2026-03-{when}")
        assert ask("reader").model == "claude-haiku-4-5"
    assert [asked.model[-3:] for asked in model_server.asked] == ["5-5", "4-5", "4-5", "5-5", "4-5"]


def test_an_outage_does_not_bring_in_a_dearer_spare(model_server):
    model_server.script = lambda asked: Answer(status=529)
    ask("reader")
    assert [asked.model for asked in model_server.asked] == ["claude-haiku-5-5"]


def test_what_the_owner_keeps_on_their_own_server_goes_nowhere_else(model_server, openai_server, settings):
    settings.FINAGENT_MODEL = settings.FINAGENT_LOCAL_MODELS = ["smol"]
    openai_server.script = lambda asked: Answer(status=404)
    assert "Load it there" in ask("bull").detail
    assert (len(openai_server.asked), model_server.asked) == (1, [])


def test_a_reply_that_broke_its_schema_is_discarded_and_asked_for_again(panel):
    def broken(asked):
        return Answer(opinion(asked, "bearish"), stop="schema_enforcement_failed")

    panel.roles["bull"] = in_turn(broken, opinion)
    assert brief().debate.opinions.get(persona="bull").stance == "bullish"
    assert "did not keep to the schema" in panel.asked["bull"][1].text

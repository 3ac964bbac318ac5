"""What the providers' documentation says that they do, and a kinder stand-in would not."""

import pytest

from audit.budget import spent_today
from audit.model_io import Cause, Reply
from debate.models import Opinion
from debate.panel.personas import MAX_TOOL_TURNS
from tests.audit.asking import ask
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results
from tests.support.model_server import Answer
from tests.support.panel import in_turn, opinion


def test_a_rate_limit_is_waited_out_when_the_provider_says_how_long(route):
    route.server.script = in_turn(Answer(status=429, retry_after=0.1), "ok")
    assert ask(route.slot).text == "ok"
    assert (len(route.server.asked), spent_today()) == (2, route.server.bill)


@pytest.mark.parametrize(("wait", "requests"), [(100, 1), (0, 3)])
def test_it_never_waits_past_the_deadline_nor_for_ever(model_server, wait, requests):
    model_server.script = lambda asked: Answer(status=429, retry_after=wait)
    assert ask("bull", seconds=120).turned_away
    assert len(model_server.asked) == requests


@pytest.mark.parametrize("slot", ["bull", "judge"])
def test_an_overload_inside_the_stream_costs_nothing(model_server, slot):
    model_server.script = lambda asked: Answer(overloaded=True)
    failure = ask(slot)
    assert failure.turned_away and "overloaded" in failure.detail and spent_today() == 0


def test_a_local_server_that_cuts_the_prompt_is_named(openai_server, settings):
    settings.FINAGENT_LOCAL_MODELS, openai_server.context = ["small-model"], 4096
    assert isinstance(ask("bull", "word " * 3000), Reply)
    failure = ask("bull", "word " * 6000)
    assert failure.cause == Cause.CONFIGURATION and "OLLAMA_CONTEXT_LENGTH" in failure.detail


def test_a_persona_keeps_its_thinking_in_order_and_its_cache_over_tool_turns(panel):
    hold_with_results()
    searches = Answer(thinking="Hm.", tool_calls=[("drill_in", {"query": word}) for word in ("a", "b")])
    panel.roles["bull"] = lambda asked: searches if asked.may_call_tools else opinion(asked)
    run_json("brief")
    assert Opinion.objects.get(persona="bull").abstention == ""
    first, *later = panel.asked["bull"]
    assert len(later) == MAX_TOOL_TURNS and "format" in first.body["output_config"]
    assert [asked.tokens.cache_read for asked in later] == [first.tokens.cache_write] * MAX_TOOL_TURNS

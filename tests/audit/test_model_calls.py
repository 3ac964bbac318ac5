import json
from decimal import Decimal

import pytest
import requests

from audit import gateway
from audit.budget import spent_today
from audit.model_io import Message, Tool
from audit.models import Event, ModelCall
from tests.audit.asking import ask, request_for
from tests.support.loopback import Response
from tests.support.model_protocols import Tokens
from tests.support.model_server import Answer

SCHEMA = {
    "type": "object",
    "properties": {"stance": {"type": "string"}},
    "required": ["stance"],
    "additionalProperties": False,
}
LOOK_UP = Tool("look_up", "Find a fact.", {"type": "object", "properties": {"topic": {"type": "string"}}})


def test_a_reply_is_settled_at_the_providers_own_bill_and_logged(route, capsys):
    route.server.script = lambda asked: "Margins rose – a lot. " * 20

    reply = ask(route.slot, "What changed?", prefix="Evidence. " * 400, schema=SCHEMA, ticker="ACME")

    assert (reply.text, reply.stop) == ("Margins rose – a lot. " * 20, "end")
    assert reply.cost_usd == route.server.bill == spent_today() > 0
    assert route.server.asked[0].schema == SCHEMA
    call = ModelCall.objects.get()
    assert call.reserved_usd > call.cost_usd
    assert call.sent_at <= call.first_token_at <= call.ended_at
    sent, received = Event.objects.filter(ticker="ACME").order_by("id")
    assert sent.payload["request"]["messages"][0]["text"] == "What changed?"
    assert received.payload["reply"]["text"] == reply.text
    assert capsys.readouterr() == ("", "")


def test_a_finished_key_is_not_paid_for_twice(route):
    assert ask(route.slot, key="same") == ask(route.slot, key="same", seconds=-1)
    assert len(route.server.asked) == 1


def test_a_tool_call_and_its_result_make_the_round_trip(route):
    route.server.script = lambda asked: (
        "done" if asked.tool_results else Answer(tool_calls=[("look_up", {"topic": "debt"})], thinking="Hm.")
    )
    first = request_for(route.slot, tools=(LOOK_UP,), schema=SCHEMA)
    reply = gateway.call(first)
    [wanted] = reply.tool_calls
    assert (reply.stop, wanted.name, json.loads(wanted.arguments)) == (
        "tool_use",
        "look_up",
        {"topic": "debt"},
    )

    messages = (*first.messages, reply.as_message(), Message("tool", "No debt.", tool_call_id=wanted.id))
    assert ask(route.slot, messages=messages, tools=(LOOK_UP,), allow_tool_calls=False).text == "done"

    before, after = route.server.asked
    assert (before.may_call_tools, after.may_call_tools) == (True, False)
    assert (after.tools, after.tool_results) == (("look_up",), ("No debt.",))
    if after.protocol == "anthropic":
        signed = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
        assert after.body["messages"][1]["content"][0] == signed


@pytest.mark.parametrize(
    ("answer", "stop"), [(Answer(stop="refusal"), "refusal"), (Answer("word " * 5000), "cut_off")]
)
def test_a_refusal_and_a_cut_off_reply_are_named_and_paid_for(route, answer, stop):
    route.server.script = lambda asked: answer
    reply = ask(route.slot)
    assert (reply.stop, reply.cost_usd) == (stop, route.server.bill)


@pytest.mark.parametrize("reported", [Tokens(), Tokens(-5, -5), Tokens(10**12, 1)])
def test_unbelievable_usage_is_charged_the_whole_reservation(route, reported):
    route.server.script = lambda asked: Answer("ok", reported=reported)
    assert ask(route.slot).cost_usd == ModelCall.objects.get().reserved_usd > route.server.bill


@pytest.mark.parametrize("provider", ["model_server", "openai_server"])
def test_the_judge_is_really_sent_temperature_zero(provider, request):
    server = request.getfixturevalue(provider)
    ask("judge", temperature_zero=True, schema=SCHEMA)
    ask("bull")
    assert [asked.temperature for asked in server.asked] == [0, None]
    assert [call.temperature for call in ModelCall.objects.order_by("id")] == [0, None]


def test_thinking_is_off_or_as_low_as_the_model_allows(model_server):
    ask("reader")
    ask("bull", schema=SCHEMA)
    reader, persona = (asked.body for asked in model_server.asked)
    assert reader["thinking"] == {"type": "disabled"}
    assert persona["output_config"]["effort"] == "low"


def test_claude_goes_through_the_anthropic_sdk_in_every_slot(model_server):
    ask("bull")
    ask("judge", temperature_zero=True)
    agents = [request.headers["User-Agent"] for request in model_server.requests]
    assert ["Anthropic" in agent for agent in agents] == [True, True]


def test_a_local_model_needs_no_key_and_no_budget(openai_server, settings):
    openai_server.key = settings.OPENAI_API_KEY = ""
    settings.FINAGENT_LOCAL_MODELS = ["smol/lm-2"]
    settings.FINAGENT_DAILY_BUDGET_USD = 0
    reply = ask("judge", temperature_zero=True, schema=SCHEMA)
    assert (reply.text, reply.cost_usd, openai_server.asked[0].model) == ("ok", 0, "smol/lm-2")


def test_a_local_model_is_told_not_to_think_and_gets_a_tool_or_a_schema(openai_server, settings):
    settings.FINAGENT_LOCAL_MODELS = ["smol"]
    ask("bull", tools=(LOOK_UP,), schema=SCHEMA)
    ask("bull", tools=(LOOK_UP,), schema=SCHEMA, allow_tool_calls=False)
    sent = [(each.may_call_tools, each.schema, each.body["reasoning_effort"]) for each in openai_server.asked]
    assert sent == [(True, None, "none"), (False, SCHEMA, "none")]


def event_stream(*events):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Response(body, headers={"Content-Type": "text/event-stream"})


def test_a_reply_with_no_usage_is_charged_the_whole_reservation(openai_server):
    choice = {"index": 0, "delta": {"content": "ok"}, "finish_reason": "stop"}
    openai_server.respond = lambda request: event_stream({"id": "1", "choices": [choice]})
    reply = ask("bull")
    assert (reply.text, reply.cost_usd) == ("ok", ModelCall.objects.get().reserved_usd)


def test_gemini_is_charged_for_its_thinking_and_credited_its_cache(web_server, settings):
    settings.GEMINI_API_KEY, settings.GEMINI_BASE_URL = "gemini-key", web_server.url
    answer = {"content": {"role": "model", "parts": [{"text": "ok"}]}, "finishReason": "STOP"}
    usage = {
        "promptTokenCount": 100,
        "cachedContentTokenCount": 40,
        "candidatesTokenCount": 5,
        "thoughtsTokenCount": 20,
        "totalTokenCount": 125,
    }
    web_server.routes["/models/gemini-3.8-flash:streamGenerateContent"] = event_stream(
        {"candidates": [answer], "usageMetadata": usage}
    )
    reply = ask("bull", prefix="Evidence. " * 3000, schema=SCHEMA)
    assert (reply.text, reply.cost_usd) == ("ok", Decimal("0.00014175"))
    assert len(web_server.requests) == 1


def test_a_model_that_litellm_sends_to_the_responses_api_is_bounded_and_settled(openai_server, settings):
    settings.FINAGENT_MODEL = ["gpt-6.2-sol"]
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    whole = {"id": "1", "created_at": 1, "status": "completed", "output": [], "usage": usage}
    place = {"item_id": "1", "output_index": 0, "content_index": 0}
    openai_server.respond = lambda request: event_stream(
        {"type": "response.output_text.delta", "delta": "ok", **place},
        {"type": "response.completed", "response": whole},
    )
    reply = ask("bull", tools=(LOOK_UP,))
    assert (reply.text, reply.cost_usd) == ("ok", Decimal("0.0003"))
    assert json.loads(openai_server.requests[0].body)["max_output_tokens"] == 1224


@pytest.mark.parametrize("path", ["/v1/messages", "/v1/chat/completions"])
def test_the_model_server_also_answers_unstreamed(model_server, path):
    from anthropic.types import Message as ClaudeMessage
    from openai.types.chat import ChatCompletion

    model_server.script = lambda asked: Answer("ok", tool_calls=[("look_up", {"topic": "debt"})])
    body = {"model": "any", "max_tokens": 50, "messages": [{"role": "user", "content": "Hello"}]}
    sent = requests.post(model_server.url + path, json=body, headers={"x-api-key": model_server.key}).json()
    assert "debt" in str((ClaudeMessage if "messages" in path else ChatCompletion).model_validate(sent))

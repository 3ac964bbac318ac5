"""Replies written out as each provider documents them, apart from the model server's own idea of them."""

import json

import pytest

from audit.model_io import Cause, Message, Tool
from audit.models import ModelCall
from tests.audit.asking import ask
from tests.support.loopback import Response

LOOK_UP = Tool("look_up", "Searches.", {"type": "object", "properties": {"query": {"type": "string"}}})
GEMINI = "/models/gemini-3.8-flash:streamGenerateContent"
QUERY = {"query": "margin"}


@pytest.fixture
def serve(web_server, settings):
    def serve(provider, path, response, model=""):
        setattr(settings, f"{provider}_API_KEY", "a-key-for-tests")
        setattr(settings, f"{provider}_BASE_URL", web_server.url)
        settings.FINAGENT_MODEL = [model] if model else []
        web_server.routes[path] = response

    return serve


def stream(*events):
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    body = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))
    return Response(body, headers={"Content-Type": "text/event-stream"})


def claude_block(index, block, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": block},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def tool_turn(slot, web_server):
    """A reply that calls the tool, and the body of the request that answers it."""
    reply = ask(slot, tools=(LOOK_UP,))
    [call] = reply.tool_calls
    assert (reply.stop, json.loads(call.arguments)) == ("tool_use", QUERY)
    turns = (Message("user", "Hello"), reply.as_message(), Message("tool", "Found.", tool_call_id=call.id))
    ask(slot, tools=(LOOK_UP,), messages=turns)
    return reply, json.loads(web_server.requests[-1].body)


def tokens():
    return ModelCall.objects.values_list("input_tokens", "cache_read_tokens", "output_tokens").first()


@pytest.mark.parametrize("slot", ["reader", "bull"])
@pytest.mark.parametrize("thoughts", [["First this. ", "Then that."], []])
def test_claudes_thinking_goes_back_as_it_came(serve, web_server, slot, thoughts):
    usage = {"input_tokens": 30, "cache_read_input_tokens": 700, "output_tokens": 2}
    opening = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": []}
    hidden = {"type": "redacted_thinking", "data": "c2VhbGVk"}
    pieces = ["", '{"query": "ma', 'rgin"}']
    events = stream(
        {"type": "message_start", "message": opening | {"stop_reason": None, "usage": usage}},
        {"type": "ping"},
        *claude_block(
            0,
            {"type": "thinking", "thinking": "", "signature": ""},
            *({"type": "thinking_delta", "thinking": thought} for thought in thoughts),
            {"type": "signature_delta", "signature": "c2lnbmVk"},
        ),
        *claude_block(1, hidden),
        *claude_block(
            2,
            {"type": "tool_use", "id": "toolu_1", "name": "look_up", "input": {}},
            *({"type": "input_json_delta", "partial_json": piece} for piece in pieces),
        ),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 90}},
        {"type": "message_stop"},
    )
    serve("ANTHROPIC", "/v1/messages", events)

    _, sent = tool_turn(slot, web_server)

    assert sent["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "".join(thoughts), "signature": "c2lnbmVk"},
        hidden,
        {"type": "tool_use", "id": "toolu_1", "name": "look_up", "input": QUERY},
    ]
    assert tokens() == (30, 700, 90)


def gemini(*parts, **candidate):
    usage = {"promptTokenCount": 500, "candidatesTokenCount": 20, "thoughtsTokenCount": 70}
    return {
        "candidates": [{"content": {"role": "model", "parts": list(parts)}, "index": 0, **candidate}],
        "usageMetadata": usage | {"totalTokenCount": 590},
    }


def test_geminis_signature_goes_back_and_its_thinking_is_paid_for(serve, web_server):
    call = {"functionCall": {"name": "look_up", "args": QUERY}, "thoughtSignature": "c2lnbmVk"}
    thought = {"text": "Let me see.", "thought": True}
    serve("GEMINI", GEMINI, stream(gemini(thought), gemini(call), gemini({"text": ""}, finishReason="STOP")))

    reply, sent = tool_turn("bull", web_server)

    assert sent["contents"][1]["parts"][-1]["thoughtSignature"] == "c2lnbmVk"
    assert (reply.text, reply.thinking, tokens()) == ("", (), (500, 0, 90))


@pytest.mark.parametrize(
    ("reason", "stop"), [("STOP", "end"), ("MAX_TOKENS", "cut_off"), ("SAFETY", "refusal")]
)
def test_gemini_ends_a_reply_in_its_only_chunk(serve, reason, stop):
    serve("GEMINI", GEMINI, stream(gemini({"text": "All of it."}, finishReason=reason)))

    reply = ask("bull")

    assert (reply.text, reply.stop, tokens()) == ("All of it.", stop, (500, 0, 90))


def test_openais_refusal_is_not_an_empty_reply(serve):
    deltas = [
        {"role": "assistant", "content": None, "refusal": ""},
        {"refusal": "I cannot"},
        {"refusal": "."},
    ]
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "stop"}]
    envelope = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    chunks = (envelope | {"choices": [choice | {"index": 0}]} for choice in choices)
    serve("OPENAI", "/chat/completions", stream(*chunks))

    reply = ask("bull")

    assert (reply.stop, reply.text) == ("refusal", "I cannot.")


def test_a_gpt_that_must_think_takes_tools_through_the_responses_api(serve, web_server):
    item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "look_up", "arguments": ""}
    done = item | {"arguments": json.dumps(QUERY), "status": "completed"}
    begun = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-6.2-sol", "output": []}
    usage = {"input_tokens": 500, "input_tokens_details": {"cached_tokens": 400}, "output_tokens": 90}
    whole = begun | {"status": "completed", "output": [done], "usage": usage | {"total_tokens": 590}}
    delta = {"item_id": "fc_1", "output_index": 0, "delta": done["arguments"]}
    events = stream(
        {"type": "response.created", "response": begun},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.function_call_arguments.delta", **delta},
        {"type": "response.output_item.done", "output_index": 0, "item": done},
        {"type": "response.completed", "response": whole},
    )
    serve("OPENAI", "/responses", events, "gpt-6.2-sol")

    _, sent = tool_turn("bull", web_server)

    assert sent["input"][-1]["call_id"] == sent["input"][-2]["call_id"]
    assert tokens() == (100, 400, 90)


@pytest.mark.parametrize(
    ("provider", "path", "status", "error", "remedy"),
    [
        ("ANTHROPIC", "/v1/messages", 400, {"message": "Your credit balance is too low"}, "billing"),
        ("ANTHROPIC", "/v1/messages", 402, {"type": "billing_error", "message": "Unpaid"}, "billing"),
        ("OPENAI", "/chat/completions", 429, {"message": "Over", "code": "insufficient_quota"}, "billing"),
        ("GEMINI", GEMINI, 400, {"message": "API key not valid.", "code": 400}, "Check GEMINI_API_KEY"),
    ],
)
def test_a_new_accounts_errors_name_their_remedy(serve, provider, path, status, error, remedy):
    serve(provider, path, Response({"error": error}, status))

    failure = ask("bull")

    assert failure.cause == Cause.CONFIGURATION
    assert remedy in failure.detail
    assert not ModelCall.objects.get().outage

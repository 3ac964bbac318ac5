"""Claude through Anthropic's own SDK, which loads in a third of litellm's time and memory."""

import json
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import anthropic

from audit.model_io import Message, ModelRequest, Stop, ToolCall
from audit.pricing import PricedModel, Usage
from audit.providers.outcomes import BrokenReply, Completion, Overloaded, is_overload
from audit.providers.wire import CONNECT_SECONDS, json_object, schema_for
from audit.routing import account

STOPS: dict[str, Stop] = {
    "tool_use": "tool_use",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refusal",
}
NO_TOOLS = "Call no tool now. Answer from what you have."
VERSION_WITH_TEMPERATURE = "2023-06-01"
"""The SDK's own version of the API refuses one."""


async def complete(
    request: ModelRequest, model: PricedModel, seconds: float, on_token: Callable[[], None]
) -> Completion:
    access = account("anthropic")
    # Never empty, or the SDK would read its own environment variable.
    client = _client(access.key, access.url.removesuffix("/v1") or "https://api.anthropic.com")
    timeout = anthropic.Timeout(seconds, connect=min(CONNECT_SECONDS, seconds / 2))
    async with client.messages.stream(**_arguments(request, model), timeout=timeout) as stream:
        message = None
        try:
            async for _ in stream:
                on_token()
                message = stream.current_message_snapshot
        except anthropic.APIError as error:
            if is_overload(error) and not (message and message.content):
                raise Overloaded from error
            raise
    if message is None or message.stop_reason is None:
        raise BrokenReply("it ended early")
    usage = Usage(
        message.usage.input_tokens or 0,
        message.usage.output_tokens or 0,
        message.usage.cache_creation_input_tokens or 0,
        message.usage.cache_read_input_tokens or 0,
    )
    if message.stop_reason == "schema_enforcement_failed":  # Billed, but neither text nor tools may be used.
        return Completion("", "off_schema", usage)
    return Completion(
        text="".join(block.text for block in message.content if block.type == "text"),
        stop=STOPS.get(message.stop_reason, "end"),
        usage=usage,
        tool_calls=tuple(
            ToolCall(block.id, block.name, json.dumps(block.input))
            for block in message.content
            if block.type == "tool_use"
        ),
        thinking=tuple(block.to_dict() for block in message.content if block.type.endswith("thinking")),
        order=tuple(block.type.removeprefix("redacted_") for block in message.content),
    )


@cache
def _client(key: str, url: str) -> anthropic.AsyncAnthropic:
    return anthropic.AsyncAnthropic(api_key=key, base_url=url, max_retries=0)


def _arguments(request: ModelRequest, model: PricedModel) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        "model": model.name,
        "max_tokens": model.max_tokens(request),
        "messages": [_message(message) for message in request.messages],
    }
    if request.system:
        arguments["system"] = request.system
    if (temperature := model.temperature(request)) is not None:
        arguments["extra_body"] = {"temperature": temperature}
        arguments["extra_headers"] = {"anthropic-version": VERSION_WITH_TEMPERATURE}
    if request.schema:
        arguments["output_config"] = {
            "format": {"type": "json_schema", "schema": schema_for(model, request.schema)}
        }
    if model.effort == "none":
        arguments["thinking"] = {"type": "disabled"}
    elif model.effort:
        arguments.setdefault("output_config", {})["effort"] = model.effort
    if request.tools:
        arguments["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        arguments["tool_choice"] = {
            "type": "auto" if request.allow_tool_calls or request.keep_cache else "none"
        }
        if request.keep_cache and not request.allow_tool_calls:
            arguments["messages"][-1]["content"].append({"type": "text", "text": NO_TOOLS})
    return arguments


def _message(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.text}
        return {"role": "user", "content": [result]}
    tool_uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": json_object(call.arguments)}
        for call in message.tool_calls
    ]
    unsent = {"thinking": list(message.thinking), "text": _text_blocks(message), "tool_use": tool_uses}
    ordered = [unsent[kind].pop(0) for kind in message.order if unsent.get(kind)]
    return {"role": message.role, "content": [*ordered, *chain.from_iterable(unsent.values())]}


def _text_blocks(message: Message) -> list[dict[str, Any]]:
    """The message's text, with the end of the shared prefix marked for the cache."""
    prefix = {"type": "text", "text": message.shared_prefix, "cache_control": {"type": "ephemeral"}}
    blocks: list[dict[str, Any]] = [prefix, {"type": "text", "text": message.text}]
    return [block for block in blocks if block["text"].strip()]

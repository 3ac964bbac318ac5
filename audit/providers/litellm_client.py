"""Every provider but Anthropic, through litellm, with its retries, call-outs and printing switched off."""

import json
import logging
import warnings
from collections.abc import Callable
from typing import Any

import httpx
import litellm

from audit.model_io import Message, ModelRequest, Stop, ToolCall
from audit.pricing import PricedModel, Usage
from audit.providers.outcomes import BrokenReply, Completion, Overloaded, is_overload
from audit.providers.wire import CONNECT_SECONDS, json_object, schema_for
from audit.routing import account

litellm.telemetry = False
litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True
# Where a provider reports no usage, litellm would pass off its own guess as the bill.
litellm.disable_token_counter = True
# With httpx underneath, a refused connection can be told from a dropped one.
litellm.disable_aiohttp_transport = True
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
# Its Gemini types make pydantic print four of these on the first call.
warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier", UserWarning)

STOPS: dict[str, Stop] = {"tool_calls": "tool_use", "length": "cut_off", "content_filter": "refusal"}


async def complete(
    request: ModelRequest, model: PricedModel, seconds: float, on_token: Callable[[], None]
) -> Completion:
    timeout = httpx.Timeout(seconds, connect=min(CONNECT_SECONDS, seconds / 2))
    stream = await litellm.acompletion(**_arguments(request, model), **_address(model), timeout=timeout)
    chunks, refusal = [], _capture_refusal(stream)
    try:
        async for chunk in stream:
            on_token()
            chunks.append(chunk)
    except Exception as error:
        if is_overload(error) and not any(map(_has_output, chunks)):
            raise Overloaded from error
        raise
    finally:
        await stream.aclose()
    # When a stream just stops, litellm makes up a normal ending.
    if not (stream.received_finish_reason or stream.intermittent_finish_reason):
        raise BrokenReply("it ended early")
    return _completion(litellm.stream_chunk_builder(chunks), "".join(refusal))


def _has_output(chunk: Any) -> bool:
    parts = ("content", "tool_calls", "reasoning_content")
    return any(getattr(choice.delta, part, None) for choice in chunk.choices for part in parts)


def _capture_refusal(stream: Any) -> list[str]:
    """Returns a list that collects the stream's refusal text.

    OpenAI sends a refusal in a field of its own, and litellm drops chunks that hold nothing else.
    """
    words: list[str] = []
    convert = stream.chunk_creator

    def capture(chunk: Any) -> Any:
        deltas = (getattr(choice, "delta", None) for choice in getattr(chunk, "choices", None) or ())
        words.extend(getattr(delta, "refusal", None) or "" for delta in deltas)
        return convert(chunk)

    stream.chunk_creator = capture
    return words


def _address(model: PricedModel) -> dict[str, Any]:
    access = account(model.provider)
    route = "openai" if model.local else model.provider
    return {"model": f"{route}/{model.name}", "api_key": access.key or "none", "api_base": access.url or None}


def _arguments(request: ModelRequest, model: PricedModel) -> dict[str, Any]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    arguments: dict[str, Any] = {
        "messages": system + [_message(message) for message in request.messages],
        "max_tokens": model.max_tokens(request),
        "stream": True,
        "stream_options": {"include_usage": True},
        "num_retries": 0,
        "max_retries": 0,
    }
    if (temperature := model.temperature(request)) is not None:
        arguments["temperature"] = temperature
    if model.effort:
        arguments["reasoning_effort"] = model.effort
    if model.local:
        # Ollama thinks unless told not to. litellm refuses the parameter for a model that it does not know.
        arguments["extra_body"] = {"reasoning_effort": "none"}
    # On a local server the schema is a grammar, which leaves no way to write a tool call.
    if request.schema and not (model.local and request.tools and request.allow_tool_calls):
        schema = {"name": "reply", "schema": schema_for(model, request.schema), "strict": True}
        arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.tools:
        arguments["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        arguments["tool_choice"] = "auto" if request.allow_tool_calls else "none"
    # litellm edits schemas in place, and the request's own must stay as it was.
    return json.loads(json.dumps(arguments))


def _message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.shared_prefix + message.text}
    if message.tool_call_id:
        sent["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        sent["content"] = sent["content"] or None
        sent["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(json_object(call.arguments))},
            }
            for call in message.tool_calls
        ]
    return sent


def _completion(response: Any, refusal: str) -> Completion:
    choice = response.choices[0]
    tool_calls = tuple(
        ToolCall(call.id, call.function.name, call.function.arguments)
        for call in choice.message.tool_calls or ()
    )
    return Completion(
        text=refusal or choice.message.content or "",
        stop="refusal" if refusal else STOPS.get(choice.finish_reason, "tool_use" if tool_calls else "end"),
        usage=_usage(response.usage),
        tool_calls=tool_calls,
    )


def _usage(usage: Any) -> Usage:
    details = usage.prompt_tokens_details
    read = getattr(details, "cached_tokens", 0) or 0
    written = getattr(details, "cache_write_tokens", 0) or 0
    return Usage(usage.prompt_tokens - read - written, usage.completion_tokens, written, read)


def _warm_up() -> None:
    """Makes a mock call, which sends nothing, to load what litellm defers to its first call."""
    messages = [{"role": "user", "content": "Hello"}]
    stream = litellm.completion("openai/gpt-5.4-mini", messages, stream=True, mock_response="Hello")
    litellm.stream_chunk_builder(list(stream))


_warm_up()

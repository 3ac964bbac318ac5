"""How Anthropic and OpenAI write requests and replies, for the model server."""

import hashlib
import json
from dataclasses import dataclass, field
from uuid import uuid4

from tests.support.loopback import Response


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0


@dataclass
class Asked:
    """A request, the same whichever protocol carried it."""

    protocol: str
    model: str
    system: str
    text: str
    """The system prompt and every message, tool results included, in order."""
    tools: tuple
    """The names of the tools on offer."""
    may_call_tools: bool
    tool_results: tuple
    schema: dict | None
    temperature: float | None
    max_tokens: int
    body: dict = field(repr=False)
    prompt_tokens: int = 0
    prefixes: tuple = ()
    """For each cache marker, a hash of all that comes up to it and its size in tokens."""
    tokens: Tokens | None = None
    """What was billed, once it has been."""


def count_tokens(text):
    return -(-len(text.encode(errors="replace")) // 4)


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "".join(block.get("text") or _text(block.get("content")) for block in _blocks(content))


def _pieces(text, size=200):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _event(data, name=None):
    return ((f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n").encode()


class Anthropic:
    STOPS = {"end": "end_turn", "cut_off": "max_tokens"}

    def read(self, body):
        messages, tools = body["messages"], body.get("tools", [])
        output = body.get("output_config", {}).get("format") or {}
        blocks = [block for message in messages for block in _blocks(message["content"])]
        system = _text(body.get("system"))
        asked = Asked(
            protocol="anthropic",
            model=body["model"],
            system=system,
            text="\n".join([system, *(_text(message["content"]) for message in messages)]),
            tools=tuple(tool["name"] for tool in tools),
            may_call_tools=bool(tools)
            and body.get("tool_choice", {}).get("type") != "none"
            and "Call no tool now" not in _text(messages[-1]["content"]),
            tool_results=tuple(_text([block]) for block in blocks if block["type"] == "tool_result"),
            schema=output.get("schema"),
            temperature=body.get("temperature"),
            max_tokens=body["max_tokens"],
            body=body,
        )
        # The cache's order. A change of tool choice or thinking spoils only what comes after the system text.
        switches = {"tool_choice": body.get("tool_choice"), "thinking": body.get("thinking")}
        digest = hashlib.sha256(asked.model.encode())
        for part in [*tools, output, *_blocks(body.get("system")), switches, *blocks]:
            content = json.dumps({name: value for name, value in part.items() if name != "cache_control"})
            digest.update(content.encode())
            asked.prompt_tokens += count_tokens(part.get("text", content))
            if "cache_control" in part:
                asked.prefixes += ((digest.hexdigest(), asked.prompt_tokens),)
        return asked

    def fault_in(self, body):
        """Claude refuses thinking blocks that come back out of their places."""
        for message in body["messages"]:
            for index, block in enumerate(_blocks(message["content"])):
                if block["type"] == "thinking" and block["signature"] not in ("signed", f"signed at {index}"):
                    return "thinking blocks must remain as they were in the original response"
        return ""

    def overloaded(self, asked):
        opening = {"id": "msg_0", "type": "message", "role": "assistant", "model": asked.model, "content": []}
        usage = {"input_tokens": asked.prompt_tokens, "output_tokens": 1}
        events = [
            {"type": "message_start", "message": opening | {"stop_reason": None, "usage": usage}},
            {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
        ]
        body = b"".join(_event(event, event["type"]) for event in events)
        return Response(body, headers={"Content-Type": "text/event-stream"})

    def error(self, status, message):
        return Response({"type": "error", "error": {"type": "api_error", "message": message}}, status)

    def whole(self, asked, answer, tokens):
        return [json.dumps(self._message(asked, answer, tokens)).encode()]

    def stream(self, asked, answer, tokens):
        message = self._message(asked, answer, tokens)
        opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
        events = [{"type": "message_start", "message": message | opening}]
        arguments = (text for _, text in answer.tool_calls)
        for index, block in enumerate(message["content"]):
            if block["type"] == "text":
                empty, deltas = (
                    {"text": ""},
                    [{"type": "text_delta", "text": p} for p in _pieces(answer.text)],
                )
            elif block["type"] == "tool_use":
                empty, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": next(arguments)}]
            else:
                empty = {"thinking": "", "signature": ""}
                deltas = [{"type": f"{name}_delta", name: block[name]} for name in empty]
            events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        events.append({"type": "message_delta", "delta": ending, "usage": message["usage"]})
        return [_event(event, event["type"]) for event in [*events, {"type": "message_stop"}]]

    def _message(self, asked, answer, tokens):
        content = []
        if answer.thinking:
            content.append({"type": "thinking", "thinking": answer.thinking, "signature": "signed"})
        if answer.text:
            content.append({"type": "text", "text": answer.text})
        for number, (name, arguments) in enumerate(answer.tool_calls):
            if answer.thinking and number:
                content.append(
                    {"type": "thinking", "thinking": "More.", "signature": f"signed at {len(content)}"}
                )
            parsed = {} if asked.body.get("stream") else json.loads(arguments)
            content.append({"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": parsed})
        return {
            "id": f"msg_{uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": asked.model,
            "content": content,
            "stop_reason": self.STOPS.get(answer.stop, answer.stop),
            "stop_sequence": None,
            "usage": {
                "input_tokens": tokens.input,
                "output_tokens": tokens.output,
                "cache_creation_input_tokens": tokens.cache_write,
                "cache_read_input_tokens": tokens.cache_read,
            },
        }


class OpenAI:
    STOPS = {"end": "stop", "cut_off": "length", "tool_use": "tool_calls", "refusal": "content_filter"}

    def read(self, body):
        messages, tools = body["messages"], body.get("tools", [])
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        text = "\n".join(_text(message.get("content")) for message in messages)
        return Asked(
            protocol="openai",
            model=body["model"],
            system="".join(_text(m["content"]) for m in messages if m["role"] in {"system", "developer"}),
            text=text,
            tools=tuple(tool["function"]["name"] for tool in tools),
            may_call_tools=bool(tools) and body.get("tool_choice") != "none",
            tool_results=tuple(_text(m["content"]) for m in messages if m["role"] == "tool"),
            schema=schema,
            temperature=body.get("temperature"),
            max_tokens=body.get("max_completion_tokens") or body["max_tokens"],
            body=body,
            prompt_tokens=count_tokens(text + json.dumps([tools, schema])),
        )

    def fault_in(self, body):
        return ""

    def error(self, status, message):
        return Response({"error": {"message": message, "type": "api_error", "code": None}}, status)

    def whole(self, asked, answer, tokens):
        message = {"role": "assistant", "content": answer.text, "tool_calls": self._calls(answer) or None}
        choice = {"index": 0, "message": message, "finish_reason": self.STOPS[answer.stop]}
        body = self._envelope(asked, "chat.completion") | {"choices": [choice], "usage": self._usage(tokens)}
        return [json.dumps(body).encode()]

    def stream(self, asked, answer, tokens):
        deltas = [{"role": "assistant", "content": ""}]
        deltas += [{"content": piece} for piece in _pieces(answer.text)]
        deltas += [{"tool_calls": [call]} for call in self._calls(answer)]
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": self.STOPS[answer.stop]})
        envelope = self._envelope(asked, "chat.completion.chunk")
        chunks = [envelope | {"choices": [choice]} for choice in choices]
        if asked.body.get("stream_options", {}).get("include_usage"):
            chunks.append(envelope | {"choices": [], "usage": self._usage(tokens)})
        return [*map(_event, chunks), b"data: [DONE]\n\n"]

    def _envelope(self, asked, kind):
        return {"id": f"chatcmpl-{uuid4().hex}", "object": kind, "created": 1, "model": asked.model}

    def _calls(self, answer):
        return [
            {
                "index": index,
                "id": f"call_{uuid4().hex}",
                "type": "function",
                "function": {"name": name, "arguments": arguments},
            }
            for index, (name, arguments) in enumerate(answer.tool_calls)
        ]

    def _usage(self, tokens):
        prompt = tokens.input + tokens.cache_write + tokens.cache_read
        return {
            "prompt_tokens": prompt,
            "completion_tokens": tokens.output,
            "total_tokens": prompt + tokens.output,
            "prompt_tokens_details": {"cached_tokens": tokens.cache_read},
        }


PROTOCOLS = {"/v1/messages": Anthropic(), "/v1/chat/completions": OpenAI()}

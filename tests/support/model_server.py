"""A provider on loopback that speaks Anthropic's and OpenAI's protocols, with its own cache and bill.

    model_server.script = lambda asked: Answer({"stance": "bullish"}) if asked.tools else Answer(status=500)

A script may also return plain text, or a dict to be sent as JSON. `model_server.asked` lists what came in.
"""

import json
import threading
import time
from dataclasses import dataclass, replace
from decimal import Decimal

import pytest

from tests.support.loopback import LoopbackServer, Response
from tests.support.model_protocols import PROTOCOLS, Tokens, count_tokens

# Dollars per million tokens (input, output, cache write, cache read), then the smallest cacheable prefix.
# Written out here, and not imported, so that the bill checks the product's arithmetic.
TARIFF = {
    "claude-haiku-5-5": ("0.10 0.50 0.125 0.01", 512),
    "claude-haiku-4-5": ("1 5 1.25 0.10", 4096),
    "claude-sonnet-5-6": ("2 10 2.50 0.10", 512),
    "claude-sonnet-5-5": ("2 10 2.50 0.10", 512),
    "claude-sonnet-4-6": ("3 15 3.75 0.30", 1024),
    "claude-opus-5-5": ("4 20 5 0.20", 512),
    "gpt-6-luna": ("0.10 0.50 0 0", None),
    "gpt-6.1-terra": ("1 5 0 0", None),
    "gpt-5.4-mini": ("0.75 4.50 0 0", None),
}
FREE = ("0 0 0 0", None)
CACHE_SECONDS = 300
NO_SAMPLING = ("claude-haiku-5", "claude-sonnet-5", "claude-opus-5")


@dataclass(frozen=True)
class Answer:
    text: object = ""
    """Text, or a dict or list to be written as JSON. It is cut off at the request's `max_tokens`."""
    tool_calls: tuple = ()
    """Pairs of a tool's name and its arguments (a dict, or raw text)."""
    stop: str = ""
    """`refusal` or `cut_off`; otherwise it follows from the content."""
    thinking: str = ""
    status: int = 200
    """Anything else is an error with `text` as its message, and is not billed."""
    retry_after: float | None = None
    """Sent with an error, as a rate limit is."""
    overloaded: bool = False
    """HTTP 200, then an `overloaded_error` event in place of any content. It is not billed."""
    raw: bytes | None = None
    """Sent in place of a well-formed body."""
    hang: bool = False
    """Take the request and never answer."""
    drip: float = 0
    """Seconds between bytes, once the reply has begun."""
    break_off: bool = False
    """Close the connection halfway through."""
    first_token: float | None = None
    latency: float | None = None
    """Seconds until the reply begins and until it is whole; the server's own by default."""
    output_tokens: int | None = None
    """Bill this many, up to `max_tokens`, whatever the text's length."""
    reported: Tokens | None = None
    """Usage to report in place of the truth; the bill keeps the truth."""


class ModelServer(LoopbackServer):
    def __init__(self, script=None, *, provider="anthropic", latency=0.0, first_token=0.0):
        super().__init__()
        self.script = script or (lambda asked: "ok")
        self.provider, self.latency, self.first_token = provider, latency, first_token
        self.key = f"sk-test-{provider}-0123456789"
        self.context = None
        self.asked = []
        self.bill = Decimal(0)
        self._cache = {}
        self._lock = threading.Lock()

    @property
    def environment(self):
        """The settings, or a subprocess's variables, that point the product here."""
        prefix = self.provider.upper()
        url = self.url if self.provider == "anthropic" else f"{self.url}/v1"
        return {f"{prefix}_API_KEY": self.key, f"{prefix}_BASE_URL": url}

    def reset(self):
        """No calls, no bill and an empty cache."""
        self.asked, self.bill, self._cache = [], Decimal(0), {}

    def respond(self, request):
        if not (protocol := PROTOCOLS.get(request.path)):
            return Response("not found", 404)
        asked = protocol.read(json.loads(request.body))
        self.asked.append(asked)
        key = request.headers.get("x-api-key") or request.headers.get("Authorization", "").split(" ")[-1]
        if self.key and key != self.key:
            return protocol.error(401, f"Incorrect API key provided: {key}")
        if asked.temperature is not None and asked.model.startswith(NO_SAMPLING):
            return protocol.error(400, "temperature is not supported for this model")
        if asked.temperature is not None and request.headers.get("anthropic-version", "") >= "2026-10-21":
            return protocol.error(400, "temperature is not supported in this version of the API")
        if fault := protocol.fault_in(asked.body):
            return protocol.error(400, fault)
        if self.context:  # Ollama drops the start of a longer prompt, and says nothing.
            asked.prompt_tokens = min(asked.prompt_tokens, self.context)
        # What is cached is decided on arrival, however long the script then takes.
        prompt = self._prompt_tokens(asked)
        answer = self.script(asked)
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        if answer.status != 200:
            error = protocol.error(answer.status, answer.text or "scripted failure")
            if answer.retry_after is not None:
                error = replace(error, headers={**error.headers, "retry-after": str(answer.retry_after)})
            return error if answer.raw is None else Response(answer.raw, answer.status)
        if answer.overloaded:
            return protocol.overloaded(asked)
        answer = _finished(answer, asked.max_tokens)
        self._charge(asked, replace(prompt, output=answer.output_tokens))
        return self._deliver(protocol, asked, answer)

    def _deliver(self, protocol, asked, answer):
        first_token = self.first_token if answer.first_token is None else answer.first_token
        latency = self.latency if answer.latency is None else answer.latency
        if self.closing.wait(None if answer.hang else first_token):
            return Response(b"", 503)
        for prefix, _ in self._cacheable(asked):
            self._cache[prefix] = time.monotonic()
        streamed = bool(asked.body.get("stream"))
        write = protocol.stream if streamed else protocol.whole
        parts = write(asked, answer, answer.reported or asked.tokens) if answer.raw is None else [answer.raw]
        headers = {"Content-Type": "text/event-stream" if streamed else "application/json"}
        return Response(self._paced(parts, answer, latency - first_token), headers=headers)

    def _paced(self, parts, answer, seconds):
        opening = min(3, len(parts) // 2)
        yield b"".join(parts[:opening])
        self.closing.wait(max(seconds, 0))
        if answer.break_off:
            return
        rest = b"".join(parts[opening:])
        for piece in (bytes([byte]) for byte in rest) if answer.drip else [rest]:
            if self.closing.wait(answer.drip):
                return
            yield piece

    def _cacheable(self, asked):
        smallest = TARIFF.get(asked.model, FREE)[1]
        return [(prefix, size) for prefix, size in asked.prefixes if smallest and size >= smallest]

    def _prompt_tokens(self, asked):
        cacheable = self._cacheable(asked)
        oldest = time.monotonic() - CACHE_SECONDS
        read = max((size for key, size in cacheable if self._cache.get(key, oldest) > oldest), default=0)
        written = max((size for _, size in cacheable), default=0) - read
        return Tokens(asked.prompt_tokens - read - written, 0, written, read)

    def _charge(self, asked, tokens):
        with self._lock:
            asked.tokens = tokens
            self.bill += cost_of(asked)


def cost_of(asked):
    rates = map(Decimal, TARIFF.get(asked.model, FREE)[0].split())
    cost = sum(rate * count for rate, count in zip(rates, vars(asked.tokens).values(), strict=True)) / 10**6
    return cost * 5 if asked.model == "claude-haiku-5-5" and asked.prompt_tokens > 100_000 else cost


def _finished(answer, max_tokens):
    """The answer as it will be sent: all text, within `max_tokens`, with its stop reason and size."""
    text = _as_text(answer.text)
    calls = tuple((name, _as_text(arguments)) for name, arguments in answer.tool_calls)
    stop = answer.stop or ("tool_use" if calls else "end")
    if count_tokens(text) > max_tokens:
        text, stop = text[: max_tokens * 4], "cut_off"
    size = answer.output_tokens or count_tokens(text + answer.thinking + "".join(map("".join, calls)))
    return replace(answer, text=text, tool_calls=calls, stop=stop, output_tokens=min(size or 1, max_tokens))


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _serve(provider, settings):
    with ModelServer(provider=provider) as server:
        for name, value in server.environment.items():
            setattr(settings, name, value)
        settings.FINAGENT_SECRETS = [*settings.FINAGENT_SECRETS, server.key]
        yield server


@pytest.fixture
def model_server(settings):
    """Anthropic, with the settings pointed at it."""
    yield from _serve("anthropic", settings)


@pytest.fixture
def openai_server(settings):
    """OpenAI: the fallback beside `model_server`, or the only provider without it."""
    yield from _serve("openai", settings)

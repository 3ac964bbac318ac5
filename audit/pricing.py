"""What each model costs and accepts. A model with no exact row here is never called."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from decimal import ROUND_UP, Decimal
from typing import Literal

from django.conf import settings

from audit.base.errors import UserError
from audit.model_io import ModelRequest

SMALLEST_AMOUNT = Decimal("1e-9")
HIDDEN_PROMPT_TOKENS = 1000
"""Providers add instructions of their own for tools and schemas, and bill them."""
THINKING_TOKENS = 1024
"""Thinking counts against `max_tokens`, so a model that must think gets this much more."""


@dataclass(frozen=True)
class Usage:
    """Tokens, in four parts that do not overlap."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write + self.cache_read

    @property
    def is_credible(self) -> bool:
        return self.prompt > 0 and all(0 <= count < 10_000_000 for count in asdict(self).values())


@dataclass(frozen=True)
class Rates:
    """US dollars per million tokens."""

    input: Decimal
    output: Decimal
    cache_write: Decimal
    cache_read: Decimal


@dataclass(frozen=True)
class PricedModel:
    name: str
    rates: Rates
    temperature_zero: bool = False
    effort: Literal["none", "low"] | None = None
    """The least thinking that the model allows; None if it does not think unless asked."""
    long_context: tuple[int, Rates] | None = None
    """Above this many prompt tokens, the whole call is billed at these rates."""
    local: bool = False

    @property
    def provider(self) -> str:
        if self.local:
            return "local"
        if self.name.startswith("claude-"):
            return "anthropic"
        return "gemini" if self.name.startswith("gemini-") else "openai"

    def cost(self, usage: Usage) -> Decimal:
        rates = self.rates
        if self.long_context and usage.prompt > self.long_context[0]:
            rates = self.long_context[1]
        total = Decimal(sum(getattr(rates, part) * count for part, count in asdict(usage).items()))
        return (total / 1_000_000).quantize(SMALLEST_AMOUNT, ROUND_UP)

    def max_tokens(self, request: ModelRequest) -> int:
        return request.max_tokens + (THINKING_TOKENS if self.effort == "low" else 0)

    def worst_case(self, request: ModelRequest) -> Decimal:
        """Returns the most that the request can cost.

        No tokenizer makes more tokens than bytes, and no token costs more than a cache write.
        """
        prompt = _bytes_in(request) + HIDDEN_PROMPT_TOKENS
        return self.cost(Usage(cache_write=prompt, output=self.max_tokens(request)))

    def temperature(self, request: ModelRequest) -> int | None:
        """Returns the temperature to send, if any."""
        return 0 if request.temperature_zero and self.temperature_zero else None

    def likely_cost(self, request: ModelRequest) -> Decimal:
        """Returns a guess for planning, never for the cap: no cache hit, and a third of the longest reply."""
        return self.cost(Usage(input=_bytes_in(request) // 4, output=self.max_tokens(request) // 3))


def shared_holds(plans: Sequence[tuple[ModelRequest, PricedModel]]) -> list[Decimal]:
    """Returns what to hold for each of some calls that can wait for each other.

    The dearest holds its worst case and the others their likely cost. Each must still fit its own worst
    case before it is sent, and what the dearest did not spend makes the room for that.
    """
    worst = [model.worst_case(request) for request, model in plans]
    holds = [model.likely_cost(request) for request, model in plans]
    if worst:
        holds[worst.index(max(worst))] = max(worst)
    return holds


def _bytes_in(request: ModelRequest) -> int:
    parts = [request.system, request.schema, *map(asdict, request.messages), *map(asdict, request.tools)]
    return len(json.dumps(parts, ensure_ascii=False).encode(errors="replace"))


def _rates(text: str) -> Rates:
    return Rates(*map(Decimal, text.split()))


# Input, output, cache write (five minutes), cache read. List prices of December 2026.
PRICE_TABLE = (
    PricedModel(
        "claude-haiku-5-5",
        _rates("0.10 0.50 0.125 0.01"),
        effort="none",
        long_context=(100_000, _rates("0.50 2.50 0.625 0.05")),
    ),
    PricedModel("claude-haiku-4-5", _rates("1 5 1.25 0.10"), temperature_zero=True),
    PricedModel("claude-sonnet-5-6", _rates("2 10 2.50 0.10"), effort="low"),
    PricedModel("claude-sonnet-5-5", _rates("2 10 2.50 0.10"), effort="low"),
    PricedModel("claude-sonnet-5", _rates("2 10 2.50 0.20"), effort="none"),
    PricedModel("claude-sonnet-4-6", _rates("3 15 3.75 0.30"), temperature_zero=True),
    PricedModel("claude-opus-5-6", _rates("4 20 5 0.20"), effort="low"),
    PricedModel("claude-opus-5-5", _rates("4 20 5 0.20"), effort="low"),
    PricedModel("claude-opus-5", _rates("5 25 6.25 0.50"), effort="none"),
    PricedModel("claude-opus-4-8", _rates("5 25 6.25 0.50")),
    PricedModel("claude-fable-5-2", _rates("8 40 10 0.20"), effort="low"),
    PricedModel(
        "gpt-6-luna",
        _rates("0.10 0.50 0.125 0.01"),
        temperature_zero=True,
        effort="none",
        long_context=(272_000, _rates("0.20 0.75 0.25 0.02")),
    ),
    PricedModel(
        "gpt-6.1-terra",
        _rates("1 5 1.25 0.05"),
        effort="none",
        long_context=(272_000, _rates("2 7.50 2.50 0.10")),
    ),
    PricedModel(
        "gpt-6.2-sol",
        _rates("2 10 2.50 0.10"),
        effort="low",
        long_context=(272_000, _rates("4 15 5 0.20")),
    ),
    PricedModel("gpt-5.4-mini", _rates("0.75 4.50 0.75 0.075"), temperature_zero=True, effort="none"),
    PricedModel("gemini-3.8-flash", _rates("0.75 3.75 0.75 0.075"), effort="low"),
    PricedModel("gemini-3.1-flash-lite", _rates("0.25 1.50 0.25 0.025"), temperature_zero=True, effort="low"),
    PricedModel("gemini-4-hydrogen", _rates("1.50 7.50 1.50 0.075"), effort="low"),
)

_AMOUNT = r"\$?(\d{1,4}(?:\.\d+)?|\.\d+)"
_OWNER_ROW = re.compile(rf"(.+)={_AMOUNT}/{_AMOUNT}(?:/{_AMOUNT})?(/t0)?", re.IGNORECASE)


def bare_name(name: str) -> str:
    """Drop the provider prefix that litellm's users are used to writing."""
    return re.sub(r"^(anthropic|openai|gemini)/", "", name)


def priced(name: str) -> PricedModel:
    name = bare_name(name)
    if name in map(bare_name, settings.FINAGENT_LOCAL_MODELS):
        return PricedModel(name, _rates("0 0 0 0"), temperature_zero=True, local=True)
    for model in (*map(_owner_row, settings.FINAGENT_MODEL_PRICES), *PRICE_TABLE):
        if model.name == name:
            return model
    raise UserError(
        f"The model {name} has no price, so the daily cap could not hold. Check the name, or set "
        f"FINAGENT_MODEL_PRICES={name}=INPUT/OUTPUT (dollars per million tokens); "
        "if it runs on your own machine, list it in FINAGENT_LOCAL_MODELS."
    )


def _owner_row(text: str) -> PricedModel:
    if not (match := _OWNER_ROW.fullmatch(text)):
        raise UserError(
            f"FINAGENT_MODEL_PRICES has {text!r}: write NAME=INPUT/OUTPUT in dollars per million tokens, "
            "such as mistral-large=2/6."
        )
    name, prompt, output = bare_name(match[1]), Decimal(match[2]), Decimal(match[3])
    is_claude, takes_zero = name.startswith("claude-"), bool(match[5])
    # No Claude charges more than a tenth for a cache read.
    cache_read = Decimal(match[4] or (prompt / 10 if is_claude else prompt))
    rates = Rates(prompt, output, prompt * Decimal("1.25"), cache_read)
    # The Claudes that refuse a temperature think unasked, and need room for it.
    unlisted = PricedModel(name, rates, effort="low" if is_claude and not takes_zero else None)
    known = next((model for model in PRICE_TABLE if model.name == name), unlisted)
    return replace(known, rates=rates, temperature_zero=known.temperature_zero or takes_zero)

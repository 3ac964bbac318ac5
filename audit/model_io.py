"""What goes to a model and what comes back, the same for every provider."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal

RULES = "rules"
"""The model name that selects the built-in reader and analysts."""

PERSONA_SLOTS = ("bull", "bear", "fundamentals", "market", "risk")
SLOTS = (*PERSONA_SLOTS, "reader", "judge")

Stop = Literal["end", "tool_use", "cut_off", "refusal", "off_schema"]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """JSON as the model wrote it, so possibly malformed."""


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    shared_prefix: str = ""
    """Sent before `text`, and marked as the end of what a provider should cache."""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    thinking: tuple[dict[str, Any], ...] = ()
    """Signed thinking blocks, which Claude wants back with a tool's result."""
    order: tuple[str, ...] = ()
    """The kind of each block as Claude sent it: thinking, text or tool_use. It wants them back so."""


@dataclass(frozen=True)
class ModelRequest:
    key: str
    """The call's idempotency key: asking again returns the stored reply, free."""
    slot: str
    system: str
    messages: tuple[Message, ...]
    max_tokens: int
    deadline: datetime
    schema: dict[str, Any] | None = None
    """A JSON schema that the provider is asked to keep. The caller still validates the reply."""
    tools: tuple[Tool, ...] = ()
    allow_tool_calls: bool = True
    """False keeps the tool list, which is part of the cached prefix, but asks for an answer."""
    temperature_zero: bool = False
    """A wish: where none of the slot's models accepts it, one answers all the same."""
    backlog: bool = False
    """Reading old documents, which may take only a share of the day's cap."""
    ticker: str = ""
    debate_id: int | None = None
    keep_cache: bool = False
    """Forbid Claude's tool calls in words, which it may ignore: `tool_choice` would drop the cache."""


@dataclass(frozen=True)
class Reply:
    text: str
    model: str
    stop: Stop
    cost_usd: Decimal
    tool_calls: tuple[ToolCall, ...] = ()
    thinking: tuple[dict[str, Any], ...] = ()
    order: tuple[str, ...] = ()
    temperature: float | None = None
    """As it was sent."""

    def as_message(self) -> Message:
        return Message(
            "assistant", self.text, tool_calls=self.tool_calls, thinking=self.thinking, order=self.order
        )


class Cause(StrEnum):
    BUDGET = "budget"
    PAUSED = "paused"
    CONFIGURATION = "configuration"
    DEADLINE = "deadline"
    PROVIDER = "provider"


class Refusal(StrEnum):
    """Why a provider will go on refusing until the owner acts."""

    KEY_REJECTED = "key_rejected"
    NO_CREDIT = "no_credit"
    SPEND_LIMIT = "spend_limit"
    NO_ACCESS = "no_access"
    UNKNOWN_MODEL = "unknown_model"


@dataclass(frozen=True)
class Failure:
    cause: Cause
    detail: str
    """One line for the owner: what went wrong, and the remedy where there is one."""
    turned_away: bool = False
    """The provider was busy or out of reach and charged nothing, so asking again later is free."""

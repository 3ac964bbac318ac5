"""What both clients need in order to write a request."""

import json
from typing import Any

from audit.model_io import Message
from audit.pricing import PricedModel
from audit.routing import account

CONNECT_SECONDS = 10


def anthropic_url() -> str:
    """Returns Anthropic's base URL. It is never empty, or litellm would use its own environment variable."""
    return account("anthropic").url.removesuffix("/v1") or "https://api.anthropic.com"


def text_blocks(message: Message) -> list[dict[str, Any]]:
    """The message's text, with the end of the shared prefix marked for the cache."""
    prefix = {"type": "text", "text": message.shared_prefix, "cache_control": {"type": "ephemeral"}}
    blocks: list[dict[str, Any]] = [prefix, {"type": "text", "text": message.text}]
    return [block for block in blocks if block["text"].strip()]


def json_object(arguments: str) -> dict[str, Any]:
    """Parses tool arguments, or returns {} if malformed: a model may write those, but not accept them."""
    try:
        parsed = json.loads(arguments)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def schema_for(model: PricedModel, schema: Any) -> Any:
    """Strips `maxItems`, which Claude refuses, except for local models: small ones need it to end a list."""
    if model.local or not isinstance(schema, dict | list):
        return schema
    if isinstance(schema, list):
        return [schema_for(model, item) for item in schema]
    return {name: schema_for(model, value) for name, value in schema.items() if name != "maxItems"}

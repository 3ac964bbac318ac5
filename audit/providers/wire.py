"""What both clients need in order to write a request."""

import json
from typing import Any

from audit.pricing import PricedModel

CONNECT_SECONDS = 10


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

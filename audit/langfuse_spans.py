"""Converts a model call to a Langfuse generation in its debate's trace."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

from django.conf import settings

from audit.models import Event, ModelCall

LONGEST_ATTRIBUTE = 200_000


def resource_spans(call: ModelCall) -> list[dict[str, Any]]:
    """The call as an OpenTelemetry span. Its ids are the same each time, should it have to be sent again."""
    assert call.sent_at and call.ended_at
    installation = Event.objects.order_by("id").values_list("hash", flat=True).first()
    trace = f"call {call.key}" if call.debate_id is None else f"debate {call.debate_id}"
    span = {
        "traceId": hashlib.sha256(f"{installation} {trace}".encode()).hexdigest()[:32],
        "spanId": hashlib.sha256(f"{installation} {call.pk} {call.sent_at}".encode()).hexdigest()[:16],
        "name": call.slot,
        "kind": 1,
        "startTimeUnixNano": str(round(call.sent_at.timestamp() * 1e6) * 1000),
        "endTimeUnixNano": str(round(call.ended_at.timestamp() * 1e6) * 1000),
        "attributes": [
            {"key": f"langfuse.{name}", "value": {"stringValue": _attribute_text(value)}}
            for name, value in _attributes(call).items()
            if value
        ],
    }
    return [{"resource": {}, "scopeSpans": [{"scope": {"name": "finance-agent"}, "spans": [span]}]}]


def _attributes(call: ModelCall) -> dict[str, Any]:
    request = call.request or {}
    messages = [
        {"role": message["role"], "content": message["shared_prefix"] + message["text"]}
        for message in request["messages"]
    ]
    return {
        "environment": settings.LANGFUSE_TRACING_ENVIRONMENT,
        "trace.name": f"{call.slot if call.debate_id is None else 'debate'} {call.ticker}".strip(),
        "observation.type": "generation",
        "observation.model.name": call.model,
        "observation.model.parameters": call.temperature is not None and {"temperature": call.temperature},
        "observation.input": [{"role": "system", "content": request["system"]}, *messages],
        "observation.output": call.reply and (call.reply["text"] or call.reply["tool_calls"]),
        "observation.completion_start_time": call.first_token_at
        and json.dumps(iso_time(call.first_token_at)),
        "observation.usage_details": {
            "input": call.input_tokens,
            "output": call.output_tokens,
            "cache_creation_input_tokens": call.cache_write_tokens,
            "cache_read_input_tokens": call.cache_read_tokens,
        },
        "observation.cost_details": {"total": float(call.cost_usd)},
        "observation.metadata.key": json.dumps(call.key),
        "observation.level": call.error and "ERROR",
        "observation.status_message": call.error,
    }


def _attribute_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return text[:LONGEST_ATTRIBUTE].encode(errors="replace").decode()


def iso_time(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

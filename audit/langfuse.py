"""Copies the ledger to Langfuse, and reads back its total for the day.

Nothing here runs during a model call. It uses the SDK's API client, because the tracing client drops what the
server refuses and does not say so.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from audit.base import imports, locks
from audit.base.days import day_start, new_york_day
from audit.base.errors import UserError
from audit.base.threads import within
from audit.budget import dollars, last_langfuse_total, total_cost
from audit.log import record
from audit.models import Event, LangfuseExchange, ModelCall

READ_EVERY = timedelta(minutes=30)
"""At most 48 requests a day, failed ones included, of the free plan's 100."""
INGESTION_LAG = timedelta(minutes=10)
TOLERANCE_USD = Decimal("0.01")
SENDING_SECONDS = 20
TIMEOUT_SECONDS = 10

Kind = LangfuseExchange.Kind
LONGEST_ATTRIBUTE = 200_000


@dataclass(frozen=True)
class Status:
    configured: bool
    down: bool = False
    unsent: int = 0
    totals_disagree: bool = False
    total_usd: Decimal | None = None
    """Langfuse's last total for today."""
    problems: tuple[str, ...] = ()


class _Rejected(Exception):
    """Langfuse is up, but will not take this one generation."""


def is_configured() -> bool:
    return bool(settings.LANGFUSE_PUBLIC_KEY and settings.LANGFUSE_SECRET_KEY)


def send_pending() -> int:
    """Send finished calls, newest first, and return how many were accepted. The rest wait for next time."""
    if not is_configured() or not _unsent().exists():
        return 0
    sent, error = 0, ""
    with _connection() as api:
        stop_at = time.monotonic() + SENDING_SECONDS
        for call_id in list(_unsent().order_by("-id").values_list("id", flat=True)):
            spans = resource_spans(ModelCall.objects.get(id=call_id))
            try:
                _export(api, spans)
            except Exception as fault:  # The SDK raises its own errors, httpx's and pydantic's.
                error = _explain(fault)
                if not isinstance(fault, _Rejected):
                    break
            else:
                sent += ModelCall.objects.filter(id=call_id).update(exported_at=timezone.now())
            if time.monotonic() > stop_at:
                break
        _note(Kind.SEND, timezone.now(), error)
    return sent


def refresh_total() -> Decimal | None:
    """Read today's total if a reading is due. None if it was not, or failed. Call it as often as you like."""
    if not is_configured() or not _reading_is_due():
        return None
    with _connection() as api:
        if not _reading_is_due():
            return None
        now, total, error = timezone.now(), None, ""
        try:
            total = _read_total(api, now)
        except Exception as fault:
            error = _explain(fault)
        _note(Kind.TOTAL, now, error, total)
    return total


def read_total_now() -> Decimal:
    """Reads today's total now, so that `doctor` sees a fixed key without waiting. Raises UserError."""
    with _connection() as api:
        try:
            return _read_total(api, timezone.now())
        except Exception as fault:
            raise UserError(_explain(fault)) from None


def status() -> Status:
    """Returns the state of the Langfuse export, from the database alone."""
    if not is_configured():
        half_set = settings.LANGFUSE_PUBLIC_KEY or settings.LANGFUSE_SECRET_KEY
        advice = "Langfuse has only one key. Set both LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY."
        return Status(configured=False, problems=(advice,) if half_set else ())
    latest = (LangfuseExchange.objects.filter(kind=kind).order_by("at", "id").last() for kind in Kind)
    errors = dict.fromkeys(exchange.error for exchange in latest if exchange and exchange.error)
    reading = last_langfuse_total(new_york_day(timezone.now()))
    disagreement = _disagreement(reading) if reading else ""
    return Status(
        configured=True,
        down=bool(errors),
        unsent=_unsent().count(),
        totals_disagree=bool(disagreement),
        total_usd=reading.total_usd if reading else None,
        problems=tuple(filter(None, [*errors, disagreement])),
    )


def _disagreement(reading: LangfuseExchange) -> str:
    calls = ModelCall.objects.filter(day=new_york_day(reading.at))
    least = total_cost(calls.filter(exported_at__lte=reading.at - INGESTION_LAG))
    most = total_cost(calls.filter(exported_at__lte=reading.at))
    total = reading.total_usd or Decimal(0)
    if least - TOLERANCE_USD <= total <= most + TOLERANCE_USD:
        return ""
    return (
        f"Langfuse counts {dollars(total)} today, but was sent {dollars(most)}; the cap uses the larger. "
        "Check whether something else writes to the same project and environment."
    )


def _unsent() -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(exported_at=None, sent_at__isnull=False, ended_at__isnull=False)


def _reading_is_due() -> bool:
    now = timezone.now()
    return not LangfuseExchange.objects.filter(kind=Kind.TOTAL, at__gt=now - READ_EVERY, at__lte=now).exists()


def _note(kind: str, at: datetime, error: str, total: Decimal | None = None) -> None:
    LangfuseExchange.objects.create(kind=kind, at=at, error=error, total_usd=total)
    if error or total is not None:
        record(f"langfuse_{kind}", error=error, total_usd=total)


@contextmanager
def _connection() -> Iterator[Any]:
    """Yields an API client under a file lock.

    Without it, two processes could send the same call, or read a total while it changes.
    """
    httpx = imports.load("httpx", without=imports.HTTPX_COMMAND)
    from langfuse.api import LangfuseAPI

    with (settings.FINAGENT_HOME / "langfuse.lock").open("w") as lock, httpx.Client() as http:
        locks.wait_for(lock)
        yield LangfuseAPI(
            base_url=settings.LANGFUSE_BASE_URL,
            username=settings.LANGFUSE_PUBLIC_KEY,
            password=settings.LANGFUSE_SECRET_KEY,
            headers={"x-langfuse-ingestion-version": "4"},
            timeout=TIMEOUT_SECONDS,
            httpx_client=http,
        )


def _ask(endpoint: Callable[..., Any], **arguments: Any) -> Any:
    """Calls an endpoint under a wall-clock deadline. The client's own timeout restarts with every byte."""
    return within(2 * TIMEOUT_SECONDS, partial(endpoint, **arguments, request_options={"max_retries": 0}))


def _export(api: Any, spans: list[dict[str, Any]]) -> None:
    """Sends one generation. A batch's partial success would not say which ones were dropped."""
    from langfuse.api.core import ApiError

    try:
        reply = _ask(api.opentelemetry.export_traces, resource_spans=spans)
    except ApiError as error:
        if error.status_code in {400, 413, 422}:
            raise _Rejected from error
        raise
    if int((getattr(reply, "partialSuccess", None) or {}).get("rejectedSpans") or 0):
        raise _Rejected


def _read_total(api: Any, now: datetime) -> Decimal:
    environment = settings.LANGFUSE_TRACING_ENVIRONMENT
    query = {
        "view": "observations",
        "metrics": [{"measure": "totalCost", "aggregation": "sum"}],
        "dimensions": [],
        "filters": [{"column": "environment", "operator": "=", "value": environment, "type": "string"}],
        "fromTimestamp": iso_time(day_start(new_york_day(now))),
        "toTimestamp": iso_time(now),
    }
    rows = _ask(api.metrics.metrics, query=json.dumps(query)).data
    total = Decimal(str(rows[0]["sum_totalCost"] or 0)) if rows else Decimal(0)
    if not 0 <= total < 1_000_000:
        raise ValueError(total)
    return round(total, 9)


def _explain(fault: Exception) -> str:
    import httpx

    code = getattr(fault, "status_code", None)
    if isinstance(fault, _Rejected):
        cause = "rejected a generation. It needs a server of version 4.59 or later"
    elif code in {401, 403}:
        cause = "rejected the keys. Check LANGFUSE_PUBLIC_KEY, LANGFUSE_SECRET_KEY and LANGFUSE_BASE_URL"
    elif code and code >= 400:
        cause = f"is down or refusing requests (HTTP {code})"
    elif isinstance(fault, httpx.HTTPError | httpx.InvalidURL | TimeoutError):
        cause = "could not be reached. Check the network and LANGFUSE_BASE_URL"
    else:
        cause = "sent an unreadable answer. Check LANGFUSE_BASE_URL"
    return f"Langfuse {cause}. The local ledger holds the cap meanwhile."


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

"""Writes the append-only, hash-chained event log."""

import hashlib
import json
from datetime import UTC
from typing import Any

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.utils import timezone

from audit.models import Event

FIRST_HASH = "0" * 64


def record(kind: str, /, *, ticker: str = "", debate_id: int | None = None, **payload: Any) -> Event:
    content = json.loads(redact(json.dumps(payload, cls=DjangoJSONEncoder)))
    with transaction.atomic():
        previous = Event.objects.order_by("-id").values_list("hash", flat=True).first()
        event = Event(
            at=timezone.now(),
            kind=kind,
            ticker=ticker,
            debate_id=debate_id,
            payload=content,
            previous_hash=previous or FIRST_HASH,
        )
        event.hash = hash_of(event)
        event.save()
    return event


def hash_of(event: Event) -> str:
    at = event.at.astimezone(UTC).isoformat()
    fields = [event.previous_hash, at, event.kind, event.ticker, event.debate_id, event.payload]
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def redact(text: str) -> str:
    for secret in settings.FINAGENT_SECRETS:
        text = text.replace(secret, "[secret]")
    return text

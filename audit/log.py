"""Writes the append-only, hash-chained event log."""

import hashlib
import json
import re
from datetime import UTC
from functools import lru_cache, partial
from typing import Any
from urllib.parse import quote, quote_plus

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.utils import timezone

from audit import log_head
from audit.models import Event

FIRST_HASH = "0" * 64
SHORTEST_SECRET = 8
"""Anything shorter is a placeholder, such as the key `none`, and blanking it would mangle ordinary words."""

_URL_PASSWORD = re.compile(r"(://[^\s/:@\"]*:)[^\s/@\"]+(?=@)")
_URL_KEY = re.compile(r"([?&](?:api[-_]?key|key|(?:access_)?token|secret|password)=)[^\s&#\"'\\]+", re.I)
_URL_PATH = re.compile(r"(https?://)(?:[^\s/@\"]*@)?([^\s/?#\"]+)[/?#][^\s\"]+", re.I)
PUBLIC_HOSTS = ("www.sec.gov", "data.sec.gov")


class _Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        try:
            return super().default(o)
        except TypeError:  # A path or an exception is no reason to lose the event.
            return str(o)


def record(kind: str, /, *, ticker: str = "", debate_id: int | None = None, **payload: Any) -> Event:
    content = loggable(payload)
    with transaction.atomic():
        previous = Event.objects.order_by("-id").values_list("hash", flat=True).first()
        # A head that the log has lost is left as it is, or the next event would hide the loss.
        head = log_head.read()
        head_holds = not head or head.hash == previous or head.is_in_log()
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
        if head_holds:
            transaction.on_commit(partial(log_head.write, event.pk, event.hash))
    return event


def hash_of(event: Event) -> str:
    at = event.at.astimezone(UTC).isoformat()
    fields = [event.previous_hash, at, event.kind, event.ticker, event.debate_id, event.payload]
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def loggable(value: Any) -> Any:
    """Converts to JSON values with secrets redacted. NaN and infinity become text, as SQLite refuses them."""
    return _redact_all(json.loads(json.dumps(value, cls=_Encoder), parse_constant=str))


def _redact_all(value: Any) -> Any:
    if isinstance(value, dict):
        return {redact(name): _redact_all(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_redact_all(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def hosts_only(value: Any) -> Any:
    """Cuts each web address in a text or JSON value to its host. A private feed's token may be anywhere."""
    if isinstance(value, dict):
        return {name: hosts_only(item) for name, item in value.items()}
    if isinstance(value, list):
        return [hosts_only(item) for item in value]
    if not isinstance(value, str):
        return value
    return _URL_PATH.sub(lambda url: url[0] if url[2] in PUBLIC_HOSTS else f"{url[1]}{url[2]}/…", value)


def redact(text: str) -> str:
    for spelling in _spellings(tuple(settings.FINAGENT_SECRETS)):
        text = text.replace(spelling, "[secret]")
    return _URL_KEY.sub(r"\1[secret]", _URL_PASSWORD.sub(r"\1[secret]", text))


@lru_cache(maxsize=1)
def _spellings(secrets: tuple[str, ...]) -> list[str]:
    """Returns each secret's plain, JSON and URL forms, longest first, since one may contain another."""
    spellings = set()
    listed_urls = [url for secret in secrets for url in re.split(r"[\s,]+", secret) if "://" in url]
    for secret in (*secrets, *listed_urls):
        if len(secret) >= SHORTEST_SECRET:
            escaped, raw = json.dumps(secret)[1:-1], secret.encode(errors="replace")
            spellings |= {secret, escaped, escaped.replace("/", "\\/"), repr(secret)[1:-1]}
            spellings |= {quote(raw), quote(raw, safe=""), quote_plus(raw)}
    return sorted(spellings, key=len, reverse=True)

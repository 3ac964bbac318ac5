"""Cache-first fetching: asks a service only when what is stored is old, and leaves a record."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import OperationalError
from django.utils import timezone

from audit.base.memo import remembered, writing
from audit.log import record, redact
from research.errors import RateLimited, SourceError, Unresponsive
from research.models import LastFetch

logger = logging.getLogger(__name__)

# The SEC's block lasts about ten minutes, and asking during it prolongs it.
REST_AFTER_RATE_LIMIT = timedelta(minutes=10)
# Without it, a service that hangs would cost every holding a timeout for each kind of data.
REST_AFTER_TIMEOUT = timedelta(minutes=2)

NEWS = "news"
"""Headlines come from a server of their own, so its refusals must not stop prices."""

_unchanged: ContextVar[dict[tuple[str, ...], dict[str, list[Any]]]] = ContextVar("unchanged fetches")
_in_progress: dict[tuple[str, str, str], threading.RLock] = {}


def refresh(
    service: str, kind: str, subject: str, fetch: Callable[[], Mapping[str, Any]], *, max_age: timedelta
) -> SourceError | None:
    """Runs `fetch` unless the stored data is recent. Returns the error, if it failed.

    `fetch` stores what it gets and returns what to log. Offline, nothing is fetched and nothing fails: only
    stored data is used.
    """
    if settings.FINAGENT_OFFLINE:
        return None
    # Threads that want the same thing wait for the first, and then find it stored.
    with _in_progress.setdefault((service, kind, subject), threading.RLock()):
        now, last = timezone.now(), last_fetch(service, kind, subject)
        if last and not last.error and last.succeeded_at and now - max_age <= last.succeeded_at <= now:
            return None
        with writing():
            return _refresh(service, kind, subject, fetch)


def last_fetch(service: str, kind: str, subject: str) -> LastFetch | None:
    return _last_fetches(subject).get((service, kind))


@remembered
def _last_fetches(subject: str) -> dict[tuple[str, str], LastFetch]:
    return {(row.service, row.kind): row for row in LastFetch.objects.filter(subject=subject)}


def _refresh(
    service: str, kind: str, subject: str, fetch: Callable[[], Mapping[str, Any]]
) -> SourceError | None:
    now = timezone.now()
    identity: dict[str, Any] = {"service": service, "kind": kind, "subject": subject}
    rests = LastFetch.objects.filter(service=service, rest_until__gt=now)
    if resting := (rests if kind == NEWS else rests.exclude(kind=NEWS)).first():
        return RateLimited(resting.error)

    try:
        fetched = fetch()
    except Exception as raised:
        failure = _as_source_error(raised, service)
        outcome = {"attempted_at": now, "error": str(failure), "rest_until": _rest_until(failure)}
        LastFetch.objects.update_or_create(defaults=outcome, **identity)
        record("fetch.failed", ticker=subject[:20], **identity, error=str(failure))
        return failure
    outcome = {"attempted_at": now, "succeeded_at": now, "error": "", "rest_until": None}
    LastFetch.objects.update_or_create(defaults=outcome, **identity)
    if fetched.get("new") == 0 and (unchanged := _unchanged.get(None)) is not None:
        unchanged.setdefault((service, kind, *fetched), {})[subject] = list(fetched.values())
    else:
        record("fetch", ticker=subject[:20], **identity, fetched=dict(fetched))
    return None


@contextmanager
def logging_unchanged_together() -> Iterator[None]:
    """Logs the block's fetches that found nothing new as one event of each kind, and not one apiece.

    Most polls find nothing, and an event's hashes and indexes take more room than what it says.
    """
    token = _unchanged.set({})
    try:
        yield
    finally:
        unchanged = _unchanged.get()
        _unchanged.reset(token)
        for (service, kind, *columns), rows in unchanged.items():
            record("fetch.unchanged", service=service, kind=kind, columns=columns, rows=rows)


def _rest_until(failure: SourceError) -> datetime | None:
    if isinstance(failure, RateLimited):
        return timezone.now() + REST_AFTER_RATE_LIMIT
    return timezone.now() + REST_AFTER_TIMEOUT if isinstance(failure, Unresponsive) else None


def _as_source_error(raised: Exception, service: str) -> SourceError:
    if isinstance(raised, SourceError):
        return type(raised)(redact(str(raised)))
    if isinstance(raised, OperationalError):
        return SourceError(f"What {service} sent could not be stored ({raised}). Run `finagent doctor`.")
    # A reply that we failed to understand must cost one gap, not the whole morning.
    logger.info("Unexpected failure while fetching from %s", service, exc_info=raised)
    return SourceError(f"{service} sent a reply that could not be read ({type(raised).__name__}).")

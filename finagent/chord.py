"""Runs one debate as a Celery chord: five personas, then the conclusion."""

import threading
import time
from collections.abc import Callable
from datetime import datetime
from functools import cache

from celery import Celery, chord
from django.conf import settings
from django.utils import timezone
from kombu.exceptions import OperationalError

from audit.errors import UserError
from audit.exchange import PERSONA_SLOTS
from briefings.conclusion import conclude
from briefings.judge import judge_time
from debate.models import Debate
from finagent.celery import MODEL_THREADS, make_app


def start_chord(app: Celery, debate: Debate) -> None:
    personas = [app.signature("debate.persona", (debate.pk, persona)) for persona in PERSONA_SLOTS]
    callback = app.signature("debate.conclude", (debate.pk,), immutable=True)
    chord(personas, callback, app=app).apply_async()


def overdue_at(debate: Debate) -> datetime:
    """By then the personas and both rounds of the judge have had all their time."""
    return debate.deadline + 2 * judge_time()


def wait_for(debate: Debate, on_poll: Callable[[Debate], None]) -> None:
    """Watches rows, not the broker. If the chord was lost, concludes with whoever answered."""
    while Debate.objects.filter(pk=debate.pk, closed_at=None).exists():
        if timezone.now() > overdue_at(debate):
            conclude(debate.pk)
        on_poll(debate)
        time.sleep(0.05)
    on_poll(debate)


@cache
def in_process_app() -> Celery:
    """An app with a worker on a thread of this process, so that one-off commands need no Redis."""
    app = make_app("memory://", "cache+memory://")
    # At the default interval each hop through the broker would take a second.
    app.conf.broker_transport_options = {"polling_interval": 0.01}
    worker = app.WorkController(
        pool_cls="threads",
        concurrency=MODEL_THREADS,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threading.Thread(target=worker.start, name="finagent-worker", daemon=True).start()
    return app


def redis_app() -> Celery:
    """An app that hands its work to the service's workers."""
    if not settings.REDIS_URL:
        raise UserError("REDIS_URL is not set: set it to the service's Redis, or leave out --queue.")
    app = make_app(settings.REDIS_URL, settings.REDIS_URL)
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError as error:
        raise UserError("Redis does not answer at REDIS_URL: start it, or leave out --queue.") from error
    return app

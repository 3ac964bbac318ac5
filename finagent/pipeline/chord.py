"""Runs one debate as a Celery chord: five personas, then the conclusion."""

import threading
from functools import cache

from celery import Celery, chord
from celery.app.trace import setup_worker_optimizations
from django.conf import settings

from audit.base.errors import UserError
from audit.model_io import PERSONA_SLOTS
from debate.models import Debate
from debate.records import log
from finagent import broker
from finagent.broker import service_app
from finagent.celery import MODEL_THREADS, make_app


def start_chord(app: Celery, debate: Debate) -> None:
    """Sends the debate's chord. A failed send is only logged: recovery finds the debate by its rows."""
    personas = [app.signature("debate.persona", (debate.pk, persona)) for persona in PERSONA_SLOTS]
    callback = app.signature("debate.conclude", (debate.pk,), immutable=True)
    try:
        chord(personas, callback, app=app).apply_async()
    except Exception as error:  # Kombu, redis and the result backend each raise their own.
        log(debate, "debate.unsent", error=repr(error))


@cache
def in_process_app() -> Celery:
    """An app with a worker on a thread of this process, so that one-off commands need no Redis."""
    app = make_app("memory://", "cache+memory://")
    # At the default interval each hop through the broker would take a second.
    app.conf.broker_transport_options = {"polling_interval": 0.01}
    # As a real worker does. Otherwise its threads would take their tasks from whichever app was made last.
    setup_worker_optimizations(app)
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
    app = service_app()
    if not broker.answers(app):
        if settings.REDIS_URL:
            raise UserError("Redis does not answer at REDIS_URL: start it, or leave out --queue.")
        raise UserError("No service is running: start `finagent serve`, set REDIS_URL, or leave out --queue.")
    return app

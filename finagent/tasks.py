"""Celery's ways into the logic, which lives elsewhere and is imported only by the worker that needs it."""

import logging
import os
import signal
from collections.abc import Callable
from functools import wraps

from celery import shared_task
from django.utils import timezone

from audit.log import record
from finagent import locks
from finagent.broker import nudge, service_app
from finagent.celery import CONTROL_QUEUE, MODEL_QUEUE

logger = logging.getLogger(__name__)


def job(name: str) -> Callable[[Callable[[], object]], object]:
    """A task that is skipped while its last run goes on, so that a slow one never holds two threads."""

    def register(work: Callable[[], object]) -> object:
        @wraps(work)
        def run() -> None:
            with locks.attempt(name) as mine:
                if mine:
                    work()

        return shared_task(name=f"service.{name}", ignore_result=True)(run)

    return register


@shared_task(name="debate.persona")
def persona(debate_id: int, name: str) -> None:
    from debate.personas import hear

    hear(debate_id, name)


@shared_task(name="debate.conclude", ignore_result=True)
def conclusion(debate_id: int) -> None:
    from briefings.conclusion import conclude

    briefing = conclude(debate_id)
    logger.info("%s (%s)", briefing, briefing.outcome)
    nudge(CONTROL_QUEUE, "service.deliver")


@shared_task(name="service.watchdog", ignore_result=True)
def watchdog() -> None:
    from finagent.watchdog import ping_if_well

    ping_if_well(timezone.now())


@shared_task(name="service.think", ignore_result=True)
def think() -> None:
    from finagent import duties
    from finagent.liveness import STOPPED_AT_CAP

    duties.think(service_app)
    now = timezone.now()
    if reason := duties.reason_to_stop(now):
        record(STOPPED_AT_CAP, as_of=now, reason=reason)
        logger.info("Stopping for the day. %s", reason)
        os.kill(os.getpid(), signal.SIGTERM)


@job("reading")
def reading() -> None:
    from finagent import duties

    duties.read(timezone.now())


@job("tick")
def tick() -> None:
    from finagent.turns import turn

    logger.info("%s", turn(timezone.now()))


@job("stand_in")
def stand_in() -> None:
    from finagent import duties

    duties.stand_in(service_app)


@job("read")
def read() -> None:
    """The model worker reads if it is up. If not, the rules do, here and for nothing."""
    from finagent import duties

    if locks.is_held(MODEL_QUEUE):
        nudge(MODEL_QUEUE, "service.reading")
    else:
        duties.read(timezone.now())


@job("deliver")
def deliver() -> None:
    from finagent import chores

    chores.deliver(timezone.now())


@shared_task(name="service.poll", ignore_result=True)
def poll() -> None:
    from finagent import chores

    chores.poll(timezone.now())
    nudge(CONTROL_QUEUE, "service.read")
    nudge(CONTROL_QUEUE, "service.deliver")


@job("portfolio")
def portfolio() -> None:
    from finagent import chores

    chores.keep_portfolio(timezone.now())


@job("report")
def report() -> None:
    from finagent import chores

    chores.report(timezone.now())

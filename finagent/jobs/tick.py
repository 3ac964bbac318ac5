"""One whole tick: by the service's workers if they are running, or else in this process."""

from datetime import datetime

from django.utils import timezone

from audit.base import locks
from debate.history import is_historical
from debate.models import Debate
from finagent.broker import send_if_running
from finagent.celery import CONTROL_QUEUE, MODEL_QUEUE
from finagent.jobs import control_worker, model_worker
from finagent.models import Tick
from finagent.pipeline import recovery
from finagent.pipeline.chord import in_process_app
from finagent.pipeline.ticks import make_tick


def dispatch_tick(at: datetime) -> Tick:
    """Decides, and leaves the work to the workers."""
    recovery.close_abandoned_calls(at)
    tick = make_tick(at)
    send_if_running(MODEL_QUEUE, "service.think")
    send_if_running(CONTROL_QUEUE, "service.stand_in")
    return tick


turn = dispatch_tick


def run_tick_now(at: datetime) -> Tick:
    if not is_historical(at) and (locks.is_held(MODEL_QUEUE) or locks.is_held(CONTROL_QUEUE)):
        return dispatch_tick(at)
    recovery.recover(in_process_app)
    for debate in Debate.objects.filter(closed_at=None):
        recovery.wait_for(debate, lambda debate: None, in_process_app)
    tick = make_tick(at)
    model_worker.run_tick(tick, in_process_app)
    if not tick.historical:
        model_worker.ask_the_judge_again(timezone.now())
        control_worker.deliver(timezone.now())
    tick.refresh_from_db()
    return tick


turn_by_hand = run_tick_now

"""One whole tick: by the service's workers if they are running, or else in this process."""

from datetime import datetime

from django.utils import timezone

from debate.history import is_historical
from debate.models import Debate
from finagent import chores, duties, locks, recovery
from finagent.broker import nudge
from finagent.celery import CONTROL_QUEUE, MODEL_QUEUE
from finagent.chord import in_process_app
from finagent.models import Tick
from finagent.ticks import make_tick


def turn(at: datetime) -> Tick:
    """Decides, and leaves the work to the workers."""
    recovery.close_abandoned_calls(at)
    tick = make_tick(at)
    nudge(MODEL_QUEUE, "service.think")
    nudge(CONTROL_QUEUE, "service.stand_in")
    return tick


def turn_by_hand(at: datetime) -> Tick:
    if not is_historical(at) and (locks.is_held(MODEL_QUEUE) or locks.is_held(CONTROL_QUEUE)):
        return turn(at)
    recovery.recover(in_process_app)
    for debate in Debate.objects.filter(closed_at=None):
        recovery.wait_for(debate, lambda debate: None, in_process_app)
    tick = make_tick(at)
    duties.run_tick(tick, in_process_app)
    if not tick.historical:
        duties.ask_the_judge_again(timezone.now())
        chores.deliver(timezone.now())
    tick.refresh_from_db()
    return tick

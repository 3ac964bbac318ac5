"""Gathers the morning note, and queues it once a trading day."""

from datetime import datetime

from django.conf import settings
from django.db import transaction

from audit.base.days import NEW_YORK, new_york_day
from briefings import push
from briefings.calendar.note import note_lines
from briefings.holding_status import events_to_tell, holding_statuses
from briefings.models import Notice
from briefings.notifications.morning_note import CAUSES as CAUSES
from briefings.notifications.morning_note import MorningStatus, write_status
from briefings.notifications.outbox import queue_notice
from debate.inputs.attention import current_mutes
from research.portfolio.moves import latest_move
from research.trading_days import is_trading_day


def morning_status(now: datetime) -> MorningStatus:
    today, events, move = new_york_day(now), events_to_tell(now), latest_move(now)
    return write_status(
        holding_statuses(now, events=events),
        market_open=is_trading_day(today),
        events=events,
        portfolio=move.text if move else "",
        mutes=current_mutes(today),
        coming=note_lines(now),
    )


def queue_if_due(now: datetime) -> Notice | None:
    """Queues the morning note once a trading day, at any time from the set one until midnight."""
    day = new_york_day(now)
    due = now >= datetime.combine(day, settings.FINAGENT_MORNING_TIME, NEW_YORK)
    if not (settings.FINAGENT_MORNING_STATUS and due) or Notice.objects.filter(key=_key(now)).exists():
        return None
    return queue_status(morning_status(now), now) if is_trading_day(day) and push.recipients() else None


@transaction.atomic
def queue_status(status: MorningStatus, now: datetime) -> Notice:
    """Queues the day's note. If one is stored already, its words and its events stand."""
    is_first = not Notice.objects.filter(key=_key(now)).exists()
    notice = queue_notice(Notice.Kind.MORNING, _key(now), status.title, status.body, "/", now)
    if is_first:
        notice.events.set(status.events)
    return notice


def _key(now: datetime) -> str:
    return f"morning:{new_york_day(now)}"

"""Records that events reached the owner, and that the owner read them."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from audit.log import record
from briefings.models import Briefing, Delivery, Notice, Receipt
from debate.inputs.event_rows import mark_told
from debate.models import Check, HoldingEvent

ToldBy = HoldingEvent.ToldBy


def mark_delivered(delivery: Delivery, now: datetime) -> None:
    """Records what a push that has arrived told."""
    if delivery.briefing:
        mark_told(delivery.briefing.debate.settled.all(), ToldBy.PUSH, now)
    elif (notice := delivery.notice) and notice.kind == Notice.Kind.MORNING:
        mark_told(notice.events.all(), ToldBy.NOTE, now)
        notice.events.filter(noted_at=None).update(noted_at=notice.created_at)
    elif notice:
        mark_told(notice.events.all(), ToldBy.PUSH, now)


def mark_shown(events: Iterable[HoldingEvent], by: str, *, in_note: bool = False) -> None:
    """Records that a page or a command showed these events. It writes only if that is news."""
    new = [event.pk for event in events if not event.told_at or (in_note and not event.noted_at)]
    if new:
        rows, now = HoldingEvent.objects.filter(pk__in=new), timezone.now()
        mark_told(rows, by, now)
        if in_note:
            rows.filter(noted_at=None).update(noted_at=now)


def shown_with(check: Check) -> list[HoldingEvent]:
    """Returns the events that a report of this check states: its debate's, and any that are still untold."""
    if check.historical:
        return []
    keys = check.debate.event_keys if check.debate else ()
    events = check.company.events.live()
    return list((events.filter(told_at=None) | events.filter(key__in=keys)).order_by("at", "id"))


@transaction.atomic
def mark_read(briefing: Briefing) -> None:
    """Records that the owner opened, rated or dismissed a briefing, and so read its events."""
    if Receipt.objects.get_or_create(briefing=briefing)[1]:
        record("briefing.read", ticker=briefing.debate.company.ticker, debate_id=briefing.debate_id)
        mark_events_read(briefing.debate.settled.all())


@transaction.atomic
def mark_events_read(events: QuerySet[HoldingEvent]) -> None:
    now = timezone.now()
    mark_told(events, ToldBy.PAGE, now)
    for event in events.filter(read_at=None).select_related("company"):
        HoldingEvent.objects.filter(pk=event.pk).update(read_at=now)
        record("event.read", ticker=event.company.ticker if event.company else "", key=event.key)

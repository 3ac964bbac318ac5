"""Queues pushes as Delivery rows, and retries each until it arrives or expires.

A row holds no text: a briefing's is written when it is sent, once both gates have been checked again.
"""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from audit.base.errors import UserError
from audit.base.threads import within
from audit.base.transactions import retry_write
from audit.log import record
from briefings import push
from briefings.attention.receipts import mark_delivered
from briefings.models import Briefing, Delivery, Notice
from briefings.notifications.fitting import PushLine, body_of, fit_note
from briefings.notifications.push_text import events_stated, push_text, states_call
from briefings.push.address import pages_address
from briefings.push.message import Gone, Message, Undelivered
from briefings.vote import outcome_of
from debate.decisions.outcomes import Outcome

logger = logging.getLogger(__name__)

LIFETIME = timedelta(hours=48)
STATUS_LIFETIME = timedelta(hours=23)
"""A morning note must not arrive after the next one."""
CLAIM = timedelta(minutes=5)
"""Longer than any send. When it runs out the sender is taken for dead, and the row is due again."""
SENDING_SECONDS = 60
"""The libraries' own timeouts start again with every byte of a reply."""
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)
OVERDUE = CLOCK_TOLERANCE = timedelta(hours=1)
NO_CHANNEL = (
    "No phone is set up. Add one on the Phone page (`finagent serve`), "
    "or set FINAGENT_NOTIFY_URLS to an Apprise URL such as ntfys://TOPIC."
)
State = Delivery.State


@dataclass(frozen=True)
class Status:
    last_push: datetime | None
    pending: int
    failed: int
    """Given up or expired, lately."""
    channels: list[str]
    problems: list[str]
    """One line for each recipient that is not being reached."""


@dataclass(frozen=True)
class Fitted:
    """A message as one recipient gets it, with the ids of the events and briefings' calls that it states."""

    message: Message
    events: Sequence[int]
    calls: Sequence[int]


def cleared_both_gates(briefing: Briefing) -> bool:
    """Whether the briefing passed both gates, recomputed from the verdict and the judge's runs."""
    debate = briefing.debate
    if briefing.outcome != Outcome.BRIEFED or debate.historical or not hasattr(debate, "verdict"):
        return False
    runs = [judgement.judge_run() for judgement in briefing.deciding_runs()]
    return outcome_of(debate.verdict.ruling(), runs)[0] == Outcome.BRIEFED


def queue_briefing(briefing: Briefing) -> None:
    """Queues the briefing's pushes if it passed both gates.

    Call it in the transaction that writes the briefing, so that neither exists without the other.
    """
    if cleared_both_gates(briefing):
        _queue(briefing, timezone.now(), LIFETIME)  # The judge may have passed it days after it was written.


@transaction.atomic
def queue_notice(kind: str, key: str, title: str, body: str, path: str, now: datetime) -> Notice:
    """Stores the notice unless its key exists, and queues it for each recipient that has not had it."""
    fields = {"title": title, "body": body, "path": path}
    notice, new = Notice.objects.get_or_create(kind=kind, key=key, defaults={**fields, "created_at": now})
    if new:
        record("notice", key=key, title=title, body=body)
    _queue(notice, now, STATUS_LIFETIME if kind == Notice.Kind.MORNING else LIFETIME)
    return notice


def deliver_due(now: datetime) -> list[Delivery]:
    """Expires old deliveries, sends those that are due and returns them. Safe to run twice at once."""
    for delivery in _pending().filter(expires_at__lte=now):
        _settle(delivery, state=State.EXPIRED, error=f"It expired unsent. {delivery.error}".strip())
    return [] if in_quiet_hours(now) else _deliver(_pending().filter(due_at__lte=now), now)


def deliver_now(notice: Notice, now: datetime) -> list[Delivery]:
    """Sends a notice at once, ignoring quiet hours and retry waits. For sends that the owner asks for."""
    unclaimed = Q(due_at__lte=now) | ~Q(error="")
    return _deliver(_pending().filter(unclaimed, notice=notice, expires_at__gt=now), now)


@transaction.atomic
def undo_fast_clock(now: datetime) -> None:
    """Puts right what a clock that ran fast did to the notes and their pushes."""
    future = now + CLOCK_TOLERANCE
    early = Notice.objects.filter(kind__in=[Notice.Kind.MORNING, Notice.Kind.WEEKLY], created_at__gt=future)
    for notice in early:
        # Its key is freed, since its day is still to come and must have a note of its own.
        record("notice.early", key=notice.key)
        Notice.objects.filter(pk=notice.pk).update(key=f"early:{notice.pk}:{notice.key}", created_at=now)
        notice.events.filter(noted_at__gt=future).update(noted_at=now)
        notice.deliveries.filter(expires_at__gt=now).update(expires_at=now)
    wrongly_expired = Q(state=State.EXPIRED, created_at__lte=now, expires_at__gt=now)
    put_off = Q(state=State.PENDING, due_at__gt=future + LONGEST_WAIT)
    Delivery.objects.filter(wrongly_expired | put_off).update(state=State.PENDING, due_at=now, error="")


def send_test(unless_within: timedelta = timedelta(0)) -> list[Delivery]:
    """Sends a test push to each recipient, unless one was just sent. Raises UserError if there is none."""
    require_channel()
    body = "Briefings and the morning note will arrive like this."
    with transaction.atomic():
        now = timezone.now()
        if Notice.objects.filter(
            kind="test", created_at__gt=now - unless_within, created_at__lte=now
        ).exists():
            return []
        notice = queue_notice("test", f"test:{uuid4()}", "Finance Agent test", body, "/phone/", now)
    return deliver_now(notice, now)


def require_channel() -> None:
    if not push.recipients():
        raise UserError(NO_CHANNEL)


def in_quiet_hours(now: datetime) -> bool:
    if not settings.FINAGENT_QUIET_HOURS:
        return False
    start, end, zone = settings.FINAGENT_QUIET_HOURS
    clock = now.astimezone(zone).time()
    return start <= clock < end if start <= end else not end <= clock < start


def status(now: datetime) -> Status:
    labels = {(recipient.channel, recipient.id): recipient.label for recipient in push.recipients()}
    sent = Delivery.objects.filter(state=State.SENT).values_list("channel", "recipient")
    reached = {(channel, who): at for channel, who, at in sent.annotate(Max("sent_at"))}
    last_push = max(reached.values(), default=None)
    unsent = Delivery.objects.exclude(state=State.SENT).exclude(notice__kind=Notice.Kind.TEST)
    recent = list(unsent.filter(Q(state=State.PENDING) | Q(expires_at__gt=now - LIFETIME)).order_by("id"))

    problems = {}
    for delivery in recent:
        who = delivery.channel, delivery.recipient
        # A later push that arrived clears it: to the same recipient or, if that one is gone, to any.
        recovered_at = reached.get(who) if who in labels else last_push
        if (trouble := _trouble(delivery, now)) and not (
            recovered_at and recovered_at >= delivery.created_at
        ):
            problems[who] = f"A push to {delivery.label} has not arrived. {trouble}"
    pending = sum(delivery.state == State.PENDING for delivery in recent)
    return Status(last_push, pending, len(recent) - pending, list(labels.values()), list(problems.values()))


def _trouble(delivery: Delivery, now: datetime) -> str:
    overdue = (
        delivery.due_at < now - OVERDUE and not in_quiet_hours(now) and not in_quiet_hours(now - OVERDUE)
    )
    return delivery.error or ("Nothing is sending: run `finagent serve`." if overdue else "")


def _pending() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=State.PENDING).order_by("id")


def _queue(subject: Briefing | Notice, now: datetime, lifetime: timedelta) -> None:
    times = {"created_at": now, "due_at": now, "expires_at": now + lifetime}
    for recipient in push.recipients():
        subject.deliveries.get_or_create(
            channel=recipient.channel, recipient=recipient.id, defaults={"label": recipient.label, **times}
        )


def _deliver(deliveries: QuerySet[Delivery], now: datetime) -> list[Delivery]:
    began, tried = time.monotonic(), []
    for delivery in deliveries:
        # Slow sends before this one must not use up its claim.
        at = now + timedelta(seconds=int(time.monotonic() - began))
        if _claim(delivery, at):
            _attempt(delivery, at)
            tried.append(delivery)
    return tried


def _claim(delivery: Delivery, now: datetime) -> bool:
    """Claims a delivery by compare-and-swap on its attempt count, so that only one sender gets it."""
    as_read = _pending().filter(pk=delivery.pk, attempts=delivery.attempts)
    delivery.attempts += 1
    return bool(as_read.update(attempts=delivery.attempts, due_at=now + CLAIM, error=""))


def _attempt(delivery: Delivery, now: datetime) -> None:
    try:
        sent = _send(delivery, now)
    except Undelivered as error:
        if isinstance(error, Gone) or (delivery.notice and delivery.notice.kind == Notice.Kind.TEST):
            _settle(delivery, state=State.FAILED, error=str(error))
        else:
            wait = min(FIRST_WAIT * 2 ** min(delivery.attempts - 1, 10), LONGEST_WAIT)
            _settle(delivery, due_at=now + wait, error=str(error))
    else:
        retry_write(partial(_arrived, delivery, sent, now))


def _send(delivery: Delivery, now: datetime) -> Fitted:
    message = _message(delivery, now)
    current = {(recipient.channel, recipient.id): recipient for recipient in push.recipients()}
    if not (recipient := current.get((delivery.channel, delivery.recipient))):
        raise Gone("That recipient has been removed.")
    try:
        fitted = _fit(delivery, message, partial(push.fits, recipient))
        within(SENDING_SECONDS, partial(push.send, recipient, fitted.message))
    except TimeoutError:
        raise Undelivered("The push service did not answer in time.") from None
    except Undelivered:
        raise
    except Exception as error:
        # One channel's fault must not stop the others. Only its type is kept: its text may hold a secret.
        logger.error("The %s channel raised %s", delivery.channel, type(error).__name__)
        raise Undelivered(f"It could not be sent ({type(error).__name__}). Check its settings.") from None
    return fitted


def _fit(delivery: Delivery, message: Message, fits: Callable[[Message], bool]) -> Fitted:
    if briefing := delivery.briefing:
        message = message.cut_to(fits)
        calls = [briefing.pk] if states_call(briefing, message.body) else []
        return Fitted(message, events_stated(briefing, message.body), calls)
    assert delivery.notice
    if not delivery.notice.lines:
        return Fitted(message, list(delivery.notice.events.values_list("pk", flat=True)), [])
    written = [PushLine.from_json(line) for line in delivery.notice.lines]
    lines = fit_note(written, lambda body: fits(replace(message, body=body)))
    events, calls = [pk for line in lines for pk in line.events], [pk for line in lines for pk in line.calls]
    return Fitted(replace(message, body=body_of(lines)), events, calls)


def _message(delivery: Delivery, now: datetime) -> Message:
    if notice := delivery.notice:
        title, body, path, key = notice.title, notice.body, notice.path, notice.key
    elif (briefing := delivery.briefing) and cleared_both_gates(briefing):
        title, body = push_text(briefing.debate.company.ticker, briefing.call, briefing.composition())
        path = key = briefing.get_absolute_url()
    else:
        raise Gone("Its briefing did not clear both gates.")
    collapse_key = hashlib.sha256(key.encode()).hexdigest()[:32]  # The most that Web Push takes.
    ttl = max(int((delivery.expires_at - now).total_seconds()), 60)
    return Message(title, body, pages_address() + path, collapse_key, ttl)


@transaction.atomic
def _arrived(delivery: Delivery, sent: Fitted, now: datetime) -> None:
    _settle(delivery, state=State.SENT, sent_at=now, error="")
    mark_delivered(delivery, sent.events, sent.calls, now)


@transaction.atomic
def _settle(delivery: Delivery, **changes: object) -> None:
    if not _pending().filter(pk=delivery.pk).update(**changes):
        return
    delivery.refresh_from_db()
    debate = delivery.briefing.debate if delivery.briefing else None
    record(
        "push.retry" if delivery.state == State.PENDING else f"push.{delivery.state}",
        ticker=debate.company.ticker if debate else "",
        debate_id=debate.pk if debate else None,
        notice=delivery.notice.key if delivery.notice else None,
        to=delivery.label,
        attempt=delivery.attempts,
        error=delivery.error,
    )

"""What has been spent, and whether more fits under the daily cap."""

import os
import time
from datetime import date, datetime, timedelta
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from audit.base.days import day_start, new_york_day
from audit.log import record
from audit.model_io import Cause, Failure
from audit.models import LangfuseExchange, ModelCall
from audit.pricing import SMALLEST_AMOUNT

BACKLOG_SHARE = Decimal("0.25")
SETTLING_TIME = timedelta(seconds=30)
"""How long after its deadline a live process may still be writing a call's outcome."""

NOT_NEEDED = "Not needed."
State = ModelCall.State


def total_cost(calls: QuerySet[ModelCall]) -> Decimal:
    return Decimal(calls.aggregate(total=Sum("cost_usd"))["total"] or 0).quantize(SMALLEST_AMOUNT)


def last_langfuse_total(day: date) -> LangfuseExchange | None:
    return (
        LangfuseExchange.objects.filter(kind=LangfuseExchange.Kind.TOTAL, total_usd__isnull=False)
        .filter(at__gte=day_start(day), at__lt=day_start(day + timedelta(days=1)))
        .order_by("at", "id")
        .last()
    )


def spent_on(day: date) -> Decimal:
    """Returns the day's spend, open reservations included.

    That is the larger of the ledger's total and Langfuse's last total plus the calls since.
    """
    calls = ModelCall.objects.filter(day=day)
    ledger = total_cost(calls)
    reading = last_langfuse_total(day)
    if not reading or not reading.total_usd:
        return ledger
    return max(ledger, reading.total_usd + total_cost(calls.exclude(exported_at__lte=reading.at)))


def spent_today() -> Decimal:
    return spent_on(new_york_day(timezone.now()))


def remaining_on(day: date) -> Decimal:
    return max(settings.FINAGENT_DAILY_BUDGET_USD - spent_on(day), Decimal(0))


def remaining_today() -> Decimal:
    return remaining_on(new_york_day(timezone.now()))


def debate_cost(debate_id: int) -> Decimal:
    return total_cost(ModelCall.objects.filter(debate_id=debate_id).exclude(state=State.RESERVED))


def shortfall(day: date, amount: Decimal, backlog: Decimal, keep_usd: Decimal = Decimal(0)) -> Failure | None:
    """Returns why `amount` cannot be reserved, or None if it can. Call it in a transaction.

    `backlog` is the part of `amount` that reads old documents.
    """
    cap = settings.FINAGENT_DAILY_BUDGET_USD
    if amount > 0 and amount > (left := remaining_on(day)) - keep_usd:
        kept = f", of which {dollars(keep_usd)} is kept for the morning" if amount <= left else ""
        return Failure(
            Cause.BUDGET,
            f"The daily budget cannot cover this: it could cost up to {dollars(amount)}, and {dollars(left)} "
            f"of {dollars(cap)} is left{kept}. Wait for midnight in New York, or raise "
            "FINAGENT_DAILY_BUDGET_USD.",
        )
    share = cap * BACKLOG_SHARE
    if backlog > 0 and backlog + total_cost(ModelCall.objects.filter(day=day, backlog=True)) > share:
        return Failure(
            Cause.BUDGET,
            f"Older documents have had their {dollars(share)} share of today's budget. "
            "The rest are read tomorrow.",
        )
    return None


def dollars(amount: Decimal) -> str:
    return f"${amount:.4f}" if 0 < amount < Decimal("0.01") else f"${amount:.2f}"


def release(calls: QuerySet[ModelCall], why: str) -> int:
    """Give back the reservations among `calls` that were never sent."""
    return calls.filter(state=State.RESERVED).update(
        state=State.RELEASED, cost_usd=0, ended_at=timezone.now(), error=why
    )


def postpone(debate_id: int, deadline: datetime) -> None:
    """Keeps a debate's reservations until then, where they would have been released as abandoned."""
    ModelCall.objects.filter(debate_id=debate_id, state=State.RESERVED).update(deadline=deadline)


def release_unused(debate_id: int) -> None:
    release(ModelCall.objects.filter(debate_id=debate_id), NOT_NEEDED)


@transaction.atomic
def close_abandoned(now: datetime) -> int:
    """Closes the calls that a dead process left open. A sent one stays charged; its key can be retried."""
    released = release(ModelCall.objects.filter(deadline__lt=now - SETTLING_TIME), "Never sent.")
    sent = ModelCall.objects.filter(state=State.SENT).defer("request")
    charged = sent.filter(pk__in=[call.pk for call in sent if _is_abandoned(call, now)]).update(
        state=State.UNKNOWN, ended_at=now, error="The process stopped before the reply was stored."
    )
    if released or charged:
        record("model_calls_abandoned", released=released, charged=charged)
    return released + charged


def _is_abandoned(call: ModelCall, now: datetime) -> bool:
    # Without this, a command that is run again after Ctrl-C would wait out the old call's deadline.
    if call.process_id and not _is_running(call.process_id):
        return True
    # After a sleep or a jump of the clock, its sender still waits for a reply that is paid for.
    if call.monotonic_deadline and call.sent_at:
        left = timedelta(seconds=call.monotonic_deadline - time.monotonic())
        if -SETTLING_TIME < left <= call.deadline - call.sent_at:  # More is left only after a reboot.
            return False
    return call.deadline < now - SETTLING_TIME


def _is_running(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)  # Signal 0 only asks.
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True

"""The life of a ModelCall row: reserved, sent, settled. Each step is one transaction, logged with it."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal

from django.db import OperationalError
from django.utils import timezone

from audit import budget
from audit.base.days import new_york_day
from audit.base.transactions import queued_transaction
from audit.log import loggable, record
from audit.model_io import Cause, Failure, ModelRequest, Reply, ToolCall
from audit.models import ModelCall
from audit.pause import is_paused
from audit.pricing import PricedModel, shared_holds
from audit.providers.outcomes import Completion, Fault

State = ModelCall.State
LIVE = (State.RESERVED, State.SENT, State.ANSWERED)
"""A key has at most one row in these states."""
PAUSED = Failure(Cause.PAUSED, "Model spending is paused. Run `finagent resume` to start it again.")
OUT_OF_TIME = Failure(Cause.DEADLINE, "The deadline passed before a model could answer.")


class InFlight(Exception):
    """The call must wait for another: one that asks the same key, or whose reservation leaves no room."""


def stored_reply(key: str) -> Reply | None:
    call = ModelCall.objects.filter(key=key, state=State.ANSWERED).defer("request").first()
    return _reply_of(call) if call else None


@queued_transaction()
def reserve_together(
    plans: Sequence[tuple[ModelRequest, PricedModel]], keep_usd: Decimal, *, shared: bool = False
) -> Failure | None:
    live = ModelCall.objects.filter(state__in=LIVE)
    covered = set(live.filter(key__in=[request.key for request, _ in plans]).values_list("key", flat=True))
    now = timezone.now()
    new = list({plan[0].key: plan for plan in plans if plan[0].key not in covered}.values())
    calls = [_reservation(request, model, now) for request, model in new]
    for call, hold in zip(calls, shared_holds(new) if shared else (), strict=False):
        call.cost_usd = call.reserved_usd = hold
    if failure := _obstacle(calls, now, keep_usd):
        return failure
    ModelCall.objects.bulk_create(calls)
    return None


@queued_transaction()
def begin(request: ModelRequest, model: PricedModel, deadline: datetime) -> ModelCall | Reply | Failure:
    """Take over the key's reservation, or make one, and mark it sent."""
    now = timezone.now()
    held = ModelCall.objects.filter(key=request.key, state__in=LIVE).defer("request").first()
    if held and held.state == State.SENT:
        raise InFlight
    if held and held.state == State.ANSWERED:
        return _reply_of(held)
    if deadline <= now:  # The wait for the database, or a jump of the clock, has used up its time.
        return OUT_OF_TIME
    call = _reservation(request, model, now)
    # Admission may have held less, or for another prompt or model, so the difference must fit.
    credit = held.cost_usd if held and held.day == call.day else Decimal(0)
    if failure := _obstacle([call], now, credit=credit):
        if held and failure.cause == Cause.BUDGET and _would_fit_later(call, credit):
            raise InFlight
        return failure
    if held:
        call.pk = held.pk
    call.state, call.sent_at, call.deadline = State.SENT, now, deadline
    call.process_id = os.getpid()
    call.monotonic_deadline = time.monotonic() + (deadline - now).total_seconds()
    call.temperature = model.temperature(request)
    call.request = loggable(asdict(request))
    call.save()
    _log("model_request", call, reserved_usd=call.reserved_usd, request=call.request)
    return call


def note_first_token(call: ModelCall) -> None:
    call.first_token_at = timezone.now()
    # It is only a hint to others, and raising would cancel a paid call.
    with suppress(OperationalError), queued_transaction():
        call.save(update_fields=["first_token_at"])


@queued_transaction()
def settle(call: ModelCall, model: PricedModel, completion: Completion) -> Reply:
    """Stores the reply and its cost. Without credible usage figures, it charges the whole reservation."""
    usage = completion.usage
    if usage.is_credible:
        call.cost_usd = model.cost(usage)
        call.input_tokens, call.output_tokens = usage.input, usage.output
        call.cache_write_tokens, call.cache_read_tokens = usage.cache_write, usage.cache_read
    call.reply = loggable({name: value for name, value in asdict(completion).items() if name != "usage"})
    # A process that was held up for long may find its call given up for lost, and the key asked again.
    if not ModelCall.objects.filter(pk=call.pk, state=State.UNKNOWN).exists():
        call.state, call.ended_at = State.ANSWERED, timezone.now()
        call.save()
    _log("model_reply", call, cost_usd=call.cost_usd, usage=asdict(usage), reply=call.reply)
    return _reply_of(call)


@queued_transaction()
def fail(call: ModelCall, fault: Fault) -> None:
    call.state = State.UNKNOWN if fault.maybe_billed else State.RELEASED
    call.cost_usd = call.reserved_usd if fault.maybe_billed else Decimal(0)
    call.ended_at, call.error, call.outage = timezone.now(), fault.failure.detail, fault.outage
    call.status, call.refusal = fault.status, fault.refusal or ""
    call.save(update_fields=["state", "cost_usd", "ended_at", "error", "outage", "status", "refusal"])
    _log("model_failure", call, cause=fault.failure.cause, detail=call.error, cost_usd=call.cost_usd)


@queued_transaction()
def refuse(request: ModelRequest, failure: Failure) -> Failure:
    """Records a call that was never sent. It gets a row, so that those waiting on its key see it end."""
    same_key = ModelCall.objects.filter(key=request.key)
    now = timezone.now()
    call = _row(request, now)
    if not budget.release(same_key, failure.detail) and not same_key.exists():
        call.state, call.ended_at, call.error = State.RELEASED, now, failure.detail
        call.save()
    _log("model_refused", call, cause=failure.cause, detail=failure.detail)
    return failure


def _obstacle(
    calls: list[ModelCall], now: datetime, keep_usd: Decimal = Decimal(0), credit: Decimal = Decimal(0)
) -> Failure | None:
    if calls and is_paused():
        return PAUSED
    amount = sum((call.cost_usd for call in calls), -credit)
    backlog = sum((call.cost_usd for call in calls if call.backlog), -credit)
    return budget.shortfall(new_york_day(now), amount, backlog, keep_usd)


def _would_fit_later(call: ModelCall, credit: Decimal) -> bool:
    """Whether the calls now in flight could leave room for this one, by costing less than they reserved."""
    in_flight = budget.total_cost(ModelCall.objects.filter(day=call.day, state=State.SENT))
    return in_flight > 0 and call.cost_usd - credit <= budget.remaining_on(call.day) + in_flight


def _row(request: ModelRequest, now: datetime) -> ModelCall:
    return ModelCall(
        key=request.key,
        slot=request.slot,
        ticker=request.ticker,
        debate_id=request.debate_id,
        backlog=request.backlog,
        day=new_york_day(now),
        reserved_at=now,
        deadline=request.deadline,
    )


def _reservation(request: ModelRequest, model: PricedModel, now: datetime) -> ModelCall:
    call = _row(request, now)
    call.model, call.provider = model.name, model.provider
    call.cost_usd = call.reserved_usd = model.worst_case(request)
    return call


def _reply_of(call: ModelCall) -> Reply:
    reply = call.reply or {}
    return Reply(
        text=reply["text"],
        model=call.model,
        stop=reply["stop"],
        cost_usd=call.cost_usd,
        tool_calls=tuple(ToolCall(**tool_call) for tool_call in reply["tool_calls"]),
        thinking=tuple(reply["thinking"]),
        order=tuple(reply.get("order", ())),
        temperature=call.temperature,
    )


def _log(kind: str, call: ModelCall, **payload: object) -> None:
    record(
        kind,
        ticker=call.ticker,
        debate_id=call.debate_id,
        key=call.key,
        slot=call.slot,
        model=call.model,
        **payload,
    )

"""The one way to a model: reserve the worst case, call under a real deadline, settle, fall back."""

import threading
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial

from django.utils import timezone

from audit import budget, ledger, routing
from audit.base.errors import UserError
from audit.base.transactions import retry_write
from audit.log import record
from audit.model_io import Cause, Failure, ModelRequest, Reply
from audit.models import ModelCall
from audit.pricing import PricedModel
from audit.providers import transport
from audit.providers.outcomes import Fault

MOST_RETRIES = 2
"""Of one model, when its provider says how long to wait."""

_first_token = threading.Condition()


def call(request: ModelRequest) -> Reply | Failure:
    """Tries the slot's models in order. A key that was answered before returns the stored reply, free."""
    if reply := ledger.stored_reply(request.key):
        return reply
    models = _candidates(request)
    if isinstance(models, Failure):
        return ledger.refuse(request, models)
    failures: dict[PricedModel, Failure] = {}
    while models:
        model, *models = models
        outcome = _attempt(request, model, is_last=not models)
        if isinstance(outcome, Reply):
            return outcome
        failures[model] = outcome
        if outcome in (ledger.PAUSED, ledger.OUT_OF_TIME):
            break
        # The model may just have been found retired, which brings in a spare.
        if outcome.cause == Cause.CONFIGURATION and not isinstance(now := _candidates(request), Failure):
            models = [each for each in now if each not in failures]
    details = dict.fromkeys(failure.detail for failure in failures.values())
    turned_away = all(failure.turned_away for failure in failures.values())
    return Failure(failures[model].cause, " Then: ".join(details), turned_away)


def admit(
    requests: Sequence[ModelRequest], keep_usd: Decimal = Decimal(0), *, shared: bool = False
) -> Failure | None:
    """Reserves all the requests or none, leaving `keep_usd` of the day's cap unspent.

    Each gets its worst case. If `shared`, they get less, and near the cap are sent one after another.
    """
    failure = _reserve_all(requests, keep_usd, shared)
    if failure:
        first = requests[0]
        record(
            "admission_refused",
            ticker=first.ticker,
            debate_id=first.debate_id,
            cause=failure.cause,
            detail=failure.detail,
        )
    return failure


def worst_case(request: ModelRequest) -> Decimal:
    """Returns the most that the request can cost on the first model that it would try."""
    models = _candidates(request)
    return Decimal(0) if isinstance(models, Failure) else models[0].worst_case(request)


def wait_until_begun(key: str, give_up: datetime) -> None:
    """Waits until that call's reply begins or it fails. A call in this process wakes waiters at once."""
    while timezone.now() < give_up and not reply_begun(key):
        with _first_token:
            _first_token.wait(0.1)


def reply_begun(key: str) -> bool:
    latest = ModelCall.objects.filter(key=key).order_by("id").values_list("first_token_at", "ended_at").last()
    return any(latest or ())


def warm_up(slots: Iterable[str]) -> None:
    """Imports the slots' SDKs ahead of time, so that the seconds it takes do not count against a deadline."""
    for slot in slots:
        try:
            transport.client_for(routing.route(slot)[0])
        except UserError:
            continue  # Rules need nothing, and a call reports any other mistake.


def _reserve_all(requests: Sequence[ModelRequest], keep_usd: Decimal, shared: bool) -> Failure | None:
    plans = []
    for request in requests:
        if routing.uses_rules(request.slot):
            continue
        models = _candidates(request)
        if not isinstance(models, Failure):
            plans.append((request, models[0]))
        elif not ledger.stored_reply(request.key):
            return models
    return ledger.reserve_together(plans, keep_usd, shared=shared)


def _candidates(request: ModelRequest) -> list[PricedModel] | Failure:
    try:
        models = routing.route(request.slot, request.temperature_zero)
    except UserError as error:
        return Failure(Cause.CONFIGURATION, str(error))
    if awake := routing.awake(request.slot, models, timezone.now()):
        return awake
    outages = ModelCall.objects.filter(provider=models[0].provider, outage=True)
    last_error = outages.order_by("ended_at").values_list("error", flat=True).last()
    return Failure(
        Cause.PROVIDER, f"The provider is resting after three failures. {last_error}", turned_away=True
    )


def _attempt(
    request: ModelRequest, model: PricedModel, is_last: bool, retries: int = MOST_RETRIES
) -> Reply | Failure:
    client = transport.client_for(model)
    begun = _begin(request, model, is_last)
    if isinstance(begun, Failure):
        return ledger.refuse(request, begun)
    if isinstance(begun, Reply):
        return begun
    seconds = (begun.deadline - begun.reserved_at).total_seconds()
    outcome = transport.send(client, request, model, seconds, partial(_note_first_token, begun))
    if isinstance(outcome, Fault):
        retry_write(partial(ledger.fail, begun, outcome))
        # A wait may take half of the time that is left, so that the answer has the rest.
        wait, left = outcome.retry_after, (begun.deadline - timezone.now()).total_seconds()
        if retries and wait is not None and wait <= left / 2:
            time.sleep(wait)
            return _attempt(request, model, is_last, retries - 1)
        return outcome.failure
    return retry_write(partial(ledger.settle, begun, model, outcome))


def _note_first_token(call: ModelCall) -> None:
    ledger.note_first_token(call)
    with _first_token:
        _first_token.notify_all()


def _begin(request: ModelRequest, model: PricedModel, is_last: bool) -> ModelCall | Reply | Failure:
    """Claims the key, waiting for anyone who is asking it now, or who holds the room that it needs."""
    while (now := timezone.now()) < request.deadline:
        try:
            return ledger.begin(request, model, _share_of_time(now, request.deadline, is_last))
        except ledger.InFlight:
            budget.close_abandoned(now)
            time.sleep(0.1)
    return ledger.OUT_OF_TIME


def _share_of_time(now: datetime, deadline: datetime, is_last: bool) -> datetime:
    """Returns one attempt's deadline: half the time left if a fallback follows, in case this one hangs."""
    return deadline if is_last else now + (deadline - now) / 2

"""Any order of admissions, calls, faults, crashes and midnights keeps each day's bill under the cap."""

import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import time_machine
from django.utils import timezone

from audit import budget, gateway, ledger
from audit.model_io import Message, ModelRequest
from audit.models import ModelCall
from audit.pricing import Usage, priced
from audit.providers.outcomes import Completion, fault_of, timed_out

CAP = Decimal("0.20")
STEPS = 150
MODELS = [priced(name) for name in ("claude-sonnet-5-5", "claude-haiku-4-5", "claude-opus-5-5")]
TEN_TO_MIDNIGHT = datetime(2026, 3, 8, 4, 50, tzinfo=UTC)  # In New York, on the eve of a change of clocks.


class ConnectError(Exception):
    pass


class Workers:
    """Each method is one transaction of some worker. `billed` is the provider's side, kept apart."""

    def __init__(self, dice, clock):
        self.dice, self.clock = dice, clock
        self.in_flight, self.billed, self.refusals = [], Counter(), 0

    def request(self):
        number = self.dice.randrange(40)  # Few keys, so that they collide.
        return ModelRequest(
            key=f"key {number}",
            slot="bull",
            system="",
            messages=(Message("user", "." * self.dice.randrange(6000)),),
            max_tokens=self.dice.randrange(1, 1500),
            deadline=timezone.now() + timedelta(minutes=2),
            backlog=number % 4 == 0,
            debate_id=number % 3,
        )

    def admit(self):
        self.refusals += bool(gateway.admit([self.request() for _ in range(self.dice.randint(1, 4))]))

    def send(self):
        request, model = self.request(), self.dice.choice(MODELS)
        with suppress(ledger.InFlight):
            if isinstance(call := ledger.begin(request, model, request.deadline), ModelCall):
                assert not ModelCall.objects.filter(key=call.key, state="answered").exists()
                dearest = Usage(0, model.max_tokens(request), len(request.messages[0].text) + 1000)
                self.in_flight.append((call, model, self.dice.choice([dearest, Usage(50, 1)])))

    def end(self):
        if not self.in_flight:
            return
        call, model, usage = self.in_flight.pop(self.dice.randrange(len(self.in_flight)))
        ending = self.dice.choice(["answer", "answer without usage", "unreachable", "timeout", "crash"])
        if ending == "unreachable":
            ledger.fail(call, fault_of(ConnectError(), model, reply_began=False))
            return
        self.billed[call.day] += model.cost(usage)
        if ending == "timeout":
            ledger.fail(call, timed_out(model, 120))
        elif ending == "crash":  # Nobody waits for it any more.
            ModelCall.objects.filter(pk=call.pk).update(monotonic_deadline=None)
        else:
            ledger.settle(call, model, Completion("Yes.", "end", usage if ending == "answer" else Usage()))

    def release(self):
        budget.release_unused(self.dice.randrange(3))

    def sweep(self):
        budget.close_abandoned(timezone.now())

    def wait(self):
        self.clock.shift(timedelta(minutes=self.dice.choice([1, 3, 12, -3, 24 * 60])))


@pytest.mark.parametrize("seed", range(8))
def test_the_bill_never_passes_the_ledger_nor_the_ledger_the_cap(seed, settings):
    settings.FINAGENT_DAILY_BUDGET_USD, settings.ANTHROPIC_API_KEY = CAP, "never-sent"
    dice = random.Random(seed)
    with time_machine.travel(TEN_TO_MIDNIGHT, tick=False) as clock:
        workers = Workers(dice, clock)
        steps = [workers.admit, workers.send, workers.end, workers.release, workers.sweep, workers.wait]
        for step in dice.choices(steps, weights=[3, 6, 5, 1, 1, 2], k=STEPS):
            step()
            for day in set(ModelCall.objects.values_list("day", flat=True)):
                assert workers.billed[day] <= budget.spent_on(day) <= CAP
                backlog = ModelCall.objects.filter(day=day, backlog=True)
                assert budget.total_cost(backlog) <= CAP * budget.BACKLOG_SHARE

    assert workers.refusals
    assert len(workers.billed) > 1

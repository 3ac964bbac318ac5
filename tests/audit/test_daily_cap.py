import subprocess
import sys
import threading
import time
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
import time_machine
from django.utils import timezone

from audit import budget, gateway, ledger, routing
from audit.base.days import NEW_YORK
from audit.model_io import Cause, Failure, Message, Reply
from audit.models import ModelCall
from audit.pricing import priced
from tests.audit.asking import ask, at_once, request_for
from tests.support.commands import environment
from tests.support.model_server import Answer
from tests.support.samples import ROOT

LONGEST = Answer("ok", output_tokens=10**6)


def worst_case(request):
    return priced("claude-haiku-5-5").worst_case(request)


def test_five_two_cent_calls_at_once_stay_within_three_cents(model_server, settings):
    settings.FINAGENT_DAILY_BUDGET_USD = Decimal("0.03")
    model_server.script = lambda asked: LONGEST

    outcomes = at_once([request_for("bull", max_tokens=976) for _ in range(5)])

    assert Decimal("0.02") <= model_server.bill == budget.spent_today() <= Decimal("0.03")
    assert [outcome.cause for outcome in outcomes if isinstance(outcome, Failure)] == [Cause.BUDGET] * 4


RACER = """
import django
django.setup()
from audit.model_io import Reply
from tests.audit.asking import ask
while isinstance(outcome := ask(max_tokens=20_000), Reply):
    pass
print(outcome.cause)
"""


def test_eight_processes_racing_never_pass_the_cap_by_the_providers_bill(model_server):
    all_started = threading.Barrier(8, timeout=100)

    def script(asked):
        if len(model_server.asked) <= 8:
            all_started.wait()
        return LONGEST

    model_server.script = script
    variables = environment(**model_server.environment, FINAGENT_DAILY_BUDGET_USD="0.50")
    racers = [
        subprocess.Popen([sys.executable, "-c", RACER], env=variables, cwd=ROOT, stdout=subprocess.PIPE)
        for _ in range(8)
    ]
    assert [racer.communicate(timeout=300)[0] for racer in racers] == [b"budget\n"] * 8
    assert Decimal("0.48") < model_server.bill <= Decimal("0.50")
    assert sum(call.cost_usd for call in ModelCall.objects.all()) == model_server.bill


def test_admission_reserves_all_or_none(model_server, settings):
    requests = [request_for() for _ in range(3)]
    settings.FINAGENT_DAILY_BUDGET_USD = worst_case(requests[0]) * Decimal("2.5")
    assert gateway.admit(requests).cause == Cause.BUDGET
    assert budget.spent_today() == 0

    assert gateway.admit(requests[:2]) is None
    assert gateway.admit(requests[:2]) is None
    assert budget.spent_today() == 2 * worst_case(requests[0])


def test_an_admitted_call_goes_ahead_when_nothing_else_fits(model_server, settings):
    used, unused = request_for(debate_id=7), request_for(debate_id=7)
    settings.FINAGENT_DAILY_BUDGET_USD = 2 * worst_case(used)
    gateway.admit([used, unused])

    assert ask().cause == Cause.BUDGET
    assert isinstance(gateway.call(used), Reply)
    assert budget.debate_cost(7) == model_server.bill < budget.spent_today()
    budget.release_unused(7)
    assert budget.spent_today() == model_server.bill


def test_a_request_that_grew_after_admission_must_fit_again(model_server, settings):
    small = request_for()
    settings.FINAGENT_DAILY_BUDGET_USD = worst_case(small)
    gateway.admit([small])
    assert gateway.call(replace(small, messages=(Message("user", "more " * 999),))).cause == Cause.BUDGET
    assert (model_server.asked, budget.spent_today()) == ([], 0)


def test_admission_leaves_the_money_that_is_kept(model_server):
    assert "kept for the morning" in gateway.admit([request_for()], keep_usd=Decimal("1.9999")).detail
    assert gateway.admit([request_for()], keep_usd=Decimal("1.99")) is None


def test_backlog_takes_a_quarter_of_the_cap_at_most(model_server):
    model_server.script = lambda asked: LONGEST
    while isinstance(outcome := ask(backlog=True, max_tokens=100_000), Reply):
        pass
    assert outcome.cause == Cause.BUDGET
    assert Decimal("0.44") < model_server.bill <= Decimal("0.50")
    assert isinstance(ask(max_tokens=100_000), Reply)


def test_a_call_belongs_to_the_new_york_day_of_its_reservation(model_server):
    with time_machine.travel(datetime(2026, 7, 1, 23, 59, 50, tzinfo=NEW_YORK), tick=False) as clock:
        model_server.script = lambda asked: clock.shift(20) or "ok"
        ask()
        assert budget.remaining_today() == 2
        clock.shift(timedelta(hours=-5))
        assert budget.spent_today() == model_server.bill > 0


def test_after_a_kill_the_sent_call_stays_charged_and_may_be_asked_again(model_server):
    arrived = threading.Event()
    model_server.script = lambda asked: arrived.set() or Answer(hang=True)
    program = "import django; django.setup(); from tests.audit.asking import ask; ask(key='lost')"
    with subprocess.Popen(
        [sys.executable, "-c", program], env=environment(**model_server.environment), cwd=ROOT
    ) as worker:
        arrived.wait(200)
        assert budget.close_abandoned(timezone.now()) == 0
        worker.kill()

    model_server.script = lambda asked: "found"
    assert ask(key="lost").text == "found"
    lost = ModelCall.objects.get(state="unknown")
    assert lost.cost_usd == lost.reserved_usd


@pytest.mark.parametrize(("seconds_left", "closed"), [(100, 0), (-31, 1), (10_000, 1)])
def test_a_jump_of_the_clock_closes_no_call_that_is_still_awaited(model_server, seconds_left, closed):
    request = request_for()
    ledger.begin(request, routing.route("reader")[0], request.deadline)
    if closed:  # Its sender has given up, or the machine has been started again.
        ModelCall.objects.update(monotonic_deadline=time.monotonic() + seconds_left)
    assert budget.close_abandoned(timezone.now() + timedelta(hours=1)) == closed


def test_a_call_whose_time_ran_out_before_it_began_is_not_charged(model_server):
    request = request_for(seconds=-1)
    assert ledger.begin(request, routing.route("reader")[0], request.deadline).cause == Cause.DEADLINE
    assert budget.spent_today() == 0


def test_what_is_left_open_past_its_deadline_is_closed(model_server):
    gateway.admit([request_for(key="sent"), request_for(key="unsent")])
    ModelCall.objects.filter(key="sent").update(state="sent")

    assert budget.close_abandoned(timezone.now()) == 0
    assert budget.close_abandoned(timezone.now() + timedelta(minutes=3)) == 2
    sent, unsent = ModelCall.objects.order_by("key")
    assert (sent.state, sent.cost_usd, unsent.cost_usd) == ("unknown", sent.reserved_usd, 0)

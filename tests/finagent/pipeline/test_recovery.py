"""A debate whose chord was lost is finished from its rows."""

from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from audit import gateway
from audit.base.threads import in_parallel
from audit.model_io import PERSONA_SLOTS
from audit.models import Event, ModelCall
from briefings.models import Briefing
from debate.inputs.gather import look_at
from debate.models import Debate
from debate.panel.personas import first_turns, run_persona
from finagent.celery import make_app
from finagent.pipeline import recovery
from finagent.pipeline.rounds import open_debate_or_record
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results
from tests.support.model_server import Answer
from tests.support.panel import opinion


@pytest.fixture
def lost(clock, panel):
    """Opened and admitted, but its tasks reach no worker."""
    company = hold_with_results(at=clock("2026-03-10T06:30"))
    return open_debate_or_record(look_at(company, None), named=False, historical=False).debate


def unreachable():
    app = make_app("memory://", "cache+memory://")
    app.conf.task_default_queue = "nobody"
    return app


def test_the_next_tick_finishes_it_and_pays_for_no_finished_call_twice(lost, clock, panel):
    run_persona(lost.pk, "bull")
    gateway.call(first_turns(lost)[1])  # Answered, and then the process died.
    clock("2026-03-10T06:45")
    run_json("tick")

    assert Briefing.objects.get(debate=lost).outcome == "briefed"
    assert lost.opinions.filter(abstention="").count() == 5
    assert [panel.calls(role) for role in (*PERSONA_SLOTS, "judge")] == [1] * 6
    assert not ModelCall.objects.filter(state__in=["reserved", "sent"]).exists()


def test_only_the_conclusion_was_lost(lost, clock):
    for persona in PERSONA_SLOTS:
        run_persona(lost.pk, persona)
    clock("2026-03-10T06:45")
    recovery.recover(unreachable)
    assert Briefing.objects.get().outcome == "briefed"


def test_a_reply_that_comes_after_a_sleep_counts_and_is_paid_once(lost, clock, panel):
    def sleep_then_answer(asked):
        clock("2026-03-10T07:30")
        in_parallel([partial(recovery.recover, unreachable)])
        return opinion(asked)

    panel.roles["bull"] = sleep_then_answer
    run_persona(lost.pk, "bull")
    assert lost.opinions.get().abstention == ""
    assert ModelCall.objects.get(slot="bull", sent_at__isnull=False).state == "answered"


def test_only_one_rescuer_asks_the_judge(lost, clock, panel):
    for persona in PERSONA_SLOTS:
        run_persona(lost.pk, persona)

    def fail_as_a_second_rescuer_comes(asked):
        in_parallel([partial(recovery.recover, unreachable)] if panel.calls("judge") == 1 else [])
        return Answer(status=400)

    panel.roles["judge"] = fail_as_a_second_rescuer_comes
    clock("2026-03-10T06:45")
    recovery.recover(unreachable)
    assert (Briefing.objects.get().outcome, panel.calls("judge")) == ("unjudged", 1)


def test_a_debate_within_its_time_keeps_its_reservations(lost, clock):
    reserved = ModelCall.objects.filter(state="reserved").count()
    clock(lost.deadline - timedelta(seconds=10))
    recovery.recover(unreachable)
    assert ModelCall.objects.filter(state="reserved").count() == reserved == 10
    assert Debate.objects.get().deadline == lost.deadline


def test_after_two_more_chances_it_is_closed_and_its_events_are_tried_again(lost, clock):
    for time in ("06:35", "06:40", "06:45"):
        clock(f"2026-03-10T{time}")
        assert not Briefing.objects.exists()
        recovery.recover(unreachable)
    assert Event.objects.filter(kind=recovery.RESUMED).count() == 2
    assert (Briefing.objects.get().outcome, Briefing.objects.get().cost_usd) == ("not_checked", 0)

    assert run_json("tick")["outcomes"] == {"ACME": "briefed"}
    assert Debate.objects.last().event_keys == lost.event_keys


def test_two_rescuers_resume_it_once(lost, clock):
    clock("2026-03-10T06:35")
    for seen in (Debate.objects.get(), Debate.objects.get()):
        recovery.rescue(seen, unreachable)
    assert Event.objects.filter(kind=recovery.RESUMED).count() == 1
    assert Debate.objects.get().deadline > timezone.now()


def test_yesterdays_is_closed_without_asking_anyone(lost, clock, panel):
    clock("2026-03-11T03:00")
    recovery.recover(unreachable)
    assert (Briefing.objects.get().outcome, panel.calls("bull")) == ("not_checked", 0)

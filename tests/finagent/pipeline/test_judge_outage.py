"""A briefing whose judge could not be heard is judged later, without another debate."""

from decimal import Decimal

import pytest

from audit.base.threads import in_parallel
from audit.model_io import PERSONA_SLOTS
from audit.models import Event, ModelCall
from audit.pause import pause
from briefings.judge_retry import retry_judge
from briefings.models import Briefing
from debate.models import Debate
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results, publish
from tests.support.model_server import Answer
from tests.support.panel import scores


@pytest.fixture
def unjudged(clock, panel, ntfy, settings):
    settings.FINAGENT_MORNING_STATUS = False
    company = hold_with_results(at=clock("2026-03-10T06:30"))
    panel.roles["judge"] = Answer(status=400)
    assert run_json("tick")["outcomes"] == {"ACME": "unjudged"}
    return company


def tick_at(clock, time):
    clock(f"2026-03-10T{time}")
    run_json("tick")
    return Briefing.objects.earliest("id").outcome


@pytest.mark.parametrize(("score", "outcome", "pushes"), [(0.9, "briefed", 1), (0.3, "held_back", 0)])
def test_the_next_tick_asks_only_the_judge(unjudged, clock, panel, ntfy, score, outcome, pushes):
    panel.roles["judge"] = scores(score)
    assert tick_at(clock, "06:35") == "unjudged"
    assert tick_at(clock, "06:45") == outcome == tick_at(clock, "12:00")
    assert [panel.calls(slot) for slot in (*PERSONA_SLOTS, "judge")] == [1, 1, 1, 1, 1, 2]
    assert len(ntfy.pushes) == pushes
    assert not ModelCall.objects.filter(state="reserved").exists()
    logged = Event.objects.filter(kind="briefing").order_by("id")
    assert [event.payload["outcome"] for event in logged] == ["unjudged", outcome]
    assert run_json("replay", Debate.objects.get().pk)["identical"]


def test_it_is_asked_three_more_times_at_most(unjudged, clock, panel):
    panel.roles["judge"] = "No JSON at all."
    asked = []
    for time in ("06:45", "07:00", "07:45", "08:00", "10:45", "15:00"):
        assert tick_at(clock, time) == "unjudged"
        asked.append(panel.calls("judge"))
    assert asked == [2, 2, 3, 3, 4, 4]


@pytest.mark.parametrize("arguments", [(), ("ACME",)])
def test_brief_asks_at_once_and_reports_what_that_cost(unjudged, panel, model_server, ntfy, arguments):
    assert run_json("brief", *arguments)[0]["outcome"] == "unjudged"  # A failure does not turn quiet.
    panel.roles["judge"], before = scores(0.9), model_server.bill
    [result] = run_json("brief", *arguments)
    assert (result["outcome"], len(result["judge"]), len(ntfy.pushes)) == ("briefed", 1, 1)
    assert 0 < result["cost_usd"] == pytest.approx(float(model_server.bill - before), abs=1e-5)
    assert panel.calls("bull") == 1


def test_two_at_once_pay_for_one_hearing(unjudged, panel):
    panel.roles["judge"] = scores(0.9)
    in_parallel([lambda: retry_judge(Debate.objects.get())] * 2)
    assert panel.calls("judge") == 2 == Briefing.objects.get().judgements.count()
    assert Briefing.objects.get().deliveries.count() == 1


def test_a_later_debate_ends_the_wait(unjudged, clock, panel):
    panel.roles["judge"] = scores(0.9)
    publish(unjudged, "The chief financial officer resigned.", kind="filing", form="8-K", items=("5.02",))
    clock("2026-03-10T06:34")
    assert run_json("brief")[0]["outcome"] == "briefed"
    assert tick_at(clock, "06:45") == "unjudged"


def test_old_news_is_not_pushed(unjudged, clock, panel):
    panel.roles["judge"] = scores(0.9)
    clock("2026-03-11T12:00")
    run_json("tick")
    assert panel.calls("judge") == 1


@pytest.mark.parametrize("obstacle", ["pause", "budget"])
def test_it_keeps_to_the_pause_and_the_cap(unjudged, clock, panel, settings, obstacle):
    panel.roles["judge"] = scores(0.9)
    if obstacle == "pause":
        pause("Away.")
    else:
        settings.FINAGENT_DAILY_BUDGET_USD = Decimal("0.01")
    assert (tick_at(clock, "06:45"), panel.calls("judge")) == ("unjudged", 1)

"""From a briefing to the phone: once, only past both gates, and through failures."""

import subprocess
import threading
from datetime import time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from audit.base.errors import UserError
from audit.base.threads import in_parallel
from audit.models import Event
from briefings.conclusion import conclude
from briefings.models import Briefing, Delivery, Judgement
from briefings.notifications import outbox
from briefings.notifications.push_text import push_text
from briefings.writing.composition import Composition, Line, Section
from debate.models import Debate, Verdict
from finagent.management.base import moment
from finagent.pipeline.rounds import run_round
from tests.support.commands import command_line, environment, run_json, run_process
from tests.support.holdings import hold_with_results
from tests.support.loopback import Response
from tests.support.panel import scores

NOW = moment("2026-12-14T17:00")
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


def queue(key="key", at=NOW):
    return outbox.queue_notice("red_flag", key, "A title", "A body.", "/", at)


def test_brief_by_hand_delivers_with_no_service(panel, ntfy):
    hold_with_results()
    run_json("brief")
    [push] = ntfy.pushes
    assert push.title == "ACME: strong bullish"
    assert push.body.startswith("Acme Sensors reported quarterly revenue of $412 million, up 18% on a year")
    assert push.body.endswith(f"\nhttp://agent.example/briefings/{Briefing.objects.get().pk}/")
    assert "[E" not in push.body
    assert Event.objects.get(kind="push.sent").debate_id == Debate.objects.get().pk


def test_a_manual_and_a_scheduled_run_and_a_repeated_task_give_one_push(panel, ntfy):
    company = hold_with_results()
    in_parallel([partial(run_round, [company]), partial(run_round, [company], named=True)])
    conclude(Debate.objects.get().pk)
    in_parallel([partial(outbox.deliver_due, timezone.now())] * 4)
    run_json("brief", "ACME")
    assert len(ntfy.pushes) == 1


def test_a_push_holds_no_evidence_ids_and_leads_with_the_news():
    sections = (
        Section("new", "What is new", (Line("It cut guidance.", ("E1",)),)),
        Section("veto", "Risk warning", (Line("Debt is due [E2, E3] in May (E4).", ("E2",)),)),
        Section("against", "Best case against", (Line("Sales fell.\nA lot."), Line("Second best."))),
    )
    composition = Composition(
        "Acme: The Co. (ACME): lean bearish", "3 bearish.", sections, 2, (), "You hold 10."
    )
    assert push_text("ACME", "lean bearish", composition) == (
        "ACME: lean bearish",
        "It cut guidance.\n3 bearish.\nRisk warning: Debt is due in May.\nAgainst: Sales fell. A lot.",
    )


def test_what_the_judge_held_back_is_not_queued(panel, ntfy):
    panel.roles["judge"] = scores(0.3)
    run_round([hold_with_results()])
    assert (Briefing.objects.get().outcome, Delivery.objects.count()) == ("held_back", 0)


def test_a_historical_run_is_not_queued(panel, ntfy):
    then = timezone.now() - timedelta(days=30)
    run_round([hold_with_results(at=then)], then)
    assert (Briefing.objects.get().outcome, Delivery.objects.count()) == ("briefed", 0)


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (Verdict, {"passes": False}),
        (Judgement, {"supported": 0.2}),
        (Judgement, {"error": "Down."}),
        (Debate, {"historical": True}),
        (Briefing, {"outcome": "unjudged"}),
    ],
)
def test_the_sender_checks_the_gates_again(panel, ntfy, model, change):
    run_round([hold_with_results()])
    model.objects.update(**change)
    [delivery] = outbox.deliver_due(timezone.now())
    assert (delivery.state, delivery.error) == ("failed", "Its briefing did not clear both gates.")
    assert ntfy.pushes == []


def test_retries_back_off_and_keep_one_collapse_key(web_push):
    web_push.status = 503
    queue()
    tried = [minute for minute in range(20) if outbox.deliver_due(NOW + minute * MINUTE * 1.2)]
    assert tried[:3] == [0, 1, 3] and len(tried) == 5
    assert "HTTP 503" in outbox.status(NOW + HOUR).problems[0]

    web_push.status = 201
    outbox.deliver_due(NOW + HOUR)
    queue("another")
    outbox.deliver_due(NOW + HOUR)
    *first, another = [push.collapse_key for push in web_push.pushes]
    assert len(set(first)) == 1 and another not in first
    assert outbox.status(NOW + HOUR) == outbox.Status(NOW + HOUR, 0, 0, ["Safari on iPhone"], [])


def test_a_sender_killed_mid_send_is_retried_with_the_same_collapse_key(web_push):
    arrived = threading.Event()

    def hang(request):
        arrived.set()
        web_push.closing.wait()
        return Response()

    web_push.respond = hang
    with subprocess.Popen(command_line("morning", "--send"), env=environment()) as sender:
        assert arrived.wait(120)
        sender.kill()
    del web_push.respond
    claimed_until = Delivery.objects.get().due_at
    assert outbox.deliver_due(claimed_until - MINUTE) == []
    assert [delivery.state for delivery in outbox.deliver_due(claimed_until)] == ["sent"]
    first, second = web_push.pushes
    assert first.collapse_key == second.collapse_key


def test_a_dripping_reply_does_not_hold_up_the_outbox(web_push, monkeypatch):
    monkeypatch.setattr(outbox, "SENDING_SECONDS", 1)
    web_push.respond = lambda request: Response(web_push.drip(), 201)
    queue()
    [delivery] = outbox.deliver_due(NOW)
    assert (delivery.state, delivery.error) == ("pending", "The push service did not answer in time.")


def test_an_expired_message_is_dropped_and_reported_until_another_arrives(ntfy):
    queue()
    assert "Nothing is sending" in outbox.status(NOW + 2 * HOUR).problems[0]
    later = NOW + outbox.LIFETIME
    assert outbox.deliver_due(later) == ntfy.pushes == []
    status = outbox.status(later)
    assert (status.pending, status.failed) == (0, 1)
    assert "expired unsent" in status.problems[0]
    assert Event.objects.filter(kind="push.expired").exists()

    queue("another", later)
    outbox.deliver_due(later)
    assert outbox.status(later).problems == []


def test_a_removed_url_gets_nothing_more(ntfy, settings):
    queue()
    settings.FINAGENT_NOTIFY_URLS = ""
    assert [delivery.state for delivery in outbox.deliver_due(NOW)] == ["failed"]


def test_quiet_hours_hold_pushes_until_they_end(ntfy, settings):
    settings.FINAGENT_QUIET_HOURS = time(22), time(7), ZoneInfo("Europe/Berlin")
    queue()
    for at in ("2026-12-14T23:00+01:00", "2026-12-15T06:59+01:00"):
        assert outbox.deliver_due(moment(at)) == outbox.status(moment(at)).problems == []
    assert len(outbox.deliver_due(moment("2026-12-15T07:00+01:00"))) == 1


def test_a_test_push_ignores_quiet_hours_and_needs_a_channel(ntfy, settings):
    settings.FINAGENT_QUIET_HOURS = time.min, time.max, ZoneInfo("UTC")
    assert [result["sent"] for result in run_json("push", "test")] == [True]
    settings.FINAGENT_NOTIFY_URLS = ""
    with pytest.raises(UserError, match="No phone is set up"):
        run_json("push", "test")


@pytest.mark.parametrize(
    ("name", "value", "readable"),
    [
        ("FINAGENT_QUIET_HOURS", "22 - 7:30 America/Port-au-Prince", True),
        ("FINAGENT_QUIET_HOURS", "22:00-07:00 Nowhere", False),
        ("FINAGENT_MORNING_TIME", "25:00", False),
    ],
)
def test_a_bad_time_gets_one_line(name, value, readable):
    done = run_process("push", "status", **{name: value})
    assert (done.returncode == 0) == readable
    assert readable or (done.stderr.startswith(f"finagent: {name} is") and done.stderr.count("\n") == 1)

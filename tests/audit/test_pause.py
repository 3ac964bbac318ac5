from audit import gateway
from audit.budget import spent_today
from audit.model_io import Cause
from audit.models import Event
from audit.pause import is_paused
from tests.audit.asking import ask, request_for
from tests.support.commands import run_json, run_text


def test_a_pause_stops_every_call_even_an_admitted_one(model_server):
    admitted = request_for()
    gateway.admit([admitted])
    run_json("pause")

    assert gateway.call(admitted).cause == ask().cause == gateway.admit([request_for()]).cause == Cause.PAUSED
    assert (model_server.asked, spent_today()) == ([], 0)

    run_json("resume")
    assert gateway.call(admitted).text == "ok"


def test_pausing_or_resuming_twice_changes_nothing_more():
    assert "(on holiday)" in run_text("pause", "on", "holiday")
    assert run_json("pause", "again")["reason"] == "on holiday"
    assert [run_json("resume")["was_paused"] for _ in range(2)] == [True, False]
    assert not is_paused()
    assert [event.kind for event in Event.objects.order_by("id")] == ["paused", "resumed"]

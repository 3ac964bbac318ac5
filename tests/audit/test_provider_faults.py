from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from audit import gateway
from audit.budget import spent_today
from audit.model_io import Cause
from audit.models import Event, ModelCall
from tests.audit.asking import ask
from tests.support.model_server import Answer


@pytest.mark.parametrize(
    ("status", "words", "charged"),
    [
        (400, "HTTP 400: no such field)", False),
        (404, "does not know the model", False),
        (429, "rate limit", False),
        (529, "overloaded", False),
        (500, "HTTP 500", True),
    ],
)
def test_an_error_status_is_one_request_and_one_line(route, status, words, charged, capsys):
    route.server.script = lambda asked: Answer("no such field", status=status)
    failure = ask(route.slot)
    assert words in failure.detail
    assert "\n" not in failure.detail
    assert len(route.server.asked) == (2 if status == 404 else 1)  # The spare is asked too.
    assert spent_today() == (ModelCall.objects.get().reserved_usd if charged else 0)
    assert capsys.readouterr() == ("", "")


def test_a_bad_key_names_its_setting_and_not_its_value(route):
    ours, route.server.key = route.server.key, "another"
    failure = ask(route.slot)
    assert failure.cause == Cause.CONFIGURATION
    assert f"Check {route.server.provider.upper()}_API_KEY" in failure.detail
    assert ours not in failure.detail + str(list(Event.objects.values()))
    assert spent_today() == 0


def test_a_refused_connection_costs_nothing(route):
    route.server.close()
    assert "could not be reached" in ask(route.slot).detail
    assert spent_today() == 0


@pytest.mark.parametrize(
    "answer",
    [
        Answer(raw=b"<html>Sign in to the network</html>"),
        Answer(raw=b"data: {nonsense\n\n"),
        Answer(raw=b""),
        Answer("word " * 100, break_off=True),
    ],
)
def test_rubbish_is_a_failure_that_stays_charged(route, answer):
    route.server.script = lambda asked: answer
    assert "broken reply" in ask(route.slot).detail
    assert len(route.server.asked) == 1
    assert spent_today() == ModelCall.objects.get().reserved_usd


@pytest.mark.parametrize("answer", [Answer(hang=True), Answer("word " * 100, drip=0.2)])
def test_neither_a_hang_nor_a_drip_outlasts_the_deadline(route, answer):
    route.server.script = lambda asked: answer
    failure = ask(route.slot, key="slow", seconds=3)
    assert failure.cause == Cause.DEADLINE, failure.detail
    assert spent_today() == ModelCall.objects.get().reserved_usd
    assert gateway.reply_begun("slow")


def test_nothing_is_sent_after_the_deadline(model_server):
    assert ask(seconds=-1).cause == Cause.DEADLINE
    assert (model_server.asked, spent_today()) == ([], 0)


def test_a_hung_model_leaves_time_for_its_fallback(model_server, openai_server):
    model_server.script = lambda asked: Answer(hang=True)
    assert ask("bull", seconds=10).model == "gpt-6.1-terra"
    assert [call.state for call in ModelCall.objects.order_by("id")] == ["unknown", "answered"]


def test_when_every_model_fails_each_cause_is_named(model_server, openai_server):
    model_server.script = lambda asked: Answer(status=529)
    openai_server.key = "another"
    detail = ask("bull").detail
    assert "Anthropic is down" in detail
    assert "OPENAI_API_KEY" in detail


def test_three_failures_in_a_row_rest_a_provider_for_a_while(model_server, openai_server):
    model_server.script = lambda asked: Answer(status=529)
    assert {ask("bull").model for _ in range(5)} == {"gpt-6.1-terra"}
    assert len(model_server.asked) == 3

    model_server.script = lambda asked: "back"
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert ask("bull").text == "back"


def test_the_only_provider_rests_briefly_and_the_cause_is_kept(model_server):
    model_server.script = lambda asked: Answer(status=429)
    failures = [ask() for _ in range(4)]
    assert len(model_server.asked) == 3
    assert "resting" in failures[-1].detail
    assert "rate limit" in failures[-1].detail

    with time_machine.travel(timezone.now() + timedelta(seconds=61)):
        ask()
    assert len(model_server.asked) == 4


@pytest.mark.parametrize("statuses", [[529, 529, 200, 529, 200], [404, 404, 404, 200]])
def test_scattered_failures_and_the_owners_mistakes_rest_nobody(model_server, statuses):
    for status in statuses:
        model_server.script = lambda asked, status=status: Answer("ok", status=status)
        outcome = ask()
    assert outcome.text == "ok"


def test_the_readers_rate_limit_does_not_rest_the_personas(model_server):
    model_server.script = lambda asked: Answer(status=429) if "haiku" in asked.model else "An opinion."
    failures = [ask("reader") for _ in range(4)]

    assert "resting" in failures[-1].detail
    assert ask("bull").text == "An opinion."

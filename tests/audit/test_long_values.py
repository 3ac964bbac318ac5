"""Prompts are stored once, and read back whole."""

import sqlite3

import pytest
from django.db import IntegrityError, connection

from audit import integrity
from audit.log import record
from audit.models import Event, LongValue

PROMPT = "Weigh the evidence, and cite it. " * 100


def log_a_request(text="A question."):
    request = {"system": PROMPT, "messages": [{"shared_prefix": PROMPT.upper(), "text": text}]}
    return record("model_request", key="one", request=request)


def test_a_prompt_that_recurs_is_stored_once_and_read_back_whole():
    events = [log_a_request(f"Question {number}.") for number in range(3)]

    assert [each.payload for each in Event.objects.order_by("id")] == [each.payload for each in events]
    assert Event.objects.filter(payload__key="one").count() == 3
    assert [len(each.content) < 200 for each in LongValue.objects.all()] == [True, True]
    assert connection.cursor().execute("SELECT max(length(payload)) FROM audit_event").fetchone()[0] < 300
    assert integrity.verify().ok
    assert integrity.problem_in_copy(sqlite3.connect(connection.settings_dict["NAME"])) == ""


def test_outside_text_that_looks_like_a_reference_is_kept_as_it_is():
    log_a_request()
    lookalike = {"arguments": {"$long": LongValue.objects.first().hash}}

    assert Event.objects.get(pk=record("model_reply", reply=lookalike).pk).payload == {"reply": lookalike}
    assert integrity.verify().ok


@pytest.mark.parametrize(
    "tampering", ["DELETE FROM audit_longvalue", "UPDATE audit_longvalue SET content = x'00'"]
)
def test_a_long_value_is_guarded_as_the_log_is(tampering):
    log_a_request()
    with pytest.raises(IntegrityError, match="append-only"):
        connection.cursor().execute(tampering)

    for name in integrity.TRIGGERS:
        connection.cursor().execute(f"DROP TRIGGER {name}")
    connection.cursor().execute(tampering)
    integrity.install_triggers()

    assert integrity.verify().problems == ("Event 1 was altered after it was written.",)

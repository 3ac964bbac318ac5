import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
import time_machine

from audit import langfuse
from audit.base.days import NEW_YORK
from audit.budget import spent_today
from audit.model_io import Cause
from audit.models import LangfuseExchange
from tests.audit.asking import ask
from tests.support.langfuse_server import METRICS, TRACES
from tests.support.loopback import Response
from tests.support.model_server import Answer


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2026, 3, 2, 7, tzinfo=NEW_YORK)) as traveller:
        yield traveller


def test_a_debate_is_one_trace_with_a_generation_for_each_call(model_server, langfuse_server):
    ask("bull", "The case for?", debate_id=1, ticker="ACME")
    ask("judge", debate_id=1, ticker="ACME", temperature_zero=True)
    ask("bull", debate_id=2)
    ask("reader")
    assert langfuse_server.requests == []

    assert [langfuse.send_pending(), langfuse.send_pending()] == [4, 0]

    reader, other, judge, bull = langfuse_server.spans
    assert bull["traceId"] == judge["traceId"]
    assert len({span["traceId"] for span in (reader, other, bull)}) == 3
    assert len({span["spanId"] for span in langfuse_server.spans}) == 4
    assert (bull["langfuse.trace.name"], bull["langfuse.observation.type"]) == ("debate ACME", "generation")
    assert json.loads(bull["langfuse.observation.input"])[-1]["content"] == "The case for?"
    assert langfuse_server.requests[0].headers["x-langfuse-ingestion-version"] == "4"
    assert langfuse.refresh_total() == model_server.bill == spent_today()
    assert langfuse.status().problems == ()


def test_attribute_names_are_the_sdks_own(model_server, langfuse_server):
    from langfuse import LangfuseOtelSpanAttributes

    model_server.script = lambda asked: Answer("ok", status=200 if asked.temperature == 0 else 500)
    ask("judge", temperature_zero=True)
    ask("bull")
    langfuse.send_pending()
    sent = {a["key"].removesuffix(".key") for span in langfuse_server.spans for a in span["attributes"]}
    assert len(sent) == 13
    assert sent <= set(vars(LangfuseOtelSpanAttributes).values())


@pytest.mark.parametrize(
    "outage",
    [
        Response("busy", 503),
        Response({"message": "slow down"}, 429),
        Response("<html>Sign in to the network</html>"),
        Response({"partialSuccess": {"rejectedSpans": "1"}}),
    ],
)
def test_what_langfuse_did_not_accept_is_sent_later(model_server, langfuse_server, outage):
    ask()
    langfuse_server.outage = outage
    assert langfuse.send_pending() == 0
    assert len(langfuse_server.requests) == 1
    assert (langfuse.status().down, langfuse.status().unsent) == (True, 1)
    assert spent_today() == model_server.bill

    langfuse_server.outage = None
    assert langfuse.send_pending() == len(langfuse_server.spans) == 1
    assert (langfuse.status().down, langfuse.status().unsent) == (False, 0)


def test_a_dripping_reply_is_given_up(langfuse_server, monkeypatch):
    monkeypatch.setattr(langfuse, "TIMEOUT_SECONDS", 0.3)
    langfuse_server.outage = Response(langfuse_server.drip())
    assert langfuse.refresh_total() is None
    assert "could not be reached" in LangfuseExchange.objects.get().error


def test_one_rejected_generation_does_not_hold_up_the_rest(model_server, langfuse_server):
    langfuse_server.routes[TRACES] = lambda request: (
        Response({}, 413) if b"enormous" in request.body else langfuse_server.accept(request)
    )
    for text in ("small", "enormous", "small"):
        ask(text=text)
    assert (langfuse.send_pending(), langfuse.status().unsent) == (2, 1)


def test_senders_at_the_same_time_count_each_call_once(model_server, langfuse_server):
    for _ in range(5):
        ask()
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: langfuse.send_pending(), range(4))) == 5
    assert len(langfuse_server.spans) == 5


def test_spend_is_langfuses_total_plus_calls_since_when_that_is_larger(model_server, langfuse_server, clock):
    ask()
    langfuse.send_pending()
    ask()
    langfuse_server.spent_elsewhere = 1.99
    langfuse.refresh_total()
    ask()
    langfuse.send_pending()

    assert spent_today() == Decimal("1.99") + model_server.bill
    assert ask("bull").cause == Cause.BUDGET
    assert langfuse.status().totals_disagree

    clock.shift(timedelta(days=1))
    assert (spent_today(), langfuse.status().totals_disagree) == (0, False)


@pytest.mark.parametrize(("minutes", "disagree"), [(1, False), (20, True)])
def test_the_ledger_is_the_floor_and_lag_is_allowed_for(
    model_server, langfuse_server, clock, minutes, disagree
):
    model_server.script = lambda asked: Answer("ok", output_tokens=5000)
    ask("bull", max_tokens=5000)
    langfuse.send_pending()
    langfuse_server.spans.clear()
    clock.shift(timedelta(minutes=minutes))

    assert langfuse.refresh_total() == 0
    assert spent_today() == model_server.bill
    assert langfuse.status().totals_disagree == disagree


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ([{"sum_totalCost": "0.25"}], Decimal("0.25")),
        ([{"sum_totalCost": None}], 0),
        ([], 0),
        ([{"sum_totalCost": "NaN"}], None),
        ([{"sum_totalCost": -1}], None),
        ([{"count": 3}], None),
    ],
)
def test_a_total_is_read_in_each_form_and_nonsense_is_an_outage(langfuse_server, rows, total):
    langfuse_server.routes[METRICS] = Response({"data": rows})
    assert langfuse.refresh_total() == total
    assert langfuse.status().down == (total is None)


def test_a_day_of_ticks_stays_well_inside_the_free_plan_even_when_refused(langfuse_server, clock):
    langfuse_server.outage = Response({"message": "slow down"}, 429)
    for _ in range(96):
        langfuse.refresh_total()
        langfuse.refresh_total()
        clock.shift(timedelta(minutes=15))
    assert len(langfuse_server.requests) == 48


def test_wrong_keys_and_no_network_are_named(langfuse_server, settings, clock):
    settings.LANGFUSE_SECRET_KEY = "sk-lf-wrong"
    langfuse.refresh_total()
    assert "rejected the keys" in langfuse.status().problems[0]

    langfuse_server.close()
    clock.shift(timedelta(hours=1))
    langfuse.refresh_total()
    assert "could not be reached" in langfuse.status().problems[0]


def test_without_keys_the_ledger_stands_alone(model_server, langfuse_server, settings):
    settings.LANGFUSE_PUBLIC_KEY = settings.LANGFUSE_SECRET_KEY = ""
    ask()
    assert (langfuse.send_pending(), langfuse.refresh_total()) == (0, None)
    assert langfuse.status() == langfuse.Status(configured=False)
    assert langfuse_server.requests == []

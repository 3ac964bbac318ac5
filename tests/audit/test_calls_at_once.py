import socket
import subprocess
import sys
import time

import pytest

from audit import gateway
from audit.models import ModelCall
from tests.audit.asking import ask, at_once, in_background, request_for
from tests.support.commands import environment
from tests.support.model_server import Answer
from tests.support.samples import ROOT

PERSONAS = ("bull", "bear", "fundamentals", "market", "risk")
EVIDENCE = "Revenue rose 8% in the quarter. " * 300


def wait_until_begun(key):
    for _ in range(6000):
        if gateway.reply_begun(key):
            return
        time.sleep(0.01)
    pytest.fail("the reply never began")


def test_four_of_five_read_the_cache_once_the_first_reply_has_begun(model_server):
    model_server.script = lambda asked: Answer("ok", latency=100 if asked.text.endswith("bull") else 0)
    first, *others = (request_for(slot, f"You are the {slot}", prefix=EVIDENCE) for slot in PERSONAS)
    gateway.admit([first, *others])
    assert not gateway.reply_begun(first.key)

    leader = in_background(first)
    wait_until_begun(first.key)
    at_once(others)

    assert not leader.done()
    assert ModelCall.objects.filter(cache_read_tokens__gt=2000).count() == 4
    model_server.close()
    leader.result()


def test_a_changed_or_short_prefix_misses_the_cache(model_server):
    for prefix in (EVIDENCE, "Today: " + EVIDENCE, "Short.", "Short."):
        ask("bull", prefix=prefix)
    assert [call.cache_read_tokens for call in ModelCall.objects.all()] == [0] * 4


def test_a_call_that_was_refused_counts_as_begun(model_server, settings):
    settings.FINAGENT_DAILY_BUDGET_USD = 0
    ask(key="refused")
    assert gateway.reply_begun("refused")
    assert not gateway.reply_begun("never asked")


def test_the_same_key_asked_at_once_is_paid_for_once(model_server):
    model_server.latency = 0.3
    replies = at_once([request_for(key="same")] * 4)
    assert len(model_server.asked) == 1
    assert [reply.text for reply in replies] == ["ok"] * 4


COLD_START = """
import django
django.setup()
from datetime import timedelta
from django.utils import timezone
from audit.model_io import SLOTS, Message, ModelRequest
from tests.audit.asking import at_once
deadline = timezone.now() + timedelta(seconds=250)
requests = [ModelRequest(slot, slot, "", (Message("user", "Hello"),), 50, deadline) for slot in SLOTS]
print(*(getattr(outcome, "text", outcome) for outcome in at_once(requests)))
"""


def test_a_cold_start_on_seven_threads_is_silent_and_calls_nobody_else(model_server, openai_server, home):
    saved = model_server.environment | openai_server.environment | {"FINAGENT_MODEL_RISK": "gpt-6-luna"}
    (home / "finagent.env").write_text("".join(f"{name}={value}\n" for name, value in saved.items()))
    # Whatever a library tried to fetch from elsewhere would knock at this proxy.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        routes = {"http_proxy": address, "https_proxy": address, "no_proxy": "127.0.0.1"}
        variables = environment(**routes, **{name.upper(): value for name, value in routes.items()})
        variables = {name: value for name, value in variables.items() if not name.startswith("LITELLM_")}
        done = subprocess.run(
            [sys.executable, "-c", COLD_START], env=variables, cwd=ROOT, capture_output=True, timeout=300
        )
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert (done.stdout, done.stderr) == (b"ok ok ok ok ok ok ok\n", b"")
    assert (len(model_server.asked), len(openai_server.asked)) == (6, 1)

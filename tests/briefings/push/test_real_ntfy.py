"""Pushes through the real ntfy server, on loopback, and reads them back as its app does."""

import json
import shutil
import socket
import subprocess

import httpx
import pytest
from django.utils import timezone

from briefings.models import Briefing
from briefings.notifications import outbox
from tests.support.commands import run_json
from tests.support.holdings import hold_with_results
from tests.support.redis_server import free_port, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("ntfy"), reason="ntfy is not installed")


@pytest.fixture
def received(settings, tmp_path):
    """Starts the server, and returns a function that lists its messages."""
    port = free_port()
    config = tmp_path / "server.yml"
    config.write_text(f"listen-http: 127.0.0.1:{port}\nbase-url: http://127.0.0.1:{port}\n")
    settings.FINAGENT_NOTIFY_URLS = f"ntfy://127.0.0.1:{port}/news?mode=private"

    def listens():
        assert server.poll() is None, "ntfy has stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def messages():
        lines = httpx.get(f"http://127.0.0.1:{port}/news/json?poll=1", trust_env=False).text.splitlines()
        return [json.loads(line) for line in lines]

    with subprocess.Popen(["ntfy", "serve", "--config", config]) as server:
        try:
            wait_until(listens)
            yield lambda: wait_until(messages)
        finally:
            server.kill()


def test_a_tap_on_a_briefing_opens_its_page(received, panel, reachable_pages):
    hold_with_results()
    run_json("brief")
    [push] = received()
    link = f"http://agent.example/briefings/{Briefing.objects.get().pk}/"
    assert push["title"].startswith("ACME")
    assert "$412 million" in push["message"]
    assert (push["click"], push["message"].splitlines()[-1]) == (link, link)


def test_with_the_default_address_a_tap_leads_to_no_dead_page(received):
    run_json("push", "test")
    [push] = received()
    assert "click" not in push
    assert "127.0.0.1" not in json.dumps(push)


def test_a_long_text_arrives_as_text_with_its_link(received, reachable_pages):
    now, sentence = timezone.now(), 'Umsatz rose to "47.5%" 📈.'
    outbox.deliver_now(outbox.queue_notice("red_flag", "key", "Größe", f"{sentence} " * 400, "/", now), now)
    [push] = received()
    assert push["title"] == "Größe"
    assert push["message"].startswith(f"{sentence} " * 100)
    assert push["message"].endswith(f"{sentence} …\nhttp://agent.example/")

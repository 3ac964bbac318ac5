"""`init` and `doctor` lead to an address that a phone reaches."""

import os
import socket
import subprocess

import pytest

from audit.base.errors import UserError
from briefings.push.address import only_opens_here
from finagent.doctor import machine
from finagent.first_run import settings_file
from finagent.service.web_server import adopt_address
from tests.support.commands import command_line, environment, run_json, run_process, run_text
from tests.support.redis_server import free_port, wait_until


@pytest.fixture
def own_addresses(tmp_path, monkeypatch):
    """Sets what `hostname -I` prints."""
    monkeypatch.delenv("container", raising=False)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def have(listed):
        (tmp_path / "hostname").write_text(f"#!/bin/sh\necho {listed}\n")
        (tmp_path / "hostname").chmod(0o755)

    have("192.168.1.20 100.101.102.103 172.17.0.1 fd7a::1")
    return have


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.1.1", "localhost", "a.localhost", "[::1]", "0.0.0.0"])
def test_every_name_for_the_machine_itself_is_known(host):
    assert only_opens_here(f"http://{host}:8000/briefings/1/")
    assert not only_opens_here("http://localhost.example.com/")


def test_init_and_doctor_offer_this_machines_addresses(own_addresses):
    with pytest.raises(machine.Skipped) as skipped:
        machine.links()
    for said in (run_text("init", "--no-input"), str(skipped.value)):
        assert "tailscale serve" in said
        assert "http://100.101.102.103:8000" in said and "http://192.168.1.20:8000" in said
        assert "172.17" not in said


def test_a_container_does_not_offer_its_own_address(own_addresses, monkeypatch):
    monkeypatch.setenv("container", "oci")
    said = run_text("init", "--no-input")
    assert "192.168" not in said and "compose.yaml" in said


def test_the_pages_leave_loopback_only_while_they_are_opened_directly(own_addresses):
    for address, listener in [
        ("http://192.168.1.20", None),
        ("http://192.168.1.99:8000", None),
        ("http://192.168.1.20:8080", "192.168.1.20:8080"),
        ("https://agent.example.com", None),
    ]:
        assert run_json("init", "--base-url", address)["warnings"] == []
        assert settings_file.saved().get("FINAGENT_LISTEN") == listener


def test_serve_listens_where_init_said_and_doctor_tries_the_link(own_addresses, settings, monkeypatch):
    own_addresses("127.0.0.2")  # Stands for the home network's.
    port = free_port()
    settings.FINAGENT_BASE_URL = f"http://127.0.0.2:{port}"
    run_json("init", "--base-url", settings.FINAGENT_BASE_URL)
    monkeypatch.setattr(machine.address, "only_opens_here", lambda url: False)
    assert "tried only while" in machine.links()

    monkeypatch.setattr(machine.locks, "is_held", lambda name: True)
    with pytest.raises(UserError, match="does not find the pages"):
        machine.links()
    with subprocess.Popen(command_line("serve", "--only", "web"), env=environment()) as web:
        try:
            wait_until(lambda: web.poll() is not None or machine._pages_answer_at(settings.FINAGENT_BASE_URL))
            assert "where the pages answer" in machine.links()
        finally:
            web.terminate()


def test_an_address_at_which_nothing_listens_is_not_linked_to(ntfy, settings, monkeypatch):
    port = free_port()
    settings.FINAGENT_BASE_URL = pages = f"http://127.0.0.2:{port}"  # Stands for the home network's.
    monkeypatch.setenv("FINAGENT_BASE_URL", pages)
    monkeypatch.setattr(machine.address, "only_opens_here", lambda url: "127.0.0.1" in url)

    adopt_address("127.0.0.1", port)
    run_json("push", "test")
    with pytest.raises(machine.Skipped, match=f"FINAGENT_LISTEN=127.0.0.2:{port}"):
        machine.links()
    with socket.create_server(("127.0.0.2", port)):  # A proxy.
        run_json("push", "test")
    adopt_address("0.0.0.0", port)
    run_json("push", "test")

    assert [push.url for push in ntfy.pushes] == ["", f"{pages}/phone/", f"{pages}/phone/"]


def test_an_address_that_cannot_be_read_is_refused():
    assert "write it like 192.168.1.20:8000" in run_process("serve", FINAGENT_LISTEN="8000").stderr
    with pytest.raises(UserError, match="not an address"):
        run_json("init", "--base-url", "http://192.168.1.20:99999")

import threading

import pytest

from briefings.push import apprise, apprise_child
from briefings.push.message import Message, Undelivered
from tests.support.loopback import Response


def test_an_endless_reply_is_hung_up_on(ntfy, monkeypatch):
    hung_up = threading.Event()

    def endless():
        try:
            yield from ntfy.drip()
        finally:
            hung_up.set()

    monkeypatch.setattr(apprise, "TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(ntfy, "respond", lambda request: Response(endless()))
    [phone] = apprise.recipients()
    with pytest.raises(Undelivered, match="did not answer in time"):
        apprise.send(phone, Message("A title", "Some words.", "http://127.0.0.1/", "key", 60))
    assert hung_up.wait(30)


def test_a_child_whose_parent_has_died_sends_nothing(ntfy, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Undelivered):
        patch.setattr(apprise_child.os, "getpid", lambda: -1)
        apprise.send(apprise.recipients()[0], Message("A title", "Some words.", "/", "key", 60))
    assert ntfy.requests == []

import threading

import pytest

from briefings.push import apprise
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

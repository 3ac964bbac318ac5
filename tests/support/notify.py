"""A real socket for systemd's notify protocol."""

import socket
import tempfile
from contextlib import suppress

import pytest


class NotifySocket:
    def __init__(self, path):
        self.path, self.messages = path, []
        self.channel = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.channel.bind(path)
        self.channel.setblocking(False)

    def count(self, text):
        with suppress(BlockingIOError):
            while True:
                self.messages.append(self.channel.recv(4096).decode())
        return sum(text in message for message in self.messages)

    def pings(self):
        return self.count("WATCHDOG=1")


@pytest.fixture
def notify_socket(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # Short, as a socket's path must be.
        listener = NotifySocket(f"{folder}/notify")
        monkeypatch.setenv("NOTIFY_SOCKET", listener.path)
        yield listener
        listener.channel.close()

"""The channels that reach the phone, one module each.

A channel has `recipients()`, which reads only settings and the database, and `send(recipient, message)`,
which raises `Undelivered`. Only the outbox calls `send`.
"""

from importlib import import_module
from types import ModuleType

from briefings.push.message import Message, Recipient

CHANNELS = ("web", "fcm", "apns", "apprise")


def recipients() -> list[Recipient]:
    return [recipient for name in CHANNELS for recipient in _channel(name).recipients()]


def send(recipient: Recipient, message: Message) -> None:
    _channel(recipient.channel).send(recipient, message)


def _channel(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")

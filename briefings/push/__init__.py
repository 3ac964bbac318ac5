"""The channels that reach the phone, one module each.

A channel has `recipients()`, which reads only settings and the database, `fits(recipient, message)`, and
`send(recipient, message)`, which raises `Undelivered`.
Only the outbox calls `send`, but for the alarm that the outbox cannot be stored.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from types import ModuleType
from urllib.parse import urlsplit

from briefings.push.address import warning
from briefings.push.message import Message, Recipient

CHANNELS = ("web", "fcm", "apns", "apprise")


def recipients(channels: Sequence[str] = CHANNELS) -> list[Recipient]:
    return [recipient for name in channels for recipient in _channel(name).recipients()]


def send(recipient: Recipient, message: Message) -> None:
    """Sends the message, cut to what the recipient's service takes."""
    fitted = message.cut_to(partial(fits, recipient))
    _channel(recipient.channel).send(recipient, _without_dead_link(recipient, fitted))


def fits(recipient: Recipient, message: Message) -> bool:
    return bool(_channel(recipient.channel).fits(recipient, _without_dead_link(recipient, message)))


def _without_dead_link(recipient: Recipient, message: Message) -> Message:
    if not warning(message.url):
        return message
    # A browser opens a path on the site where it subscribed, which it can reach.
    return replace(message, url=urlsplit(message.url).path if recipient.channel == "web" else "")


def _channel(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")

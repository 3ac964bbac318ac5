"""ntfy, Telegram, e-mail and the rest, through Apprise. Each URL is a secret, and stays in the settings."""

import hashlib
import json
import logging
import re
from typing import Any

from django.conf import settings

from briefings.push.apprise_child import notify, service_at
from briefings.push.message import TIMEOUT_SECONDS, Message, Recipient, Undelivered

# Past either of these, ntfy shows an attached file instead of the text.
MAX_BYTES = 4000
MAX_JSON_BYTES = 7500

_SCHEME = r"[a-zA-Z][a-zA-Z0-9]*(?=://)"


def recipients() -> list[Recipient]:
    # A comma may also stand inside a URL, between e-mail addresses.
    urls = re.split(rf"[\s,]+(?={_SCHEME})", settings.FINAGENT_NOTIFY_URLS.strip(", \n"))
    return [_recipient(url) for url in dict.fromkeys(urls) if url]


def send(recipient: Recipient, message: Message) -> None:
    service = _service(recipient)
    if fault := notify(recipient.address, message.title, _body(message), message.url, 2 * TIMEOUT_SECONDS):
        raise Undelivered(f"{service.service_name} {fault}. Check FINAGENT_NOTIFY_URLS.")


def _service(recipient: Recipient) -> Any:
    logging.getLogger("apprise").propagate = False  # Its warnings name topics and hosts.
    if (service := service_at(recipient.address)) is None:
        raise Undelivered(
            "Apprise cannot read this URL in FINAGENT_NOTIFY_URLS. Write it like ntfys://TOPIC."
        )
    return service


def _recipient(url: str) -> Recipient:
    # Enough to tell a few URLs apart, and too little to confirm a guess at one.
    fingerprint = hashlib.sha256(url.encode(errors="replace")).hexdigest()[:6]
    scheme = re.match(_SCHEME, url)
    return Recipient("apprise", fingerprint, f"{scheme[0] if scheme else 'URL'} ({fingerprint})", url)


def _body(message: Message) -> str:
    return f"{message.body}\n{message.url}" if message.url else message.body


def fits(recipient: Recipient, message: Message) -> bool:
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    service = _service(recipient)
    rendered = service.resolve_format(NotifyFormat.TEXT)
    text = convert_between(NotifyFormat.TEXT, rendered, f"{message.title}\r\n{_body(message)}")
    return (
        len(text.encode()) <= min(service.body_maxlen, MAX_BYTES) and len(json.dumps(text)) <= MAX_JSON_BYTES
    )

"""The message and recipient types that all channels share, and truncation to a size limit."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from audit.base.text import printable

TIMEOUT_SECONDS = 15
LONGEST_TITLE = 120
ELLIPSIS = "…"

_JOINED = r"\u0300-\u036f\u20e3\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
# Where a cut may fall, the cleanest first.
_BREAKS = (
    re.compile(r"[.!?][”\")]?(?=\s)|。|.(?=\n)"),
    re.compile(r"[^\s\d](?=\s)"),  # Never between "$412" and "million".
    re.compile(rf"[\U0001f1e6-\U0001f1ff]{{2}}|.(?:[{_JOINED}]|\u200d.)*"),  # A flag or a family stays whole.
)


class Undelivered(Exception):
    """A send failed. The message says why, and holds no address, token or key."""


class Gone(Undelivered):
    """A send failed, and no retry can succeed."""


@dataclass(frozen=True)
class Recipient:
    channel: str
    id: str
    label: str
    address: Any = field(repr=False)
    """A device's row, or an Apprise URL."""


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    url: str
    collapse_key: str
    """The same on every attempt, so that a phone shows a repeated message once."""
    ttl_seconds: int

    def cut_to(self, fits: Callable[["Message"], bool]) -> "Message":
        """Truncates the body until `fits` accepts it, and removes control codes. The link is never cut."""
        titled = replace(self, title=cut(self.title, lambda title: len(title) <= LONGEST_TITLE))
        return replace(titled, body=cut(self.body, lambda body: fits(replace(titled, body=body))))


def cut(text: str, fits: Callable[[str], bool]) -> str:
    text = printable(text)
    if fits(text):
        return text
    room = bisect_left(range(len(text)), True, key=lambda end: not fits(f"{text[:end]} {ELLIPSIS}")) - 1
    for pattern in _BREAKS:
        ends = [found.end() for found in pattern.finditer(text) if room / 2 <= found.end() <= room]
        if ends:
            return f"{text[: ends[-1]].rstrip()} {ELLIPSIS}"
    return ELLIPSIS


def device_recipients(channel: str, model: Any, kind: str) -> list[Recipient]:
    devices = model.objects.filter(active=True).order_by("pk")
    return [Recipient(channel, str(device.pk), device.name or kind, device) for device in devices]

"""Keeps the log's latest id and hash in a file beside the database, so that a cut tail is noticed."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from audit.models import Event


@dataclass(frozen=True)
class Head:
    id: int
    hash: str

    def is_in_log(self) -> bool:
        return Event.objects.filter(pk=self.id, hash=self.hash).exists()


def path() -> Path:
    return settings.FINAGENT_HOME / "log.head"


def read() -> Head | None:
    try:
        event_id, event_hash = path().read_text(encoding="ascii").split()
        return Head(int(event_id), event_hash)
    except (OSError, ValueError):
        return None


def write(event_id: int, event_hash: str) -> None:
    """Overwrites one line of fixed length. A head that lags, as on a full disk, is still in the log."""
    with suppress(OSError), os.fdopen(os.open(path(), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(f"{event_id:018} {event_hash}\n".encode())

"""systemd's notify protocol, which `serve` speaks too. No ping ever waits for a model."""

import os
import socket
from contextlib import suppress
from datetime import datetime

from audit.base import locks
from finagent.celery import MODEL_QUEUE
from finagent.monitoring import liveness

PULSE_SECONDS = 20


def notify(message: str) -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    if address.startswith("@"):  # Linux's abstract namespace.
        address = f"\0{address[1:]}"
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.setblocking(False)
        channel.sendto(message.encode(), address)


def pulse_seconds() -> float:
    """Returns the interval between watchdog pings, short enough that one or two may be late."""
    limit = int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6
    return min(PULSE_SECONDS, limit / 4) if limit else PULSE_SECONDS


def ping_if_well(now: datetime) -> None:
    # With the model worker down, an open debate is waiting for it, and no restart would help.
    stuck = liveness.stuck_work(now) if locks.is_held(MODEL_QUEUE) else []
    problem = liveness.ticks_stopped(now) or next(iter(stuck), "")
    notify(f"STATUS={problem}" if problem else "WATCHDOG=1\nSTATUS=Running")

"""Two ways to write when others want the database too."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import OperationalError, connection, transaction

logger = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE_SECONDS = 60
LONGEST_QUEUE_SECONDS = 0.5

_turn = threading.Lock()


@contextmanager
def queued_transaction() -> Iterator[None]:
    """Five personas write at once. SQLite would have them sleep and retry; here each wakes the next."""
    mine = not connection.in_atomic_block and _turn.acquire(timeout=LONGEST_QUEUE_SECONDS)
    try:
        with transaction.atomic():
            yield
    finally:
        if mine:
            _turn.release()


def retry_write(write: Callable[[], T]) -> T:
    """Waits out a locked database or a full disk, to record what cannot be undone, such as a paid reply.

    `write` must be one transaction.
    """
    give_up = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return write()
        except OperationalError as error:
            if time.monotonic() > give_up:
                raise
            logger.warning("The database took no write (%s). Trying again.", error)
            time.sleep(1)


insist = retry_write

"""For the writes that record what cannot be undone: a reply that was paid for, a push that was sent."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import OperationalError

logger = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE_SECONDS = 60


def insist(write: Callable[[], T]) -> T:
    """Waits out a locked database or a full disk, for a while. `write` must be one transaction."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return write()
        except OperationalError as error:
            if time.monotonic() > give_up:
                raise
            logger.warning("The database took no write (%s). Trying again.", error)
            time.sleep(1)

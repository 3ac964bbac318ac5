"""Runs a few calls at once, for work that waits on the network."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from django.db import connections

T = TypeVar("T")


def in_parallel(calls: Sequence[Callable[[], T]], at_once: int = 8) -> list[T]:
    """Runs the calls on threads, with the caller's context variables, and returns the results in order."""
    with ThreadPoolExecutor(at_once) as pool:
        futures = [pool.submit(copy_context().run, _run, call) for call in calls]
        return [future.result() for future in futures]


def within(seconds: float, call: Callable[[], T]) -> T:
    """Runs `call` on a thread. Raises TimeoutError after `seconds`, and leaves the thread running."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(_run(call))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


def _run(call: Callable[[], T]) -> T:
    try:
        return call()
    finally:
        connections.close_all()  # Django opens a connection for each thread, and never closes it.

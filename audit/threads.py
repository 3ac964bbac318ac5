"""Runs a few calls at once, for work that waits on the network."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connections

T = TypeVar("T")


def in_parallel(calls: Sequence[Callable[[], T]], at_once: int = 8) -> list[T]:
    """Results in the order of the calls."""
    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(_run, calls))


def _run(call: Callable[[], T]) -> T:
    try:
        return call()
    finally:
        connections.close_all()  # Django opens a connection for each thread, and never closes it.

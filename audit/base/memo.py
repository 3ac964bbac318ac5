"""Lets the looks of one round share what they read, such as SPY's prices, for a few seconds."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
SECONDS = 10
"""How long another process's writes can go unseen."""


class _Memo:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        # A new dict, so that a read which is under way files its result in the old one.
        self._values: dict[object, Any] = {}
        self._until = time.monotonic() + SECONDS

    def values(self) -> dict[object, Any]:
        if time.monotonic() > self._until:
            self.forget()
        return self._values


_memo: ContextVar[_Memo | None] = ContextVar("memo", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    token = _memo.set(_Memo())
    try:
        yield
    finally:
        _memo.reset(token)


def remembered(read: Callable[P, T]) -> Callable[P, T]:
    """Inside `remembering`, repeats the last result for the same arguments. Callers must not change it."""

    @wraps(read)
    def recall(*args: P.args, **kwargs: P.kwargs) -> T:
        if not (memo := _memo.get()):
            return read(*args, **kwargs)
        values, key = memo.values(), (read, args, *kwargs.items())
        if key not in values:
            values[key] = read(*args, **kwargs)
        return values[key]

    return recall


@contextmanager
def writing() -> Iterator[None]:
    """Marks a block that could change what is remembered. It reads afresh, and so does all that follows."""
    memo, token = _memo.get(), _memo.set(None)
    try:
        yield
    finally:
        _memo.reset(token)
        if memo:
            memo.forget()

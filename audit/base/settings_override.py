"""Overrides settings for a block. It is kept for released programs: the product passes arguments instead."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings


@contextmanager
def overridden(**values: Any) -> Iterator[None]:
    """Overrides settings for a block. It affects the whole process, so it is for one-off commands only."""
    before = {name: getattr(settings, name) for name in values}
    try:
        for name, value in values.items():
            setattr(settings, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(settings, name, value)

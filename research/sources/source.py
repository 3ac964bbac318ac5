"""The one interface that every source has.

A source's module has `sources(now, eager) -> list[Source]`. With `eager`, the owner is asking
by hand, and what is cheap to ask is asked even if it is not yet due.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    errors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What the owner should know, though nothing is broken."""

    @classmethod
    def of(cls, failure: Exception | None) -> "Outcome":
        return cls(errors=(str(failure),) if failure else ())


@dataclass(frozen=True)
class Source:
    kind: str
    subject: str
    poll: Callable[[], Outcome]
    """Stores what is new. Never calls a model."""
    last_fetch: tuple[str, str, str]
    """The service, kind and subject of its LastFetch row."""

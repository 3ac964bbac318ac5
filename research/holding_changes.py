"""Logs a change to what is held, whoever made it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal

from audit.log import record


@dataclass(frozen=True)
class Change:
    ticker: str
    quantity: Decimal | None
    """None if watched; zero if removed."""
    before: Decimal | None = None
    account: str = ""
    total: Decimal | None = None
    """The quantity in all accounts afterwards."""
    cost: Decimal | None = None
    cost_before: Decimal | None = None


def log_changes(changes: Sequence[Change], source: str) -> None:
    if changes:
        record("holdings.changed", source=source, changes=[asdict(change) for change in changes])

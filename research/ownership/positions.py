"""Combines a manager's positions, and detects the unit of its 13F's values. Pure functions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

STOCK = "shares"
PRINCIPAL = "principal"

# A typical price per share, as the raw figures give it. Between these two either unit is believable.
_SURELY_THOUSANDS, _SURELY_DOLLARS = 0.5, 5.0
_HALFWAY = 1.6
_ENOUGH_ROWS = 3


@dataclass(frozen=True)
class Position:
    cusip: str
    issuer: str
    title: str
    """The class of security: COM, CL A."""
    instrument: str
    """`shares`, `principal` (of a bond), `put` or `call`."""
    shares: int
    value: int
    ticker: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.cusip, self.instrument

    @property
    def price(self) -> float:
        return self.value / self.shares if self.shares else 0.0

    @property
    def count_repeats_value(self) -> bool:
        """Whether the filer put the value, in dollars or in thousands, in the column for shares."""
        return self.instrument != PRINCIPAL and self.value in (self.shares, 1000 * self.shares)

    def __str__(self) -> str:
        return f"{self.issuer} ({self.ticker or f'{self.title}, CUSIP {self.cusip}'})"


def combine(rows: Iterable[Position]) -> list[Position]:
    """Merges rows into one position per security, largest first. A 13F has a row for each sub-manager."""
    held: dict[tuple[str, str], Position] = {}
    for row in rows:
        if same := held.get(row.key):
            row = replace(same, shares=same.shares + row.shares, value=same.value + row.value)
        held[row.key] = row
    return sorted((row for row in held.values() if row.shares), key=lambda row: -row.value)


def counts_are_values(rows: Sequence[Position]) -> bool:
    """Whether a whole table repeats its values as counts. One row may truly be priced at $1."""
    return 2 * sum(row.count_repeats_value for row in rows) > max(len(rows), 2)


def is_in_thousands(rows: Sequence[Position], rule_says_thousands: bool | None) -> bool:
    """Whether a 13F's values are in thousands of dollars.

    The rule went from thousands to dollars in January 2023, and filers break it in both directions. So the
    share prices that the figures imply decide, and the rule only breaks a tie.
    """
    prices = [row.price for row in rows if row.instrument == STOCK and 0 < row.price != 1]
    if not prices:
        return bool(rule_says_thousands)
    typical = geometric_mean(prices)
    if typical < _SURELY_THOUSANDS:
        return True
    if typical > _SURELY_DOLLARS and len(prices) >= _ENOUGH_ROWS:
        return False
    return typical < _HALFWAY if rule_says_thousands is None else rule_says_thousands

"""One figure of the accounts, and the lengths of the periods that it may cover."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

DOLLARS = "USD"
# Some retailers keep quarters of 12 and 16 weeks.
QUARTER_DAYS = range(75, 121)
HALF_YEAR_DAYS = range(175, 190)
YEAR_DAYS = range(355, 376)


@dataclass(frozen=True)
class Figure:
    measure: str
    start: date
    end: date
    value: Decimal
    form: str
    filed: date
    derived: bool = False
    """Worked out as the difference of two reported periods."""
    currency: str = DOLLARS
    """That of its report, even for a count of shares."""

    @property
    def days(self) -> int:
        return (self.end - self.start).days

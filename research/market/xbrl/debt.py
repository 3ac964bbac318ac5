"""Adds up borrowings from tags that overlap, counting each once."""

from collections.abc import Callable
from decimal import Decimal

ZERO = Decimal(0)
ALIKE = Decimal("0.03")


def borrowings(balance: Callable[[str], Decimal | None]) -> Decimal | None:
    """Returns short-term plus long-term debt, given each measure's balance. None if no total can be had."""
    maturing, short = balance("long_debt_due_soon") or ZERO, balance("short_debt") or ZERO
    # Some file all that is due within a year as short-term borrowings, and the maturing part again.
    if maturing and abs(short - (balance("commercial_paper") or ZERO) - maturing) <= ALIKE * maturing:
        soon = short
    else:
        soon = short + maturing
    soon = max(balance("debt_due_soon") or soon, maturing)
    later, whole, stated = map(balance, ("long_debt_due_later", "long_debt", "all_debt"))
    if later is not None:
        # What is maturing may be tagged only as a part of the whole.
        return max(later + soon, stated or ZERO) if soon or whole is None else max(later, stated or whole)
    if stated is not None:
        return stated
    if whole is not None:
        # The whole includes a maturing part that is tagged as such. Other current debt is additional.
        return whole + max(soon - maturing, ZERO)
    convertible = balance("convertibles_due_later"), balance("convertibles_due_soon")
    return (
        None if convertible == (None, None) else (convertible[0] or ZERO) + max(convertible[1] or ZERO, soon)
    )

"""How shares and dollars are written in computed sentences."""

from decimal import Decimal


def count(shares: Decimal | int) -> str:
    return f"{shares:,.0f}" if shares == int(shares) else f"{shares:,.2f}"


def dollars(amount: Decimal | int) -> str:
    for size, word in ((10**9, "billion"), (10**6, "million")):
        if amount >= size:
            return f"${Decimal(amount) / size:,.2f} {word}"
    return f"${amount:,.0f}"

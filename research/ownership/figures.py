"""Formats shares and dollars for computed sentences."""

from decimal import Decimal

from research import wording


def count(shares: Decimal | int) -> str:
    return f"{shares:,.0f}" if shares == int(shares) else f"{shares:,.2f}"


def dollars(amount: Decimal | int) -> str:
    return wording.money(Decimal(amount), "USD")

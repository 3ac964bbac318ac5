"""Formats figures for facts: with their unit, and with direction as a word rather than a sign."""

from collections.abc import Sequence
from decimal import Decimal

Number = Decimal | float
SCALES = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"))


def price(value: Number, currency: str) -> str:
    places = 4 if -1 < value < 1 and round(value, 2) != round(value, 4) else 2
    return _with_currency(value, f"{abs(value):,.{places}f}", currency)


def money(value: Number, currency: str) -> str:
    return _with_currency(value, count(-value if value < 0 else value), currency)


def count(value: Number, places: int = 2, *, trim: bool = False) -> str:
    """Writes 94036000000 as "94.04 billion". `trim` drops trailing zeros, as a company's guidance does."""
    for size, word in SCALES:
        if abs(float(value)) >= size:
            digits = f"{value / size:,.{places}f}"
            return f"{digits.rstrip('0').rstrip('.') if trim else digits} {word}"
    return f"{value:,.0f}"


def percent(value: float) -> str:
    return f"{'negative ' if round(value, 1) < 0 else ''}{abs(value):.1f}%"


def moved(change_pct: float) -> str:
    return _change(change_pct, "rose {}%", "fell {}%", "was flat")


def up_or_down(change_pct: float) -> str:
    return _change(change_pct, "up {}%", "down {}%", "unchanged")


def points(change: float) -> str:
    return _change(change, "up {} points", "down {} points", "unchanged")


def against(difference: float) -> str:
    return _change(difference, "{} points better than", "{} points worse than", "level with")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str]) -> str:
    """Writes "A", "A and B" or "A, B and C"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def lean(value: float, beyond: float) -> int:
    """A fact's direction: the sign of `value`, once it is large enough to mean something."""
    return 0 if abs(value) < beyond else 1 if value > 0 else -1


def _change(value: float, up: str, down: str, flat: str) -> str:
    return flat if round(value, 1) == 0 else (up if value > 0 else down).format(f"{abs(value):,.1f}")


def _with_currency(value: Number, figure: str, currency: str) -> str:
    sign = "negative " if value < 0 else ""
    return f"{sign}${figure}" if currency == "USD" else f"{sign}{figure} {currency}"

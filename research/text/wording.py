"""Formats figures for facts: with their unit, and with direction as a word rather than a sign."""

from collections.abc import Sequence
from decimal import Decimal

Number = Decimal | float
SCALES = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"))
_BRIEF = {"negative ": "−", "up ": "+", "down ": "−", " points": " pts"}
_BRIEF |= {f" {word}": word[0].upper() for _, word in SCALES}


def price(value: Number, currency: str) -> str:
    places = 4 if -1 < value < 1 and round(value, 2) != round(value, 4) else 2
    return _with_currency(value, f"{abs(value):,.{places}f}", currency)


def money(value: Number, currency: str, places: int = 2) -> str:
    return _with_currency(value, count(-value if value < 0 else value, places), currency)


def count(value: Number, places: int = 2) -> str:
    """Writes 94036000000 as "94.04 billion", and 600000000 as "600 million"."""
    for size, word in SCALES:
        if abs(float(value)) >= size:
            return f"{_trimmed(f'{value / size:,.{places}f}')} {word}"
    return f"{value:,.0f}"


def percent(value: Number, places: int = 1, *, trim: bool = False) -> str:
    digits = f"{abs(float(value)):,.{places}f}"
    return f"{'negative ' if round(float(value), places) < 0 else ''}{_trimmed(digits) if trim else digits}%"


def times(multiple: float) -> str:
    """Writes a multiple: 35.2, or 1.46."""
    return f"{multiple:,.{2 if abs(multiple) < 10 else 1}f}"


def moved(change_pct: float) -> str:
    return _change(change_pct, "rose {}%", "fell {}%", "was flat")


def up_or_down(change_pct: float, *, trim: bool = False) -> str:
    return _change(change_pct, "up {}%", "down {}%", "unchanged", trim)


def points(change: float) -> str:
    return _change(change, "up {} points", "down {} points", "unchanged")


def against(difference: float) -> str:
    return _change(difference, "{} points better than", "{} points worse than", "level with")


def abbreviated(words: str) -> str:
    """Shortens "negative $1.2 billion" or "up 3.1 points" to fit a phone's column."""
    for long, brief in _BRIEF.items():
        words = words.replace(long, brief)
    return words


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """Writes "A", "A and B" or "A, B and C"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def lean(value: float, beyond: float) -> int:
    """A fact's direction: the sign of `value`, once it is large enough to mean something."""
    return 0 if abs(value) < beyond else 1 if value > 0 else -1


def _change(value: float, up: str, down: str, flat: str, trim: bool = False) -> str:
    size = f"{abs(value):,.1f}"
    return (
        flat if round(value, 1) == 0 else (up if value > 0 else down).format(_trimmed(size) if trim else size)
    )


def _with_currency(value: Number, figure: str, currency: str) -> str:
    sign = "negative " if value < 0 else ""
    return f"{sign}${figure}" if currency == "USD" else f"{sign}{figure} {currency}".rstrip()


def _trimmed(digits: str) -> str:
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def sentence(clause: str) -> str:
    """Gives a clause a capital and a full stop. One that ends in a quoted sentence has its stop."""
    return f"{clause[:1].upper()}{clause[1:]}{'' if clause.endswith(('.”', '.')) else '.'}"


def dollars(amount: Decimal | int) -> str:
    return money(Decimal(amount), "USD")


def share_count(shares: Decimal | int) -> str:
    return f"{shares:,.0f}" if shares == int(shares) else f"{shares:,.2f}"

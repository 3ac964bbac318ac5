"""Matches a row's cells to a table's columns. Empty cells are not stored, so arithmetic has to confirm it."""

import re
from collections.abc import Sequence

from research.figures.cells import Number, is_blank, number_in
from research.figures.columns import Column

_FOOTNOTE_FIRST = re.compile(r"(?:\(\d\)|\d) \(?(?:[$€£]|\d+[.,]\d|\d{3})[^%]*$")
_SHARE_COLUMNS = re.compile(r"(?:%|percent(?:age)?)\s+(?:of|to)\b", re.I)
_FOOTNOTE_BEFORE_MONEY = re.compile(r"(?:\(\d\)|\d) \(?[$€£]")


def in_columns(cells: Sequence[str], columns: Sequence[Column], heading: str) -> list[Number | None]:
    """Returns a row's number for each column, or an empty list if its cells cannot be matched to them.

    Other cells are passed over only when they prove to be a percentage or a change between two periods.
    """
    if not all(number_in(cell) or is_blank(cell) for cell in cells):
        return []
    spare, joined = len(cells) - len(columns), " ".join(cells)
    if (spare == 1 and _FOOTNOTE_FIRST.match(joined)) or (spare > 0 and _FOOTNOTE_BEFORE_MONEY.match(joined)):
        cells = cells[1:]
    numbers = [number_in(cell) for cell in cells]
    first = next(filter(None, numbers), None)
    if first is None:
        return []
    amounts = [number for number in numbers if first.is_percent or not (number and number.is_percent)]
    if len(numbers) == len(columns):
        return numbers if amounts == numbers else []
    stated = [number for number in amounts if number]
    if len(amounts) == len(columns) and len(stated) == len(columns):
        return amounts
    if _SHARE_COLUMNS.search(heading) and (shares := _without_shares(numbers, len(columns))):
        return shares
    return _without_changes(numbers, columns) or _without_paired_changes(numbers, columns)


def across(cells: Sequence[str]) -> list[Number | None]:
    """Returns a row's numbers if the last is the sum of the others, as in a table with a column a segment."""
    numbers = [number_in(cell) for cell in cells]
    *parts, total = numbers
    if not (total and len(parts) > 1) or not all(number_in(cell) or is_blank(cell) for cell in cells):
        return []
    return numbers if adds_up(parts, total) and not total.is_percent else []


def adds_up(parts: Sequence[Number | None], total: Number) -> bool:
    """Whether the parts make the total, allowing for each one's rounding."""
    slack = len(parts) // 2 * total.step
    return abs(sum(part.value for part in parts if part) - total.value) <= slack


def _without_shares(numbers: list[Number | None], count: int) -> list[Number | None]:
    """Reads a row in which each amount is followed by its share of sales."""
    amounts, shares = numbers[: 2 * count : 2], numbers[1 : 2 * count : 2]
    fits = len(numbers) in (2 * count, 2 * count + 1) and all(
        share and share.places == 1 and abs(share.value) <= 100 for share in shares
    )
    return amounts if fits else []


def _without_changes(numbers: list[Number | None], columns: Sequence[Column]) -> list[Number | None]:
    """Reads a row in which the columns of each length are followed by the change between them."""
    lengths = list(dict.fromkeys(column.months for column in columns))
    sizes = [sum(column.months == months for column in columns) for months in lengths]
    extra, uneven = divmod(len(numbers) - len(columns), len(sizes))
    if extra < 1 or uneven:
        return []
    found: list[Number | None] = []
    for size in sizes:
        amounts, changes, numbers = numbers[:size], numbers[size : size + extra], numbers[size + extra :]
        pairs = [(one, other) for one in amounts for other in amounts if one and other and one is not other]
        if not pairs or (changes[0] and not any(_is_change(changes[0], *pair) for pair in pairs)):
            return []
        found += amounts
    return found


def _without_paired_changes(numbers: list[Number | None], columns: Sequence[Column]) -> list[Number | None]:
    """Reads a row in which each earlier period is followed by the change since then."""
    now, earlier, changes = numbers[0], numbers[1::2], numbers[2::2]
    fits = (
        len(numbers) == 2 * len(columns) - 1
        and len({column.months for column in columns}) == 1
        and all(
            now and before and (not change or _is_change(change, now, before))
            for before, change in zip(earlier, changes, strict=True)
        )
    )
    return [now, *earlier] if fits else []


def _is_change(change: Number, now: Number, before: Number) -> bool:
    """Whether `change` is the difference or the growth between two numbers, to within their rounding."""
    rounding, shown = now.step, change.step
    difference, size = abs(now.value - before.value), abs(change.value)
    if now.is_percent and abs(size / 100 - difference) <= rounding:
        return True  # In basis points.
    if abs(size - difference) <= rounding:
        return True
    base = abs(before.value)
    return bool(base) and abs(size - 100 * difference / base) <= shown + 100 * rounding / base

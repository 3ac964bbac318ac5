"""Splits a line into a label and cells, and matches the cells to a table's columns.

Empty cells are not stored, so arithmetic has to confirm the match.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from research.parsed import CELL
from research.text.currencies import SIGN, SYMBOL
from research.text.dates import MONTH
from research.text.numbers import NUMBER, Number, number_of
from research.text.periods import Period

_AROUND_A_NUMBER = re.compile(
    r"(?<=[(+−–-]) |(?<=\$) | ?\)? ?(?:(?<=[st])\.)?(?:\*{1,3}|(?<=[\d%) ])(?<!\$ )\([a-z1-9]\))?$"
)
_BLANK = re.compile(rf"{SYMBOL}? ?(?:[—–−-]{{1,3}} ?%?|n/?[am]\.?%?|n\.[am]\.|\*{{1,3}}%?|flat)", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d(?:%.*|\*+| ?\(\w\))?")
_AMOUNT = re.compile(rf"{SIGN} ?\(?\d|\d ?%")
_OF_A_HEADING = re.compile(r"\b20\d\d|['’/]\d\d|\b(?<!,)000|\dQ|Q\d|FY ?\d|% ?(?:ch|inc|var)", re.I)
_LOOSE_SIGN = re.compile(rf"(?<![\w)])({SYMBOL}|\() (?=[\d(.—–$-])")
_LOOSE_END = re.compile(r"(?<=[\d)—]) (?=[%)]|(?:bps?|p?pts?)\b)")
_SIGN_IN_OWN_CELL = re.compile(r"(?<=[\d)]) \| (?=[%)]+(?: \||$))|(?<=\() \| (?=\d)")
_LEADER = re.compile(r"(?: ?[.…]){3,}")
_STRAY = re.compile(rf"{SYMBOL}|[%)]|\([a-z]\)")
_DAY_BEFORE = re.compile(rf"\b{MONTH}\.?$", re.I)
_FOOTNOTE_FIRST = re.compile(rf"(?:\(\d\)|\d) \(?(?:{SIGN}|\d+[.,]\d|\d{{3}})[^%]*$")
_SHARE_COLUMNS = re.compile(r"(?:%|percent(?:age)?)\s+(?:of|to)\b", re.I)
_SPACE_IN_A_NUMBER = re.compile(r"(?<=\d)\s(?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d\)?$)|(?<=\d\d),(?=\d\)?$)")
_IN_PENCE = re.compile(r"(?<=[\d)])[pc](?=\)?$)")
_NOTE_COLUMN = re.compile(r"(?:^| )Notes?(?: |$)")
_A_NOTE = re.compile(r"\d\d?(?:\.\d\d?|(?:, ?\d\d?)+| ?\([a-z]\))?")
_FOOTNOTE = re.compile(r"\(\d\)")
_FOOTNOTE_BEFORE_MONEY = re.compile(rf"(?:\(\d\)|\d) \(?{SIGN}")


@lru_cache(maxsize=4096)
def number_in(cell: str) -> Number | None:
    """Reads a cell that holds one number and no scale. A bracket makes it negative."""
    cell, in_pence = _IN_PENCE.subn("", _SPACE_IN_A_NUMBER.sub(",", _DECIMAL_COMMA.sub(".", cell)))
    if not (match := NUMBER.fullmatch(_AROUND_A_NUMBER.sub("", cell))) or not match["digits"]:
        return None
    number = number_of(match)
    if number.power or number.places > 4 or number.digits >= 10**12 or match["currency_after"]:
        return None
    if in_pence:
        number = replace(number, power=-2)
    return replace(number, sign=-1) if match["open"] or match["inner_open"] else number


def is_blank(cell: str) -> bool:
    """Whether the cell says that it has no number: a dash, "N/A" or "NM"."""
    return bool(_BLANK.fullmatch(cell))


def split_row(line: str) -> tuple[str, tuple[str, ...]] | None:
    """Returns a table row's label and cells, or None for a heading or prose.

    HTML marks its cells. In plain text and PDFs, the cells are the numbers that end the line.
    """
    first, *marked = (
        _LEADER.sub(" ", piece).strip() for piece in _SIGN_IN_OWN_CELL.sub("", line).split(CELL)
    )
    label, unmarked = _label_and_numbers(first, has_cells=bool(marked))
    cells = tuple(cell for cell in (*unmarked, *marked) if cell and not _STRAY.fullmatch(cell))
    numbers = list(filter(number_in, cells))
    if numbers and (_YEAR.fullmatch(numbers[0]) or _DAY_BEFORE.search(label)):
        return None
    if marked:
        is_row = numbers or (cells and all(map(is_blank, cells))) or any(map(_is_worded_amount, cells))
    else:
        is_row = numbers and len(cells) > 1 and len(label) < 200
    return (label, cells) if is_row else None


def _label_and_numbers(text: str, has_cells: bool) -> tuple[str, list[str]]:
    words = _LOOSE_END.sub("", _LOOSE_SIGN.sub(r"\1", text)).split()
    at = len(words)
    while at and (number_in(words[at - 1]) or is_blank(words[at - 1]) or _STRAY.fullmatch(words[at - 1])):
        at -= 1
    if has_cells and at and len(words) - at == 1 and not re.search(rf"{SIGN}|\d[.,]\d|\(\d\d", words[-1]):
        at = len(words)  # A label may end in a number, as "Tier 1" does.
    return " ".join(words[:at]), words[at:]


def _is_worded_amount(cell: str) -> bool:
    """Whether the cell is an amount that is not one number, such as "$2.95 - $3.07" or "about 21%"."""
    return bool(_AMOUNT.search(cell)) and not _OF_A_HEADING.search(cell) and len(cell) < 60


def in_columns(cells: Sequence[str], columns: Sequence[Period], heading: str) -> list[Number | None]:
    """Returns a row's number for each column, or an empty list if its cells cannot be matched to them.

    Other cells are passed over only when they prove to be a note, a percentage or a change.
    """
    found = _in_columns(cells, columns, heading)
    if (
        not found
        and len(cells) > len(columns)
        and _A_NOTE.fullmatch(cells[0])
        and _NOTE_COLUMN.search(heading)
    ):
        return _in_columns(cells[1:], columns, heading)
    return found


def _in_columns(cells: Sequence[str], columns: Sequence[Period], heading: str) -> list[Number | None]:
    if not all(number_in(cell) or is_blank(cell) for cell in cells):
        return []
    numbers = [number_in(cell) for cell in _without_footnote(cells, len(columns))]
    first = next(filter(None, numbers), None)
    if first is None:
        return []
    amounts = [number for number in numbers if first.is_percent or not (number and number.is_percent)]
    if len(numbers) == len(columns):
        return numbers if amounts == numbers else []
    if len(amounts) == len(columns) and all(amounts):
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


def _without_footnote(cells: Sequence[str], columns: int) -> Sequence[str]:
    spare, joined = len(cells) - columns, " ".join(cells)
    # Among figures that are written to the cent, "(1)" is no loss.
    others = [cell for cell in cells if not _FOOTNOTE.fullmatch(cell)]
    if len(others) == columns and all("." in cell for cell in others):
        return others
    is_one = (spare == 1 and _FOOTNOTE_FIRST.match(joined)) or (
        spare > 0 and _FOOTNOTE_BEFORE_MONEY.match(joined)
    )
    return cells[1:] if is_one else cells


def _without_shares(numbers: list[Number | None], count: int) -> list[Number | None]:
    """Reads a row in which each amount is followed by its share of sales."""
    amounts, shares = numbers[: 2 * count : 2], numbers[1 : 2 * count : 2]
    fits = len(numbers) in (2 * count, 2 * count + 1) and all(
        share and share.places == 1 and abs(share.value) <= 100 for share in shares
    )
    return amounts if fits else []


def _without_changes(numbers: list[Number | None], columns: Sequence[Period]) -> list[Number | None]:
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
        # A dash proves nothing, so more than the change and its rate may be other amounts.
        is_a_change = any(_is_change(changes[0], *pair) for pair in pairs) if changes[0] else extra <= 2
        if not (pairs and is_a_change):
            return []
        found += amounts
    return found


def _without_paired_changes(numbers: list[Number | None], columns: Sequence[Period]) -> list[Number | None]:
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

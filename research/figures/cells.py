"""Splits a line of stored text into a label and cells, and reads the number in a cell."""

import re
from dataclasses import dataclass
from decimal import Decimal

from research.parsed import CELL

MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|"
    "oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_SYMBOL = r"(?:[A-Z]{0,3}\$|[€£¥])"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.\d{1,4})?|\.\d{1,4}"
_NUMBER = re.compile(
    rf"(?P<signs>(?:{_SYMBOL} ?|[(+−–-] ?){{0,3}})(?P<digits>{_DIGITS}) ?"
    r"(?P<after>(?:[)%] ?|bps?\b ?|p?pts?\b\.? ?|pp\b ?){0,3})(?:\*{1,3}|\([a-z1-9]\))?"
)
_BLANK = re.compile(rf"{_SYMBOL}? ?(?:[—–−-]{{1,3}} ?%?|n/?[am]\.?%?|n\.[am]\.|\*{{1,3}}%?|flat)", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d(?:%.*|\*+| ?\(\w\))?")
_AMOUNT = re.compile(r"[$€£] ?\(?\d|\d ?%")
_OF_A_HEADING = re.compile(r"\b20\d\d|['’/]\d\d|\b(?<!,)000|\dQ|Q\d|FY ?\d|% ?(?:ch|inc|var)", re.I)
_LOOSE_SIGN = re.compile(rf"(?<![\w)])({_SYMBOL}|\() (?=[\d(.—–$-])")
_LOOSE_END = re.compile(r"(?<=[\d)—]) (?=[%)]|(?:bps?|p?pts?)\b)")
_SIGN_IN_OWN_CELL = re.compile(r"(?<=[\d)]) \| (?=[%)]+(?: \||$))|(?<=\() \| (?=\d)")
_LEADER = re.compile(r"(?: ?[.…]){3,}")
_STRAY = re.compile(rf"{_SYMBOL}|[%)]|\([a-z]\)")
_DAY_BEFORE = re.compile(rf"\b(?:{MONTH})\.?$", re.I)


@dataclass(frozen=True)
class Number:
    value: Decimal
    """Its exponent tells how many digits were written."""
    is_percent: bool = False

    @property
    def places(self) -> int:
        return -int(self.value.as_tuple().exponent)

    @property
    def step(self) -> Decimal:
        """What it is rounded to."""
        return Decimal(1).scaleb(-self.places)


def number_in(cell: str) -> Number | None:
    """Reads a cell that holds one number. Brackets make it negative."""
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    value = Decimal(match["digits"].replace(",", ""))
    negative = re.search("[(−–-]", match["signs"])
    return Number(-value if negative else value, bool(re.search("[%p]", match["after"])))


def is_blank(cell: str) -> bool:
    """Whether the cell says that it has no number: a dash, "N/A" or "NM"."""
    return bool(_BLANK.fullmatch(cell))


def split_row(line: str) -> tuple[str, tuple[str, ...]] | None:
    """Returns a table row's label and cells, or None for a heading or prose.

    HTML marks its cells. In plain text and PDFs, the cells are the numbers that end the line.
    """
    line = _SIGN_IN_OWN_CELL.sub("", line)
    first, *marked = (_LEADER.sub(" ", piece).strip() for piece in line.split(CELL))
    words = _LOOSE_END.sub("", _LOOSE_SIGN.sub(r"\1", first)).split()
    at = len(words)
    while at and (number_in(words[at - 1]) or is_blank(words[at - 1]) or _STRAY.fullmatch(words[at - 1])):
        at -= 1
    if marked and at and len(words) - at == 1 and not re.search(r"[$€£]|\d[.,]\d|\(\d\d", words[-1]):
        at = len(words)  # A label may end in a number, as "Tier 1" does.
    label = " ".join(words[:at])
    cells = tuple(cell for cell in (*words[at:], *marked) if cell and not _STRAY.fullmatch(cell))
    numbers = [cell for cell in cells if number_in(cell)]
    if numbers and (_YEAR.fullmatch(numbers[0]) or _DAY_BEFORE.search(label)):
        return None
    if marked:
        is_row = numbers or (cells and all(map(is_blank, cells))) or any(map(_is_worded_amount, cells))
    else:
        is_row = numbers and len(cells) > 1 and len(label) < 200
    return (label, cells) if is_row else None


def _is_worded_amount(cell: str) -> bool:
    """Whether the cell is an amount that is not one number, such as "$2.95 - $3.07" or "about 21%"."""
    return bool(_AMOUNT.search(cell)) and not _OF_A_HEADING.search(cell) and len(cell) < 60

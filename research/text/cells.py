"""Tells a table's figures from its labels and headings."""

import re

from research.text.currencies import SYMBOL

YEAR = re.compile(r"(?:19|20)\d\d")
_AMOUNT = rf"[-−+~(]{{0,2}} ?(?:{SYMBOL} ?)?[-−(]? ?\.?\d[\d,.]{{0,30}} ?\)? ?(?:%|x|bps|pts?|ppts?)? ?\)?"
_FIGURE = re.compile(rf"{_AMOUNT}(?: ?(?:[-–]|to) ?{_AMOUNT})?|(?:{SYMBOL} ?)?[—–-]{{1,2}} ?%?|(?i:n/?[am])")


def is_figure(cell: str) -> bool:
    """Whether a cell holds an amount, a range, or the mark for none. A year is a heading or a label."""
    return bool(_FIGURE.fullmatch(cell)) and not YEAR.fullmatch(cell)

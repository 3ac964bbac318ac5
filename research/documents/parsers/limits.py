"""Input limits, checked before parsing, since an HTML parser's time is quadratic in nesting depth."""

import re
from collections import Counter

from audit.base.errors import UserError

MAX_CHARACTERS = 5_000_000
MAX_ELEMENTS = 1_000_000
MAX_DEPTH = 5_000

_TAG = re.compile(r"<script\b.*?(?:</script|\Z)|<(/?)([a-z][\w:-]*)", re.I | re.S)
_EMPTY = {"br", "hr", "img", "meta", "link", "input", "col", "wbr", "path", ""}
_ENDED_BY_THE_NEXT = {"p", "td", "th", "tr"}


class PastLimit(UserError):
    pass


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise PastLimit(f"The text is longer than {MAX_CHARACTERS:,} characters. Split it.")


def checked_markup(markup: str) -> str:
    """Returns the HTML or XML unchanged, or raises if it exceeds the limits."""
    elements = markup.count("<") - markup.count("</")
    if elements > MAX_ELEMENTS:
        raise PastLimit(f"The markup has more than {MAX_ELEMENTS:,} elements. Split it, or save it as text.")
    if elements > MAX_DEPTH and _is_too_deep(markup):
        raise PastLimit(f"The markup is nested more than {MAX_DEPTH:,} deep. Save it as text.")
    return markup


def _is_too_deep(markup: str) -> bool:
    """Estimates whether nesting is too deep. An end tag closes all left open inside it, as in old filings."""
    stack: list[str] = []
    still_open: Counter[str] = Counter()
    for tag in _TAG.finditer(markup):
        closes, name = tag[1], (tag[2] or "").lower()
        if still_open[name] and (closes or name in _ENDED_BY_THE_NEXT):
            while (innermost := stack.pop()) != name:
                still_open[innermost] -= 1
            still_open[name] -= 1
        if not closes and name not in _EMPTY:
            stack.append(name)
            still_open[name] += 1
            if len(stack) > MAX_DEPTH:
                return True
    return False

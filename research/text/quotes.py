"""Finds a model's quote in the stored text."""

import re
from sys import maxsize

from research.parsed import CELL
from research.text.sentences import Span, sentences

MAX_SENTENCES = 3
MAX_CHARACTERS = 900
MIN_CHARACTERS = 12

_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’`´\"“”„", "-‐‑‒–—−") for mark in marks}
_BETWEEN = r"[\s®™\u00ad]*"
_DATELINE = re.compile(
    r"(?:.{0,130}?(?:\b20\d\d\b|(?i:wire))|[A-Z]{4}).{0,40}?(?:--+|[—–]| - )\s*(?=[A-Z])|"
    r".{0,130}?(?i:wire)[)/] ?--\s*"  # After a newswire's mark, a name may start small.
)


def find_quote(text: str, quote: str, start: int, end: int) -> Span | None:
    """Returns the quote's span, widened to whole sentences so that a "not" or an "if" is never cut off.

    Spacing, case and the style of quotes and dashes may differ. Words and figures may not.
    """
    found = find_words(text, quote, start, end, fewest=MIN_CHARACTERS)
    return _whole_sentences(text, *found) if found else None


def find_words(text: str, words: str, start: int = 0, end: int = maxsize, *, fewest: int = 1) -> Span | None:
    """Returns the span of just these words, as leniently as `find_quote`."""
    marks = "".join(re.sub("[®™]", "", words).strip(' \n"“”.…').split())[: MAX_CHARACTERS * 2]
    if len(marks) < fewest:
        return None
    pattern = _BETWEEN.join(_ALIKE.get(mark) or re.escape(mark) for mark in marks)
    found = re.compile(rf"(?<!\w){pattern}(?!\w|[.,]\d)", re.I).search(text, start, end)
    return found.span() if found else None


def after_dateline(text: str, start: int, end: int) -> int:
    """Returns where a release's paragraph begins after its place, date and newswire, if it has them."""
    dateline = _DATELINE.match(text, start, end)
    is_one = dateline and len(re.findall(r"\b[a-z]{3,}", dateline[0])) < 2
    return dateline.end() if dateline and is_one else start


def _whole_sentences(text: str, start: int, end: int) -> Span:
    # A whole document may be one line, and no sentence from further off could fit.
    earliest, latest = max(0, start - 2 * MAX_CHARACTERS), min(len(text), end + 2 * MAX_CHARACTERS)
    first, last = max(earliest, text.rfind("\n", earliest, start) + 1), text.find("\n", end, latest)
    last = latest if last < 0 else last
    if CELL in text[first:last] and "\n" in text[first:last]:
        last = text.index("\n", first)
    touched = [span for span in sentences(text, first, last) if span[0] < end and span[1] > start]
    fitting = [span for span in touched[:MAX_SENTENCES] if span[1] - touched[0][0] <= MAX_CHARACTERS]
    return (touched[0][0], fitting[-1][1]) if fitting else (start, min(end, start + MAX_CHARACTERS))

"""Checks that words inside quotation marks occur in the evidence."""

import re
from collections.abc import Sequence

from debate.claim_check.words import words_of

# An opening mark never follows a letter or digit, which leaves out apostrophes and inches.
QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'([^\W\d](?:[^']|(?<=\w)'(?=\w))*)'(?!\w))""")
OMISSION = re.compile(r"\.\.\.|\[[^\]]{0,60}\]")


def invented_quote(claim: str, evidence: Sequence[str]) -> str | None:
    """Reports a quote that is not in the evidence, ignoring case and punctuation.

    The parts around "..." or "[the]" must come in order from one item.
    """
    quotes = [double or single for double, single in QUOTED.findall(claim)]
    items = [_spaced(item) for item in evidence] if quotes else []
    for quote in quotes:
        parts = [_spaced(part) for part in OMISSION.split(quote) if words_of(part)]
        if not any(_in_order(parts, item) for item in items):
            return f'the quote "{quote}" is not in the cited evidence'
    return None


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def _in_order(parts: Sequence[str], item: str) -> bool:
    position = 0
    for part in parts:
        position = item.find(part, position)
        if position < 0:
            return False
        position += len(part) - 1
    return True

"""Tests whether two short texts say the same thing."""

import re
from dataclasses import dataclass
from functools import lru_cache

_TOO_COMMON = """
a about after ago all also an and approximately are as at be been billion but by company compared did do does
due during for from had has have how in is it its million of on or our over percent period primarily quarter
s same than that the their this to was we were what when which who why will with year
"""
STOP_WORDS = frozenset(_TOO_COMMON.split())
_FIGURE = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?")


@dataclass(frozen=True)
class Gist:
    words: frozenset[str]
    figures: frozenset[float]


@lru_cache(maxsize=4096)
def gist(text: str) -> Gist:
    words = {
        word.removesuffix("s")[:6]
        for word in re.findall(r"[^\W\d]\w*", text.lower())
        if word not in STOP_WORDS
    }
    undated = re.sub(r"\b(?:[A-Z][a-z]+ \d\d?, )?(?:19|20)\d\d\b", "", text)
    return Gist(frozenset(words), frozenset(float(n.replace(",", "")) for n in _FIGURE.findall(undated)))


def repeats(text: str, earlier: str) -> bool:
    """True if `text` adds little to `earlier`: its figures are there, or nearly all of its words."""
    new, old = gist(text), gist(earlier)
    shared = len(new.words & old.words) / max(1, len(new.words))
    if not new.figures:
        return shared >= 0.75
    if new.figures <= old.figures:
        return shared >= (0.15 if len(new.figures) > 1 else 0.35)
    return len(new.figures & old.figures) >= 0.66 * len(new.figures) and shared >= 0.6


def same_story(title: str, lead: str, other_title: str, other_lead: str) -> bool:
    """Whether two articles are the same story.

    Outlets reword a headline, but keep its names and figures; a wire story keeps its first lines.
    """
    one, other = gist(title), gist(other_title)
    if one.figures and other.figures and not one.figures & other.figures:
        return False
    shared = len(one.words & other.words) + len(one.figures & other.figures)
    shorter = min(len(each.words) + len(each.figures) for each in (one, other))
    first, second = gist(lead).words, gist(other_lead).words
    return shared >= max(4, 0.6 * shorter) or len(first & second) >= max(8, 0.55 * len(first | second))

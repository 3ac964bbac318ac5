"""Tells a second report of the same news from a report of what happened next.

In doubt it answers "new": an event told twice costs less than one that is lost.
"""

import re
from datetime import timedelta

from research.documents.similarity import gist
from research.findings import Fact

NEWS_CYCLE = timedelta(days=4)
SHARED_IN_A_CYCLE, SHARED_LATER = 0.4, 0.8
"""The share of the shorter quote's words that the other must have."""

# What can happen to a company, each in its usual wordings. A story moves on when a new one appears.
_OUTCOMES = {
    "backed": r"back(?:s|ed)|recommend\w*|endors\w+|in favou?r",
    "approved": r"approv(?:es|ed)|(?:wins?|won|grant\w*|receive[sd]) (?:\w+ ){0,2}approval|clear(?:s|ed)",
    "refused": r"reject\w*|refus\w+|den(?:y|ies|ied)|declin\w+ to|blocked|turn\w* down|vote[sd] against",
    "not": r"not|no longer|fail(?:s|ed)|\w+n['’]t",
    "ended": r"terminat\w+|cancel\w*|abandon\w*|scrap\w*|call\w* off|collaps\w+|withdr[ae]w\w*|walk\w* away",
    "halted": r"halt\w*|suspend\w*|paus\w+|delay\w*|postpon\w+",
    "resumed": r"resum\w+|restart\w*|reinstat\w+|overturn\w*|revers\w+",
    "agreed": r"agree[sd]|sign(?:s|ed)",
    "completed": r"complet(?:es|ed)|finali[sz]\w+",
    "left": r"resign\w*|step\w* down|quits?|depart(?:s|ed|ure)|retir\w+|leav(?:es?|ing)|oust\w+|fired",
    "appointed": r"appoint\w+|name[sd]|hire[sd]",
    "investigated": r"investigat\w+|probes?|subpoena\w*|inquiry",
    "accused": r"sue[sd]|lawsuit|charged|indict\w+",
    "punished": r"fine[sd]|penalt\w+|verdict|guilty|convict\w+",
    "settled": r"settle\w*",
    "dismissed": r"dismiss\w+|acquit\w+",
    "recalled": r"recall\w*",
    "widened": r"expand\w*|widen\w*|extend\w*",
    "raised": r"rais(?:es|ed)|lift(?:s|ed)|boost\w*|hike[sd]",
    "cut": r"cuts?|lower(?:s|ed)|slash\w+|reduce[sd]|trim\w*",
    "insolvent": r"bankrupt\w*|chapter 11|default\w*",
}
_OUTCOME = re.compile("|".join(rf"\b(?P<{name}>{words})\b" for name, words in _OUTCOMES.items()), re.I)
_OFFICER = re.compile(
    r"\b(?:(?P<chief>CEO|chief executive)|(?P<finance>CFO|chief financial|finance chief))", re.I
)


def retells(fact: Fact, earlier: Fact) -> bool:
    """Whether `fact` adds no outcome, officer, direction or different figure to `earlier`."""
    new, old = gist(fact.text), gist(earlier.text)
    if (
        fact.direction * earlier.direction < 0
        or (new.figures and old.figures and not new.figures & old.figures)
        or any(_named(words, fact) - _named(words, earlier) for words in (_OUTCOME, _OFFICER))
    ):
        return False
    shared = len(new.words & old.words) / max(1, min(len(new.words), len(old.words)))
    if not (fact.date and earlier.date and abs(fact.date - earlier.date) <= NEWS_CYCLE):
        return shared >= SHARED_LATER and new.figures <= old.figures
    one_story = fact.origin == earlier.origin and fact.origin.startswith("story:")
    return fact.topic == earlier.topic and (one_story or shared >= SHARED_IN_A_CYCLE)


def _named(words: re.Pattern[str], fact: Fact) -> set[str | None]:
    return {found.lastgroup for found in words.finditer(fact.text)}

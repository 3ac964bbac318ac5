"""Finds "excluding" told as "including", and the reverse."""

import re
from collections.abc import Sequence

from debate.claim_check.figures import read_figures
from debate.claim_check.meaning.terms import naming_words
from debate.claim_check.statements import MARK, Statement, is_quantity

INCLUSION = re.compile(
    r"\b(?:(?P<out>exclud(?:ing|es?|ed)|exclusive of|ex(?=-)|(?:not|n't) (?:includ|count)\w*|without"
    r"|(?:leaving|stripping|strips?) out)|includ(?:ing|es?|ed)"
    r"|inclusive of)\b(?P<what>(?:[^,;.()]|[.,]\d){1,70})",
    re.I,
)
AS_A_VERB = re.compile(r"(?:in|ex)clude|not|n't", re.I)


def other_inclusion(claimed: Statement, source: Statement) -> str | None:
    if "would" in claimed.sentence:
        return None
    # "EPS includes a $0.10 gain" supports "excluding the $0.10 gain, ...".
    mine = [
        match
        for match in _governing(claimed)
        if not match.start() < len(claimed.lead) < match.end() or AS_A_VERB.match(match[0])
    ]
    opposite = _opposite_inclusion(mine, _governing(source))
    return opposite and f"with {opposite}"


def reversed_inclusion(claim: str, evidence: Sequence[str]) -> str | None:
    """Checks a claim with no figure, such as "The outlook includes tariffs"."""
    if any(map(is_quantity, read_figures(claim))):
        return None
    mine = [match for match in INCLUSION.finditer(claim) if AS_A_VERB.match(match[0])]
    opposite = _opposite_inclusion(mine, [match for item in evidence for match in INCLUSION.finditer(item)])
    return opposite and f"the cited evidence says {opposite}"


def _governing(statement: Statement) -> list[re.Match[str]]:
    """Returns each "including" or "excluding" that comes before the next figure."""
    reach = len(statement.lead) + len(MARK) + len(statement.tail.partition(MARK)[0])
    return [match for match in INCLUSION.finditer(statement.sentence) if match.start() < reach]


def _opposite_inclusion(mine: Sequence[re.Match[str]], theirs: Sequence[re.Match[str]]) -> str | None:
    for claimed in mine:
        what = naming_words(claimed["what"])
        same_thing = [other for other in theirs if _mostly_shared(what, naming_words(other["what"]))]
        if same_thing and all(bool(other["out"]) != bool(claimed["out"]) for other in same_thing):
            words = [match[0].removesuffix(match["what"]) for match in (same_thing[0], claimed)]
            return f'"{words[0]}", not "{words[1]}"'
    return None


def _mostly_shared(mine: set[str], theirs: set[str]) -> bool:
    return len(mine & theirs) * 2 >= min(len(mine), len(theirs)) > 0

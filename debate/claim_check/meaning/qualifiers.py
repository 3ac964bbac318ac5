"""Compares the small words around a figure: GAAP or adjusted, over or under, by or to."""

import re

from debate.claim_check.direction import MOVE
from debate.claim_check.figures import Kind
from debate.claim_check.meaning.measure import measure_of, subject_of
from debate.claim_check.statements import HEDGES, MARK, Statement

ADJUSTED, GAAP = "adjusted", "GAAP"
BASIS = re.compile(
    r"\b(?:(?P<adjusted>non[- ]?GAAP|adjusted(?! for)|core(?= (?:EPS|earn|net)))|GAAP|unadjusted)\b", re.I
)
BASIS_AFTER = re.compile(r"(?: (?:per|a) (?:\w+ )?share)? \(?(?:on an? |in |of )?(?:non-)?\w+")
MAY_BE_ADJUSTED = re.compile(
    r"adjust|\badj\b|non[- ]?GAAP|\bcore\b|exclu|\bex-|without|underlying|ongoing|normali[sz]ed"
    r"|comparable|pro forma"
    r"|operating (?:earnings|EPS)|special|before",
    re.I,
)
TAX = re.compile(r"\b(?:(?P<before>pre-?tax|before[- ]tax)|after[- ]tax|net of tax)", re.I)
BOUND = re.compile(
    r"\b(?:(?P<above>more than|greater than|at least|in excess of|north of|exceed(?:s|ed|ing)?|above|over)"
    r"|less than|fewer than|at most|under|below) (?:the )?$",
    re.I,
)
NEW_LEVEL = re.compile(rf"(?<!the )(?<!an )(?!growth){MOVE.pattern}(?: (?:by )?{MARK},?)? to {HEDGES}$", re.I)


def other_basis(claimed: Statement, source: Statement) -> str | None:
    """Objects to an adjusted figure told as GAAP, or one after tax as before, and the reverse."""
    mine, theirs = _bases(claimed), _bases(source)
    # Where the sentence has both, only a basis that stands right beside each figure is sure.
    sure = all(BASIS.search(MARK.join(each.phrase)) for each in (claimed, source))
    if len(mine) == 1 and theirs and mine.isdisjoint(theirs if sure else theirs | _named(source.sentence)):
        return f"as {min(theirs)}, not {min(mine)}"
    taxed = [TAX.match(each.tail.lstrip(", ")) or TAX.search(each.phrase[0]) for each in (claimed, source)]
    if taxed[0] and taxed[1] and bool(taxed[0]["before"]) != bool(taxed[1]["before"]):
        return f'as "{taxed[1][0]}", not "{taxed[0][0]}"'
    return None


def unmarked_basis(claimed: Statement, source: Statement) -> str | None:
    """Objects to a release's unmarked earnings, which are GAAP, told as adjusted."""
    if _bases(claimed) != {ADJUSTED} or source.in_range or MAY_BE_ADJUSTED.search(source.item):
        return None
    earnings = any(term.lines == {"net_income"} for term in measure_of(source))
    return "with no sign that it is adjusted" if earnings else None


def other_bound(claimed: Statement, source: Statement) -> str | None:
    """Objects to "over 20%" told as "under 20%"."""
    mine, theirs = (BOUND.search(statement.lead[-30:]) for statement in (claimed, source))
    if source.lead.endswith("up to ") and claimed.lead.endswith("down to "):  # A ceiling told as a floor.
        return 'with "up to", not "down to"'
    negated = re.search(r"(?i)\b(?:no|not|never)\b|n't", claimed.phrase[0] + source.phrase[0])
    same = claimed.figure.value == source.figure.value
    if mine and theirs and same and not negated and bool(mine["above"]) != bool(theirs["above"]):
        return f'with "{theirs[0].strip()}", not "{mine[0].strip()}"'
    return None


def level_or_change(claimed: Statement, source: Statement) -> str | None:
    """Objects to "rose by $2" told as "rose to $2", and the reverse."""
    if claimed.figure.kind is not Kind.MONEY:
        return None  # "Growth rose to 5%" is a level and a change at once.
    if _is_level(claimed) and _is_step(source):
        return "as a change, not a level"
    if _is_step(claimed) and _is_level(source):
        return "as a level, not a change"
    return None


def _bases(statement: Statement) -> set[str]:
    if "|" in statement.lead:
        # Of a row under both GAAP and adjusted headings, the column is unknown.
        places = [statement.lead.partition("|")[0], statement.scope]
    else:
        named_after = BASIS_AFTER.match(statement.tail)
        places = [named_after[0] if named_after else "", statement.phrase[0], subject_of(statement)]
        if MARK not in statement.lead and statement.lead.startswith("On a"):  # "On a GAAP basis, ..."
            places.append(statement.lead)
    return next(filter(None, map(_named, places)), set())


def _named(text: str) -> set[str]:
    return {ADJUSTED if match["adjusted"] else GAAP for match in BASIS.finditer(text)}


def _is_level(statement: Statement) -> bool:
    return bool(NEW_LEVEL.search(statement.lead[-80:]))


def _is_step(statement: Statement) -> bool:
    return bool(re.search(rf"{MOVE.pattern}(?: by)? {HEDGES}$", statement.lead[-80:], re.I))

"""Finds a claim that keeps its evidence's figures and changes the meaning.

A rule strikes only if it is almost never wrong. The others raise a doubt, on which the judge rules.
"""

from collections.abc import Callable, Sequence

from debate.claim_check.direction import opposed
from debate.claim_check.figures import Token
from debate.claim_check.matching import matches
from debate.claim_check.meaning.forecast import forecast_or_fact
from debate.claim_check.meaning.measure import other_measure
from debate.claim_check.meaning.notions import opposite_notion, told_as_done, unfounded_notion
from debate.claim_check.meaning.parties import changed_sides, unknown_name
from debate.claim_check.meaning.period import other_base, other_period
from debate.claim_check.meaning.polarity import (
    dropped_prefix,
    dropped_un,
    opposite_deed,
    other_inclusion,
    other_mood,
    reversed_inclusion,
    reversed_negation,
)
from debate.claim_check.meaning.qualifiers import level_or_change, other_basis, other_bound, unmarked_basis
from debate.claim_check.meaning.segment import Pair, part_for_whole, reversed_in_time, swapped, whole_for_part
from debate.claim_check.statements import Statement, is_quantity, statement_of

Rule = Callable[[Statement, Statement], str | None]
"""Takes the claim's statement and the evidence's. Returns how the evidence gives the figure, if otherwise."""

STRIKING: tuple[Rule, ...] = (other_base, other_basis, other_bound)
"""Each needs opposite words right beside the same figure, in the claim and in the evidence."""
DOUBTING: tuple[Rule, ...] = (
    other_measure,
    part_for_whole,
    whole_for_part,
    forecast_or_fact,
    other_period,
    unmarked_basis,
    level_or_change,
    other_inclusion,
    dropped_prefix,
    opposite_deed,
)
MOST_SOURCES = 8
"""A figure that the evidence has more often than this is taken to fit one of its uses."""


def paired(claimed: Sequence[Token], sources: Sequence[Token], subject: str) -> list[Pair]:
    """Returns what the claim says of each of its quantities, with all that the evidence says of it."""
    pairs: list[Pair] = []
    for figure in filter(is_quantity, claimed):
        found = [source for source in sources if matches(figure, source) and not opposed(figure, source)]
        # A derived figure has no words of its own to compare.
        if 0 < len(found) <= MOST_SOURCES and all(source.spot.text for source in found):
            pairs.append((statement_of(figure, subject), [statement_of(source, subject) for source in found]))
    return pairs


def changed_meaning(pairs: Sequence[Pair]) -> str | None:
    """Returns how the claim surely changes the meaning of a figure, if it does."""
    return _objection(STRIKING, pairs) or reversed_in_time(pairs)


def doubted_meaning(claim: str, evidence: Sequence[str], pairs: Sequence[Pair], subject: str) -> str | None:
    """Returns how the claim may change the meaning of its evidence, if any rule sees a change."""
    whole = "\n".join(evidence)
    return (
        _objection((*STRIKING, *DOUBTING), pairs)
        or swapped(pairs)
        or reversed_inclusion(claim, evidence)
        or reversed_negation(claim, evidence)
        or opposite_notion(claim, whole)
        or told_as_done(claim, whole)
        or other_mood(claim, whole)
        or dropped_un(claim, whole)
        or changed_sides(claim, whole, subject)
        or unfounded_notion(claim, whole)
        or unknown_name(claim, whole, subject)
    )


def _objection(rules: Sequence[Rule], pairs: Sequence[Pair]) -> str | None:
    for mine, theirs in pairs:
        if all(_fault(rules, mine, source) for source in theirs):
            return f"the cited evidence gives {mine.figure.text} {_fault(rules, mine, theirs[0])}"
    return None


def _fault(rules: Sequence[Rule], claimed: Statement, source: Statement) -> str | None:
    if "respectively" in claimed.sentence + source.sentence:
        return None  # Its words stand far from their figures.
    return next(filter(None, (rule(claimed, source) for rule in rules)), None)

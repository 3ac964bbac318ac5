"""Finds two cited figures that have changed places in the claim."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from debate.claim_check.matching import interchangeable
from debate.claim_check.meaning.measure import subject_of
from debate.claim_check.meaning.terms import naming_words
from debate.claim_check.statements import MARK, Statement
from debate.claim_check.words import stems_of

Pair = tuple[Statement, Sequence[Statement]]
"""A figure of the claim, and every place where the evidence has it."""


def swapped(pairs: Sequence[Pair]) -> str | None:
    for (first, its), (second, others) in combinations(pairs, 2):
        if not interchangeable(first.figure, second.figure) or "respectively" in first.sentence:
            continue
        if all(_crossed(first, one, second, other) for one in its for other in others):
            return f"the cited evidence has {first.figure.text} and {second.figure.text} the other way round"
    return None


def neighbours_figure(claimed: Statement, source: Statement) -> str | None:
    """Objects where the claim's subject belongs to another figure of the source's sentence."""
    if source.in_table or source.is_earlier or "respectively" in source.sentence + claimed.sentence:
        return None
    mine, theirs = naming_words(claimed.phrase[0]), naming_words(" ".join(source.phrase))
    if not mine or not theirs or not theirs.isdisjoint(stems_of(claimed.item)):
        return None
    # The sentence's opening may be the subject of all its figures, so only later ones count.
    parts = source.tail.split(MARK)
    for lead, tail in pairwise(parts):
        if mine <= naming_words(" ".join(Statement(source.figure, lead, tail).phrase)):
            return f'for "{MARK.join(source.phrase).replace(MARK, source.figure.text).strip()}"'
    return None


def _crossed(first: Statement, one: Statement, second: Statement, other: Statement) -> bool:
    """Whether each of the claim's two figures is described as the evidence describes the other."""
    if "respectively" in one.sentence + other.sentence:
        return False
    same_sentence = one.sentence == other.sentence
    if same_sentence and first.is_earlier != second.is_earlier and one.is_earlier == second.is_earlier:
        if other.is_earlier == first.is_earlier and "from " in first.sentence:
            return True
    only_one, only_other = _label(one) - _label(other), _label(other) - _label(one)
    only_first, only_second = _label(first) - _label(second), _label(second) - _label(first)
    kept = only_first & only_one or only_second & only_other
    return bool(only_first & only_other and only_second & only_one and not kept)


def _label(statement: Statement) -> set[str]:
    """Returns the words that say what the figure is of."""
    before, after = map(naming_words, statement.phrase)
    return before or after or naming_words(subject_of(statement))

"""Finds two cited figures that have changed places in the claim."""

from collections.abc import Sequence
from itertools import combinations

from debate.claim_check.matching import interchangeable
from debate.claim_check.meaning.measure import subject_of
from debate.claim_check.meaning.terms import naming_words
from debate.claim_check.statements import Statement

Pair = tuple[Statement, Sequence[Statement]]
"""A figure of the claim, and every place where the evidence has it."""


def swapped(pairs: Sequence[Pair]) -> str | None:
    for (first, its), (second, others) in combinations(pairs, 2):
        if not interchangeable(first.figure, second.figure) or "respectively" in first.sentence:
            continue
        if all(_crossed(first, one, second, other) for one in its for other in others):
            return f"the cited evidence has {first.figure.text} and {second.figure.text} the other way round"
    return None


def _crossed(first: Statement, one: Statement, second: Statement, other: Statement) -> bool:
    """Whether each of the claim's two figures is described as the evidence describes the other."""
    if "respectively" in one.sentence + other.sentence:
        return False
    is_move = "from " in first.sentence and first.is_earlier != second.is_earlier
    reversed_in_time = (one.is_earlier, other.is_earlier) == (second.is_earlier, first.is_earlier)
    if is_move and reversed_in_time and one.sentence == other.sentence:
        return True
    only_one, only_other = _label(one) - _label(other), _label(other) - _label(one)
    only_first, only_second = _label(first) - _label(second), _label(second) - _label(first)
    after_first, after_second = (naming_words(each.phrase[1]) for each in (first, second))
    kept = (only_first | after_first) & only_one or (only_second | after_second) & only_other
    return bool(only_first & only_other and only_second & only_one and not kept)


def _label(statement: Statement) -> set[str]:
    """Returns the words that say what the figure is of."""
    before, after = map(naming_words, statement.phrase)
    return before or after or naming_words(subject_of(statement))

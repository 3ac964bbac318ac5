"""Ties a figure or a date to the words beside it, whatever they name: a fee, a trial's arm, a record date."""

import re
from collections.abc import Sequence

from debate.claim_check.figures import Kind, Token
from debate.claim_check.matching import interchangeable, matches
from debate.claim_check.meaning.terms import naming_words
from debate.claim_check.statements import is_quantity, statement_of
from debate.claim_check.words import stems_of

LABEL_END = re.compile(
    r"[;:()|]|,(?!\d)|(?<![\w-])\d|\b(?:and|but|while|versus|vs|against|compared?|than|after|including)\b",
    re.I,
)
MOST_FIGURES = 40


def other_label(claimed: Sequence[Token], sources: Sequence[Token]) -> str | None:
    """Objects to a figure whose words in the claim are those of another figure in the evidence."""
    worded = [each for each in sources if each.spot.text and not each.cell and _has_label(each)][
        :MOST_FIGURES
    ]
    labels = {source: _label(source) for source in worded}
    for figure in filter(_has_label, claimed):
        found = [source for source in worded if matches(figure, source)]
        if not found or "respectively" in found[0].spot.surroundings:
            continue
        # The sides of "up to $5 from $4" have one label, which stands beside either.
        if statement_of(figure).is_earlier or "from " in figure.spot.after:
            continue
        mine, own = _label(figure), set().union(*(labels[source] for source in found))
        for rival in worded:
            fits_better = mine & (labels[rival] - own) and not mine & (own - labels[rival])
            if own and fits_better and _could_be_mistaken(figure, rival):
                return f"the words beside {figure.text} are those of {rival.text} in the cited evidence"
    return None


def other_thing_counted(claimed: Sequence[Token], sources: Sequence[Token]) -> str | None:
    """Objects to "40 stores" where the evidence counts 40 of something else."""
    for figure in claimed:
        is_count = (
            figure.kind is Kind.PLAIN and is_quantity(figure) and figure.spot.before
        )  # Not "737 output".
        if not is_count or not (mine := _counted(figure)):
            continue
        found = [source for source in sources if matches(figure, source)]
        if found and all(_counted(each) and mine.isdisjoint(stems_of(each.spot.source)) for each in found):
            return f"the cited evidence counts something else with {figure.text}"
    return None


def _has_label(figure: Token) -> bool:
    return figure.kind is Kind.DAY or is_quantity(figure)


def _could_be_mistaken(one: Token, other: Token) -> bool:
    if one.kind in (Kind.DAY, Kind.PERCENT):
        return one.kind is other.kind
    return interchangeable(one, other)


def _label(figure: Token) -> set[str]:
    before, after = LABEL_END.split(figure.spot.before)[-1], LABEL_END.split(figure.spot.after)[0]
    return naming_words(" ".join([*before.split()[-8:], *after.split()[:6]]))


def _counted(figure: Token) -> set[str]:
    return naming_words(" ".join(LABEL_END.split(figure.spot.after)[0].split()[:2]))

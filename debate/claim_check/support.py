"""Finds the evidence for one figure of a claim, or says what is wrong with it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from debate.claim_check.direction import clause_before, opposed, topics
from debate.claim_check.figures import Kind, Token
from debate.claim_check.matching import comparable, interchangeable, matches
from debate.claim_check.statements import is_quantity, statement_of
from debate.claim_check.words import stems_of

# By how much another figure's wording must fit the claim better before a match is taken for a coincidence.
MARGIN = 4
# The likeness at which two sentences of the evidence follow one pattern.
PARALLEL = 2
IN_MONTHS = re.compile(r"[- ]months?\b")
QUARTERS_AND_YEARS = (3, 6, 9, 12, 24, 36)  # In months.
ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")


def figure_fault(claimed: Token, sources: Sequence[Token], unclaimed: Sequence[Token]) -> str | None:
    """Returns why the evidence does not support the figure, or None if it does.

    `unclaimed` are the sources that no figure of the claim matches.
    """
    found = [source for source in sources if matches(claimed, source)]
    agreeing = [source for source in found if not opposed(claimed, source)]
    if found and not agreeing:
        return f"{claimed.text} has the opposite sign or direction in the cited evidence"
    if rival := _rival(claimed, agreeing, unclaimed):
        return f"the cited evidence has {rival.text} where the claim has {claimed.text}"
    if agreeing or _may_go_uncited(claimed, sources):
        return None
    return f"{claimed.text} is not in the cited evidence"


def rounded_both_ways(claimed: Sequence[Token], sources: Sequence[Token]) -> str | None:
    """Reports a range made by rounding one figure both ways, such as "46% to 47%" from 46.5%."""
    for low, high in pairwise(figure for figure in claimed if figure.is_amount):
        middle = (low.number + high.number) / 2
        if low.number == high.number or all(source.number != middle for source in sources):
            continue
        found = [{source.number for source in sources if matches(figure, source)} for figure in (low, high)]
        if found[0] == found[1] == {middle}:
            return f"the cited evidence has one figure where the claim has {low.text} and {high.text}"
    return None


def _rival(claimed: Token, found: Sequence[Token], unclaimed: Sequence[Token]) -> Token | None:
    """Finds another figure that fits the claim's wording better: the iPhone's growth, not the Mac's."""
    if any(source.cell or not source.spot.text or _is_dateline(source) for source in found):
        return None  # A table cell, a derived figure or an item's date has no wording to compare.
    rivals = [source for source in unclaimed if comparable(claimed, source)]
    if found and claimed.kind is Kind.MONEY:
        rivals = [source for source in rivals if source.kind is Kind.MONEY or source.cell]
    if not rivals:
        return None
    best = max(rivals, key=lambda source: claimed.spot.likeness(source.spot))
    needed = MARGIN + max((claimed.spot.likeness(source.spot) for source in found), default=0)
    if (found and not _is_outdated(claimed, found)) or _may_go_uncited(claimed, rivals):
        needed = max(needed, claimed.spot.copied)
    return best if claimed.spot.likeness(best.spot) >= needed else _parallel_rival(claimed, found, rivals)


def _parallel_rival(claimed: Token, found: Sequence[Token], rivals: Sequence[Token]) -> Token | None:
    """Finds the figure of the claim's own subject, in a sentence that is built like the matched one."""
    if found and claimed.is_amount and (subject := _borrowed_subject(claimed, found)):
        for rival in rivals:
            parallel = interchangeable(claimed, rival) and rival.spot.likeness(found[0].spot) >= PARALLEL
            if parallel and subject <= topics(rival.spot.before):
                return rival
    return None


def _is_outdated(claimed: Token, found: Sequence[Token]) -> bool:
    """Whether the claim gives as current what the evidence only compares with."""
    if not is_quantity(claimed) or statement_of(claimed).is_earlier:
        return False
    return all(statement_of(source).is_earlier for source in found[:8])


def _borrowed_subject(claimed: Token, found: Sequence[Token]) -> set[str]:
    """The claim's subject, where the matched figures have another: "iPad sales" against "Mac sales"."""
    subject, whole = topics(clause_before(claimed.spot)), topics(claimed.spot.source)
    for source in found:
        theirs = topics(source.spot.before) - subject
        if subject <= topics(source.spot.surroundings) or not theirs or theirs & whole:
            return set()
    return subject if len(subject) > 1 else set()


def _is_dateline(source: Token) -> bool:
    """Whether this is the document's own date, in the brackets that close an item."""
    return source.kind is Kind.DAY and source.spot.text.startswith("(")


def _may_go_uncited(claimed: Token, sources: Sequence[Token]) -> bool:
    """Whether a figure may be absent from the evidence.

    Analysts add periods, product names and small counts of their own. These fail only if contradicted.
    """
    peers = [source for source in sources if comparable(claimed, source)]
    match claimed.kind:
        case Kind.QUARTER:
            return True
        case Kind.NAME if claimed.name == "phase":
            return True  # "Phase 3 comes next" is a fair word on a Phase 2 trial.
        case Kind.NAME:
            return not peers
        case Kind.DAY:
            return all(map(_is_dateline, peers))
        case Kind.YEAR:
            # Fiscal years and "a year earlier" lie next to the year of a full date.
            dated = any(source.kind is Kind.DAY for source in sources)
            return not peers or (dated and any(abs(peer.number - claimed.number) == 1 for peer in peers))
    if claimed.number in QUARTERS_AND_YEARS and IN_MONTHS.match(claimed.spot.after):
        return not any(IN_MONTHS.match(peer.spot.after) for peer in peers)
    if claimed.number <= 10 and ORDINAL.match(claimed.spot.after):  # The evidence may spell it out.
        return not any(ORDINAL.match(peer.spot.after) for peer in peers)
    if claimed.kind is Kind.PLAIN and claimed.text.isalpha() and claimed.number < 10:
        counted = stems_of(claimed.spot.after)[:1]
        counts = [peer for peer in peers if peer.kind is Kind.PLAIN]
        return claimed.number == 1 or all(stems_of(count.spot.after)[:1] != counted for count in counts)
    return False

"""Redoes the simple arithmetic that a claim does in its own words, such as "up 25%, to $5 from $4".

The wording names the operation and the operands, so nothing is searched for: some arithmetic on a few cited
figures would reach a wrong number too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from debate.claim_check.direction import is_loss, movement
from debate.claim_check.figures import ONE, PERCENT, Kind, Token
from debate.claim_check.matching import interchangeable, matches
from debate.claim_check.statements import HEDGES, Statement, is_quantity, statement_of
from debate.claim_check.words import Spot

YEARLY_AFTER = re.compile(
    r" (?:an? |per |each )?(?:year|annual\w*|yearly|run[- ]rate)\b(?![- ](?:ago|earlier|over))", re.I
)
YEARLY_BEFORE = re.compile(
    rf"\b(?:annuali[sz]\w+|run[- ]rate|(?:annual|yearly) (?:pace|rate))(?: to| of| at| is)? {HEDGES}$", re.I
)
SHARE_AFTER = re.compile(r" (?:of|(?:\w+ )?margin)\b", re.I)
TIMES = re.compile(r"x\b| times\b|-?fold\b")
GAP = re.compile(rf"\b(?:(?:beat|exceed|miss|top|trail)\w* .* by|add(?:s|ed)?|gap of) {HEDGES}$", re.I)
QUARTER = re.compile(r"quarter|\bQ[1-4]\b|three months", re.I)
LONGER = re.compile(r"(?:six|nine|twelve|12) months|full[- ]year|to date", re.I)
MOST_AMOUNTS = 8

Cited = Sequence[tuple[Statement, Token]]
"""Each amount of the claim that the evidence has, with its source."""


def own_results(claimed: Sequence[Token], sources: Sequence[Token]) -> list[Token]:
    """Returns the claim's uncited amounts that follow from its cited ones, as sources for the check."""
    amounts = [figure for figure in claimed if is_quantity(figure)]
    if len(amounts) > MOST_AMOUNTS:
        return []
    found = {figure: next((each for each in sources if matches(figure, each)), None) for figure in amounts}
    cited = [(statement_of(figure), source) for figure, source in found.items() if source]
    uncited = [statement_of(figure) for figure, source in found.items() if not source]
    results = [(each, _result(each, value)) for each in uncited for value in _values(each, cited, sources)]
    return [result for wanted, result in results if matches(wanted.figure, result)]


def _values(wanted: Statement, cited: Cited, sources: Sequence[Token]) -> list[Decimal]:
    """Returns what the figure would be, by the one operation that its wording names."""
    kind = wanted.figure.kind
    money = sorted(_exact(mine.figure, source) for mine, source in cited if mine.figure.kind is Kind.MONEY)
    if kind is Kind.MONEY and (YEARLY_AFTER.match(wanted.tail) or YEARLY_BEFORE.search(wanted.lead)):
        return [_exact(mine.figure, source) * 4 for mine, source in cited if _is_quarterly(mine, source)]
    if len(money) == 2 and all(money) and (compared := _compared(wanted, *money)):
        return compared
    # "Raised $30 million" reads as a change, and may be a sum.
    if wanted.is_change and (changes := list(_changes(wanted, cited, sources))):
        return changes
    if kind is Kind.MONEY and len(money) > 1 and not any(mine.is_earlier for mine, _ in cited):
        return [sum(money, Decimal(0))]
    return []


def _compared(wanted: Statement, smaller: Decimal, larger: Decimal) -> list[Decimal]:
    """Returns the multiple, the gap or the share between two sums, if the wording names one."""
    kind = wanted.figure.kind
    if kind is Kind.PLAIN and TIMES.match(wanted.tail):
        return [larger / smaller]
    if kind is Kind.MONEY and GAP.search(wanted.lead):
        return [larger - smaller]
    if kind is Kind.PERCENT and not wanted.is_change and SHARE_AFTER.match(wanted.tail):
        return [smaller / larger]
    return []


def _is_quarterly(claimed: Statement, source: Token) -> bool:
    theirs = statement_of(source).sentence
    named = QUARTER.search(claimed.sentence) or QUARTER.search(theirs)
    return claimed.figure.kind is Kind.MONEY and bool(named) and not LONGER.search(theirs)


def _changes(wanted: Statement, cited: Cited, sources: Sequence[Token]) -> Iterator[Decimal]:
    is_percent = wanted.figure.kind is Kind.PERCENT
    for new, old, kind in _comparisons(cited, sources):
        if movement(wanted.figure) * (new - old) < 0:
            continue
        if (kind is Kind.PERCENT) == is_percent:
            yield abs(new - old)
        elif is_percent and old:
            yield abs(new / old - 1)


def _comparisons(cited: Cited, sources: Sequence[Token]) -> Iterator[tuple[Decimal, Decimal, Kind]]:
    """Yields each level in the claim with what it is compared with, in the claim or else in its source."""
    for mine, source in cited:
        # A change across zero has no plain size.
        if mine.is_earlier or mine.is_change or is_loss(source):
            continue
        earlier = [
            _exact(other.figure, its)
            for other, its in cited
            if other.is_earlier and interchangeable(mine.figure, other.figure) and not is_loss(its)
        ]
        for old in earlier or _compared_in_evidence(source, sources):
            yield _exact(mine.figure, source), old, mine.figure.kind


def _compared_in_evidence(source: Token, sources: Sequence[Token]) -> list[Decimal]:
    spot = source.spot
    following = (
        other
        for other in sources
        if other.spot.source is spot.source and 0 < other.spot.start - spot.end < len(spot.after)
    )
    return [
        other.value
        for other in following
        if interchangeable(source, other) and statement_of(other).is_earlier and not is_loss(other)
    ][:1]


def _exact(claimed: Token, source: Token) -> Decimal:
    """Returns the evidence's digits, at the scale that the claim gave them."""
    return min(
        (source.number * scale for scale in (*source.scales, PERCENT)),
        key=lambda value: abs(value - claimed.value),
    )


def _result(wanted: Statement, value: Decimal) -> Token:
    scale = PERCENT if wanted.figure.kind is Kind.PERCENT else ONE
    return replace(wanted.figure, spot=Spot("", 0, 0), number=value / scale, scales=(scale,))

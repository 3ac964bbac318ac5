"""Redoes the simple arithmetic that a claim does in its own words, such as "up 25%, to $5 from $4".

The wording names the operation and the operands, so nothing is searched for: some arithmetic on a few cited
figures would reach a wrong number too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from debate.claim_check.direction import movement
from debate.claim_check.figures import ONE, PERCENT, Figure, Kind
from debate.claim_check.matching import interchangeable, matches
from debate.claim_check.statements import HEDGES, Statement, is_quantity, statement_of
from debate.claim_check.words import Spot

YEARLY_AFTER = re.compile(r" (?:an? |per |each )?(?:year|annual\w*|yearly|run[- ]rate)\b(?![- ](?:ago|earlier|over))", re.I)
YEARLY_BEFORE = re.compile(rf"\b(?:annuali[sz]\w+|run[- ]rate|(?:annual|yearly) (?:pace|rate))(?: to| of| at| is)? {HEDGES}$", re.I)
SHARE_AFTER = re.compile(r" (?:of|(?:\w+ )?margin)\b", re.I)
TIMES = re.compile(r"x\b| times\b|-?fold\b")
GAP = re.compile(rf"\b(?:beat|exceed|miss|top|trail)\w* .* by {HEDGES}$", re.I)
MOST_AMOUNTS = 8


def own_results(claimed: Sequence[Figure], sources: Sequence[Figure]) -> list[Figure]:
    """Returns the claim's uncited amounts that follow from its cited ones, as sources for the check."""
    amounts = [figure for figure in claimed if is_quantity(figure)]
    if len(amounts) > MOST_AMOUNTS:
        return []
    found = {figure: next((each for each in sources if matches(figure, each)), None) for figure in amounts}
    cited = [(statement_of(figure), source) for figure, source in found.items() if source]
    return [
        result
        for figure, source in found.items()
        if not source
        for result in _results(statement_of(figure), cited, sources)
        if matches(figure, result)
    ]


def _results(
    wanted: Statement, cited: Sequence[tuple[Statement, Figure]], sources: Sequence[Figure]
) -> Iterator[Figure]:
    money = [_exact(mine.figure, source) for mine, source in cited if mine.figure.kind is Kind.MONEY]
    if wanted.figure.kind is Kind.MONEY and (YEARLY_AFTER.match(wanted.tail) or YEARLY_BEFORE.search(wanted.lead)):
        quarterly = [source for mine, source in cited if re.search(r"(?i)quarter|Q[1-4]", mine.item + source.spot.source)]
        yield from (_result(wanted, value * 4) for value in money if quarterly)
    elif wanted.figure.kind is Kind.PLAIN and len(money) == 2 and all(money) and TIMES.match(wanted.tail):
        yield _result(wanted, max(money) / min(money))
    elif wanted.figure.kind is Kind.MONEY and len(money) == 2 and GAP.search(wanted.lead):
        yield _result(wanted, abs(money[0] - money[1]))
    elif wanted.is_change:
        for new, old, kind in _comparisons(cited, sources):
            if movement(wanted.figure) * (new - old) < 0:
                continue
            if (kind is Kind.PERCENT) == (wanted.figure.kind is Kind.PERCENT):
                yield _result(wanted, abs(new - old))
            elif wanted.figure.kind is Kind.PERCENT and old:
                yield _result(wanted, abs(new / old - 1))
    elif wanted.figure.kind is Kind.PERCENT and len(money) == 2 and SHARE_AFTER.match(wanted.tail) and all(money):
        yield _result(wanted, min(money) / max(money))
    elif wanted.figure.kind is Kind.MONEY and len(money) > 1 and not any(mine.is_earlier for mine, _ in cited):
        yield _result(wanted, sum(money, Decimal(0)))


def _comparisons(
    cited: Sequence[tuple[Statement, Figure]], sources: Sequence[Figure]
) -> Iterator[tuple[Decimal, Decimal, Kind]]:
    """Yields each level in the claim with what it is compared with, in the claim or else in its source."""
    for mine, source in cited:
        if mine.is_earlier or mine.is_change:
            continue
        earlier = [_exact(other.figure, its) for other, its in cited if other.is_earlier and interchangeable(mine.figure, other.figure)]
        for old in earlier or _compared_in_evidence(source, sources):
            yield _exact(mine.figure, source), old, mine.figure.kind


def _compared_in_evidence(source: Figure, sources: Sequence[Figure]) -> list[Decimal]:
    spot = source.spot
    following = (
        other
        for other in sources
        if other.spot.source is spot.source and 0 < other.spot.start - spot.end < len(spot.after)
    )
    return [other.value for other in following if interchangeable(source, other) and statement_of(other).is_earlier][:1]


def _exact(claimed: Figure, source: Figure) -> Decimal:
    """Returns the evidence's digits, at the scale that the claim gave them."""
    return min((source.number * scale for scale in (*source.scales, PERCENT)), key=lambda value: abs(value - claimed.value))


def _result(wanted: Statement, value: Decimal) -> Figure:
    scale = PERCENT if wanted.figure.kind is Kind.PERCENT else ONE
    return replace(wanted.figure, spot=Spot("", 0, 0), number=value / scale, scales=(scale,))

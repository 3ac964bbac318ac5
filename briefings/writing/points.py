"""Chooses the claims that a briefing shows: distinct points, the weightiest first."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from briefings.writing.composition import Line
from debate.decisions.evidence import Item
from debate.decisions.review import Claim, Review
from debate.decisions.rulebook import OPPOSITE, QUORUM
from research.documents.similarity import gist, repeats
from research.findings import Fact
from research.text.dates import day_words, with_plain_dates
from research.text.measures import mentions
from research.text.ranges import has_amount

MAX_POINTS = 3
NEUTRAL = "neutral"
DIRECTIONS = {"bullish": 1, "bearish": -1}
OLD = timedelta(days=14)
"""Evidence older than this is shown with its date."""

# A point's weight is its best evidence's materiality, times these.
NEW = 2.0
SECONDED = 1.25
"""For each other persona that makes the same point."""
LATER_CLAIM = 0.85
"""For each claim that its persona put before it."""
NO_FIGURE = 0.8
KNOWN_FACT = 0.5
"""The briefing has stated the fact, so only the opinion on it is new."""
SAME_MEASURE = 0.6
"""For each chosen point on the same measure."""

_STATISTICS = re.compile(r"standard deviation|\bsigmas?\b", re.I)
"""No holder talks so. Such a claim stays with its persona's opinion, a tap away."""


@dataclass(frozen=True)
class Point:
    line: Line
    side: str
    weight: float
    makers: int = 1
    """How many personas made it."""
    is_new: bool = False


def points_of(opinions: Mapping[str, Review], items: Mapping[str, Item], today: date) -> list[Point]:
    """Returns the claims that stand, weighed, in the order in which the personas made them."""
    made = [
        (place, _line(persona, claim, items, today), _side(claim, opinion))
        for persona, opinion in opinions.items()
        for place, claim in enumerate(claim for claim in opinion.claims if claim.stands)
    ]
    held = [(line, side) for _, line, side in made if opinions[line.persona].stance == side]
    points = []
    for place, line, side in made:
        cited = [items[item_id] for item_id in line.evidence]
        if (line, side) not in held and _is_for_the_other_side(line, side, cited, held):
            continue
        makers = {other.persona for _, other, leans in made if leans == side and same_point(line, other)}
        weight = max((item.fact.materiality * (NEW if item.new else 1) for item in cited), default=0)
        weight *= SECONDED ** (len(makers) - 1) * LATER_CLAIM**place
        weight *= 1 if gist(line.text).figures else NO_FIGURE
        points.append(Point(line, side, weight, len(makers), any(item.new for item in cited)))
    return points


def _is_for_the_other_side(
    line: Line, side: str, cited: Sequence[Item], held: Sequence[tuple[Line, str]]
) -> bool:
    """Whether its evidence, or a persona who votes that way, puts the same fact on the other side.

    A bull who votes bearish still looks for good in a dividend cut. That is no case for the stock.
    """
    if side not in OPPOSITE:
        return False
    other = OPPOSITE[side]
    directions = {item.fact.direction for item in cited} - {0}
    return directions == {DIRECTIONS[other]} or any(
        leans == other and same_point(line, theirs) for theirs, leans in held
    )


def agreed_fact(points: Sequence[Point], stated: Sequence[Line]) -> Line | None:
    """Returns new figures that most personas gave as plain fact, and that no line in `stated` holds."""
    known = {figure for line in stated for figure in gist(line.text).figures}
    agreed = [
        point
        for point in points
        if point.side == NEUTRAL and point.is_new and point.makers >= QUORUM
        if has_amount(point.line.text) and not gist(point.line.text).figures <= known
    ]
    return replace(max(agreed, key=lambda point: point.weight).line, why="") if agreed else None


def best_points(
    points: Iterable[Point], *, facts: Sequence[Line], argued: Sequence[Line], most: int = MAX_POINTS
) -> list[Line]:
    """Picks distinct points by weight.

    A point that repeats one of the `argued` lines is dropped. One that repeats the briefing's `facts` is
    kept only for its opinion.
    """
    weights = {}
    for point in points:
        known = any(_restates(point.line, fact) for fact in facts)
        if (point.line.why or not known) and not _STATISTICS.search(point.line.text):
            weights[point.line] = point.weight * (KNOWN_FACT if known else 1)
    chosen: list[Line] = []
    while len(chosen) < most:
        left = [line for line in weights if not any(same_point(line, other) for other in (*argued, *chosen))]
        if not left:
            break
        taken = [measure_in(line.text) for line in chosen if measure_in(line.text)]
        chosen.append(
            max(left, key=lambda line: weights[line] * SAME_MEASURE ** taken.count(measure_in(line.text)))
        )
    return chosen


def with_their_sources(facts: Sequence[Line], items: Mapping[str, Item]) -> list[Line]:
    """Adds to each line of fact the quotes of the passage that it was read from, which say the same."""

    def overlaps(one: Fact, other: Fact) -> bool:
        if not (one.span and other.span) or one.document_id != other.document_id:
            return False
        return one.span[0] < other.span[1] and other.span[0] < one.span[1]

    def sources(line: Line) -> Iterator[str]:
        cited = [items[item_id].fact for item_id in line.evidence]
        return (item.id for item in items.values() if any(overlaps(item.fact, fact) for fact in cited))

    return [replace(line, evidence=(*line.evidence, *sources(line))) for line in facts]


def same_point(one: Line, other: Line) -> bool:
    """Whether two lines state one fact, even in other words and from another document."""
    first, second = gist(one.text).figures, gist(other.text).figures
    shares_evidence = bool(set(one.evidence) & set(other.evidence))
    if not (first and second):
        covered = set(one.evidence) <= set(other.evidence) or set(other.evidence) <= set(one.evidence)
        return (shares_evidence and covered) or repeats(one.text, other.text) or repeats(other.text, one.text)
    if len(first & second) * 2 < min(len(first), len(second)):
        return False
    same_measure = measure_in(one.text) == measure_in(other.text) != ""
    return shares_evidence or same_measure or repeats(one.text, other.text) or repeats(other.text, one.text)


def _restates(claim: Line, fact: Line) -> bool:
    """Whether a claim adds nothing to a line of fact, which may hold several figures."""
    figures = gist(claim.text).figures
    return set(claim.evidence) <= set(fact.evidence) or (
        bool(figures) and figures <= gist(fact.text).figures and repeats(claim.text, fact.text)
    )


def measure_in(text: str) -> str:
    """Returns the key of the first measure that the text names, or ""."""
    return next((found.measure.growth_of or found.measure.key for found in mentions(text)), "")


def _side(claim: Claim, opinion: Review) -> str:
    """If a persona marks all its claims neutral, they count for its stance."""
    return opinion.stance if all(each.leans == "neutral" for each in opinion.claims) else claim.leans


def _line(persona: str, claim: Claim, items: Mapping[str, Item], today: date) -> Line:
    cited = [items[item_id] for item_id in claim.evidence]
    days = [item.fact.date for item in cited if item.fact.date]
    notes = []
    segments = {item.fact.segment for item in cited}
    if len(segments) == 1 and (segment := segments.pop()) and segment.lower() not in claim.text.lower():
        notes.append(f"{segment} only")
    if days and today - max(days) > OLD and not any(item.new for item in cited):
        notes.append(f"known since {day_words(max(days), today)}")
    return Line(
        with_plain_dates(claim.text, today),
        claim.evidence,
        persona,
        claim.why,
        "; ".join(notes),
        claim.thesis,
        claim.doubt,
    )

"""Extracts the measures and amounts in one sentence.

It takes a figure only when it knows every word between the measure and its amount, and when nothing narrows
the measure to a product or a segment. Missing a figure is better than misreading one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from research.comparisons.guidance.measures import (
    ADJUSTED,
    AMOUNT,
    MEASURES,
    PERCENT,
    UNCLEAR,
    Range,
    range_of,
    widened,
)

WHOLE, PART = "whole", "part"
GAAP = "gaap"

_MEASURE = re.compile(
    r"\b(?:(?P<revenue>revenues?|net sales|(?<=total )sales)|"
    r"(?P<gross_margin>gross margins?(?: percentage)?)|"
    r"(?P<operating_margin>operating margins?)|(?P<operating_expenses>operating expenses?|opex)|"
    r"(?P<eps>(?:earnings|net income) per (?:diluted )?share|EPS)|(?P<tax_rate>tax rates?))\b",
    re.I,
)
_PERIOD_WORDS = (
    r"(?:first|second|third|fourth|next|current|this|full|fiscal|year|quarter|quarterly|annual|"
    r"Q[1-4]|FY ?'?\d*|20\d\d|['’]\d\d|"
    r"January|February|March|April|May|June|July|August|September|October|November|December)(?:['’]s)?"
)
_QUALIFIERS = re.compile(
    rf"(?:\b(?:{_PERIOD_WORDS}|total|company|consolidated|overall|net|diluted|effective|record|"
    r"(?:GAAP and )?(?:non-)?GAAP|adjusted|organic)[- ]+)*$",
    re.I,
)
_OPENS_A_SUBJECT = re.compile(
    r"(?:^|[,:;]|\b(?:our|its|the|an?|and|with|that|for|expects?|"
    r"expecting|anticipates?|forecasts?|projects?|"
    r"guiding|forecasting|reported|reporting|posted|achieved|delivered|generated|lowers|raises|reaffirms))\W*$",
    re.I,
)
_IS_THE_COMPANY = re.compile(rf"(?:^our|^this quarter,?) (?:{_PERIOD_WORDS} )*$", re.I)
_SPEAKS_FOR_IT = re.compile(r"\W*(?:we|today|the company|for|in|this quarter|overall|looking)\b", re.I)
_LINK = re.compile(
    rf"(?:[\s,:|~]+|-(?=[a-z])|(?:{_PERIOD_WORDS}|is|are|was|were|will|should|now|still|also|"
    r"expected|projected|to|be|of|at|in|"
    r"for|the|an?|came|come|landed|totaled|reached|record|range|from|by|about|around|approximately|roughly|"
    r"guidance|outlook|target|growth|grow|grew|increased?|rose|improved?|up|declined?|decreased?|fell|down|"
    r"further|(?:non-)?GAAP)\b)*",
    re.I,
)
_PAST = re.compile(r"\b(?:was|were|came|landed|totaled|reached|grew|rose|fell|\w+(?:creased|clined))\b")
_FUTURE = re.compile(r"\b(?:be|will|grow|guidance|outlook|target)\b")
_MOVES = re.compile(
    r"\b(?:growth|grow|grew|increased?|rose|improved?|up|(declined?|decreased?|fell|down))\b", re.I
)
_THEN_TO = re.compile(
    r"(?: year[- ]+(?:over|on)[- ]+year| in constant currency)?,? (?:or )?to (?:be )?(?:a record )?", re.I
)
_REVISED_TO = re.compile(r",? to (?:a (?:new )?range of )?", re.I)
_YEARLY_CHANGE = re.compile(
    r"[^.$%]{0,45}?\b(up|down) (\d+(?:\.\d)?) ?(?:%|percent) "
    r"(?:year[- ]+(?:over|on)[- ]+year|from a year ago)",
    re.I,
)
_NARROWED_AFTER = re.compile(
    rf" (?:from|in|for) (?!(?:the |its |our )?(?:{_PERIOD_WORDS}|constant|a year|\$|\d|between))|"
    r" (?:(?:in|for) the )?(?:a year (?:ago|earlier)|year[- ]ago|last (?:year|quarter))|"
    r" \| (?!non-GAAP)",  # Another column, whose heading we do not read.
    re.I,
)
_NARROWED_BEFORE = re.compile(
    rf"\W*(?:(?:And|So|Now|Lastly|Finally),? )?(?:in|for|within|across|at|on|with|turning to) "
    rf"(?!(?:the |our |its )?(?:{_PERIOD_WORDS}|total|company|"
    r"summary|addition|closing|that|an? (?:non-)?GAAP)\b)",
    re.I,
)
_NOT_GAAP = re.compile(r"non-GAAP|adjusted|organic|constant[- ]currency", re.I)
_TARIFF_COSTS = re.compile(
    r"(\$[\d.]+ [mb]illion) (?:of |in )?tariff(?:-related)? costs|"
    r"\btariff.*\badd (?:about )?(\$[\d.]+ [mb]illion) to our costs"
)


@dataclass(frozen=True)
class Mention:
    measure: str
    basis: str
    """`gaap`, `adjusted`, `unclear`, or empty if it does not say."""
    amount: Range
    scope: str
    """`WHOLE` if it says so, `PART` for a product or segment, else empty."""


def mentions_in(sentence: str, is_guidance: bool) -> Iterator[Mention]:
    for subject in _MEASURE.finditer(sentence):
        qualifiers = _QUALIFIERS.search(sentence[: subject.start()])
        assert qualifiers and subject.lastgroup
        if (_PAST if is_guidance else _FUTURE).search(_linked(sentence, subject.end())[0]):
            continue
        scope = _scope(sentence[: qualifiers.start()], qualifiers[0], subject.lastgroup)
        amounts = _amounts(subject.lastgroup, qualifiers[0], sentence, subject.end())
        for measure, basis, amount, stop in amounts:
            if amount.unit == MEASURES[measure].unit:
                narrowed = _NARROWED_AFTER.match(sentence, stop)
                yield Mention(measure, basis, amount, PART if narrowed else scope)
    if costs := _TARIFF_COSTS.search(sentence):
        match = AMOUNT.match(costs[1] or costs[2])
        if match and (cost := range_of(match)):
            yield Mention("tariff_costs", "", cost, WHOLE)


def _scope(before: str, qualifiers: str, measure: str) -> str:
    is_an_object = re.search(r"\b(?:on|to|of) (?:our|its|the) $", before)  # "An impact on our revenue of..."
    if is_an_object or _NARROWED_BEFORE.match(before + qualifiers) or not _OPENS_A_SUBJECT.search(before):
        return PART
    if re.search(r"(?i)total|company|consolidated", qualifiers) or _IS_THE_COMPANY.match(before + qualifiers):
        return WHOLE
    # "Cloud had a good quarter, with revenue of..."
    follows_a_clause = re.search(r"(?:[,;]|\b(?:with|and|its))\W*$", before)
    return PART if measure == "revenue" and follows_a_clause and not _SPEAKS_FOR_IT.match(before) else ""


def _amounts(measure: str, qualifiers: str, sentence: str, at: int) -> Iterator[tuple[str, str, Range, int]]:
    """The amounts that follow a measure: each one's measure and basis, and where it ends."""
    link, match = _linked(sentence, at)
    if not match or not (amount := range_of(match)):
        return
    if re.search(r"GAAP (?:[a-z]+ ){0,3}and non-GAAP (?:\w+ ?){1,4}$", sentence[:at], re.I):
        second = AMOUNT.match(sentence, match.end() + len(" and ")) if "respectively" in sentence else match
        if second and (other := range_of(second)):
            yield measure, GAAP, widened(amount, sentence, second.end()), second.end()
            yield measure, ADJUSTED, widened(other, sentence, second.end()), second.end()
        return
    after = sentence[match.end() :]
    moves = _MOVES.search(link)
    if "respectively" in after or link.endswith("up to ") or ("by " in link and not moves):
        return
    around = [*re.findall(r"^On an? [\w-]+ basis", sentence), *re.findall(r"^ (?:on|in) [\w -]{4,20}", after)]
    basis = _basis_in(qualifiers + link) or _basis_in("".join(around))
    if not basis and re.match(r",? (?:excluding|before|ex-)", after):
        basis = UNCLEAR
    # "Grew 5%" is a change, and "improved to 45%" a level.
    if moves and not re.search(r"\bto\W*(?:be |about |approximately |a record )*$", link[moves.end() :]):
        if measure == "revenue" and not re.match(r"[^,]*(?:sequential|quarter[- ]o)", after):
            growth = amount.negated() if moves[1] else amount
            yield "revenue_growth", basis, growth, match.end()
        then = _THEN_TO.match(sentence, match.end())
        if then and (level := AMOUNT.match(sentence, then.end())) and (reached := range_of(level)):
            yield measure, _basis_in(qualifiers), reached, level.end()
        return
    yield measure, basis, widened(amount, sentence, match.end()), match.end()
    if measure == "revenue" and amount.low == amount.high and (change := _YEARLY_CHANGE.match(after)):
        size = Decimal(change[2]) * (1 if change[1] == "up" else -1)
        yield "revenue_growth", basis, Range(size, size, PERCENT), match.end()
    twin = re.match(r" \| non-GAAP:? ~?| on a GAAP basis,? and ", after, re.I)
    if twin and (second := AMOUNT.match(after, twin.end())) and (other := range_of(second)):
        yield measure, ADJUSTED, other, match.end()


def _linked(sentence: str, at: int) -> tuple[str, re.Match[str] | None]:
    """Returns the linking words and the amount after them. For "raised from X to Y", the amount is Y."""
    link = _LINK.match(sentence, at)
    assert link
    match = AMOUNT.match(sentence, link.end())
    if match and re.search(r"(?:%|percent) to \$", match[0]):  # "Fell 4% to $380 million" is no range.
        match = AMOUNT.match(sentence, match.start(), match.end("one"))
    if match and re.search(r"(?<!range )from (?:a range of )?$", link[0]):
        if to := _REVISED_TO.match(sentence, match.end()):
            return " to ", AMOUNT.match(sentence, to.end())
        return " to ", AMOUNT.match(sentence, match.start("other")) if match["other"] else None
    return link[0], match


def _basis_in(words: str) -> str:
    return ADJUSTED if _NOT_GAAP.search(words) else GAAP if "GAAP" in words else ""

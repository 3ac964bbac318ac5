"""Sets the readings of one period's results against each other: table, prose, a model's rows and XBRL.

A figure is stated when two readings agree, or when one can stand alone and none disagrees. On a conflict it
is withheld.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from research.financials.figure import MARGINS, Basis, Derived, Figure, Key, WitnessKind
from research.financials.results import HEADLINE_MEASURES, Results
from research.text.measures import COMMON
from research.text.periods import Period

OTHER_DEFINITION = Decimal("0.05")
"""Filed revenue may differ from a release's by this share, as over excise tax, with neither of them wrong."""
_RANKS = (WitnessKind.TABLE, WitnessKind.XBRL, WitnessKind.READER, WitnessKind.PROSE)
_OF_A_TABLE = {WitnessKind.TABLE, WitnessKind.ARITHMETIC}
_GIVES = {WitnessKind.TABLE: "its table", WitnessKind.PROSE: "its text", WitnessKind.READER: "its text"}
_OF_A_PART = re.compile(r"\b(?:basic|continuing|before dilution)\b", re.I)


def corroborated(period: Period, readings: Sequence[Figure], withheld: Sequence[str] = ()) -> Results:
    """Each reading's first witness is its own source."""
    by_key: dict[Key, list[Figure]] = defaultdict(list)
    for reading in sorted(readings, key=lambda each: _RANKS.index(_kind(each))):
        by_key[reading.key].append(reading)
    has_tables = any(_kind(each) == WitnessKind.TABLE for each in readings)
    figures, unsettled, reasons = [], [], list(withheld)
    for alike in by_key.values():
        figure, reason = _settled(alike, has_tables)
        if figure:
            figures.append(figure)
        else:
            unsettled += alike
            reasons += filter(None, [reason])
    if any(_is_the_tables_revenue(each) for each in unsettled):
        # Its table may be a segment's, or its column another period's.
        unsettled += [each for each in figures if _kinds(each) <= _OF_A_TABLE]
        figures = [each for each in figures if _kinds(each) - _OF_A_TABLE]
    doubted = {each.key for each in unsettled if _kind(each) == WitnessKind.TABLE}
    figures = [each for each in figures if not doubted & _worked_out_from(each)]
    return Results(period, tuple(figures), tuple(reasons), tuple(unsettled)).completed()


def _settled(readings: Sequence[Figure], has_tables: bool) -> tuple[Figure | None, str]:
    """Returns the figure that one measure's readings establish, or else why they do not."""
    joined = [_with_its_witnesses(each, readings) for each in readings]
    standing = [each for each in joined if _stands(each, has_tables)]
    first = readings[0]
    if first.segment or not (standing or _is_headline(first)):
        return next(iter(standing), None), ""
    if not standing:
        if len({each.value for each in readings}) > 1:
            return None, f"{first.label}, which it gives in more than one way"
        return None, f"{first.label}: {_gives(first)} gives {first}, and nothing else bears that out"
    best = max(standing, key=lambda each: len(_kinds(each) - {WitnessKind.ARITHMETIC}) > 1)
    rival = next((each for each in joined if _contradicts(each, best, has_tables)), None)
    if not rival:
        return best, ""
    if _kind(best) != WitnessKind.TABLE and not _is_headline(best):
        return None, ""
    one, other = sorted((best, rival), key=lambda each: _kind(each) == WitnessKind.XBRL)
    giver = "the release" if _kind(other) == WitnessKind.XBRL else _gives(one)
    return None, f"{best.label}: {giver} gives {one}, and {_gives(other)} {other}"


def _with_its_witnesses(figure: Figure, readings: Sequence[Figure]) -> Figure:
    """Adds the witnesses of the readings that agree, and the year before if only they have it."""
    for other in readings:
        if figure.agrees_with(other.amount):
            figure = figure.witnessed_by(
                *(each for each in other.witnesses if each.kind not in _kinds(figure))
            )
            if figure.change is None and figure.year_ago is None:
                # A rounded sum for the year before would give a false rate beside an exact one.
                year_ago = other.year_ago if other.amount.step <= figure.amount.step else None
                figure = replace(figure, year_ago=year_ago, stated_growth=other.stated_growth)
    return figure


def _stands(figure: Figure, has_tables: bool) -> bool:
    """Whether it would be stated if no reading disagreed."""
    kinds = _kinds(figure)
    if kinds == {WitnessKind.READER}:
        return figure.source.is_plain
    if len(kinds) > 1 or WitnessKind.XBRL in kinds:
        return figure.source.is_plain or kinds != _OF_A_TABLE
    if WitnessKind.TABLE in kinds:
        return figure.source.is_plain
    # What a release's tables lack, a lone sentence most likely gives for a part or on another basis.
    is_a_sectors = figure.definition.group != COMMON and not figure.definition.growth_of
    return not has_tables or is_a_sectors


def _contradicts(other: Figure, best: Figure, has_tables: bool) -> bool:
    """Whether the other reading is of the same thing, differs, and is not outweighed."""
    if best.agrees_with(other.amount) or other.currency not in ("", best.currency or other.currency):
        return False
    if best.derived or other.derived:
        return False  # A company may count a bank's revenue in its own way.
    if WitnessKind.XBRL in (_kind(other), _kind(best)):
        if WitnessKind.XBRL in _kinds(best) and len(_kinds(best)) > 1:
            return False
        is_near = abs(best.value - other.value) <= OTHER_DEFINITION * abs(other.value)
        return not (best.measure == "revenue" and is_near)
    is_smaller = best.measure == "revenue" and other.value < best.value
    if _kind(other) == WitnessKind.TABLE:
        # A table that cannot stand alone still casts doubt on a reading that nothing seconds.
        is_weighty = _stands(other, has_tables) or len(_kinds(best)) == 1
        return is_weighty and WitnessKind.XBRL not in _kinds(best)
    if WitnessKind.TABLE not in _kinds(best):
        # A release gives its total first, and then its segments in the same words.
        is_later = (other.source.span or ()) > (best.source.span or ())
        is_a_segments = is_later and (is_smaller or not _is_headline(best))
        return not (is_a_segments or _may_be_a_part(other, best))
    if _kinds(best) - _OF_A_TABLE:
        return best.measure == "revenue" and not is_smaller and _kind(other) == WitnessKind.PROSE
    return not _may_be_a_part(other, best)


def _may_be_a_part(other: Figure, best: Figure) -> bool:
    """Whether the reading's own words make it something less: sales without fees, or a basic EPS."""
    if best.measure != "revenue":
        return bool(_OF_A_PART.search(other.source.quote))
    is_sales = "revenue" not in other.source.quote.lower() and "revenue" in best.source.quote.lower()
    return is_sales and other.value < best.value < 2 * other.value


def _worked_out_from(figure: Figure) -> set[Key]:
    if figure.derived != Derived.MARGIN:
        return set()
    return {("revenue", Basis.GAAP, ""), (MARGINS[figure.measure], figure.basis, "")}


def _is_headline(figure: Figure) -> bool:
    return figure.measure in HEADLINE_MEASURES and figure.basis == Basis.GAAP


def _is_the_tables_revenue(figure: Figure) -> bool:
    return figure.key == ("revenue", Basis.GAAP, "") and _kind(figure) == WitnessKind.TABLE


def _kind(figure: Figure) -> WitnessKind:
    return figure.witnesses[0].kind


def _kinds(figure: Figure) -> set[WitnessKind]:
    return {each.kind for each in figure.witnesses}


def _gives(figure: Figure) -> str:
    return _GIVES.get(_kind(figure), f"the {figure.source.form}")

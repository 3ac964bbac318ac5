"""Decides which of a release's sentences are witnesses to its results, and for which period."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from research.financials.figure import Basis, Figure, Witness, WitnessKind
from research.financials.readers.echoes import lengths_at
from research.financials.readers.prose import scope
from research.financials.readers.tables.cells import number_in, split_row
from research.financials.readers.tables.choice import SCALES
from research.financials.readers.tables.labels import meaning_of, plain
from research.financials.readers.tables.layout import Row, blocks_in
from research.parsed import CELL
from research.text.amounts import Amount, Unit
from research.text.measures import REPORTED, mentions
from research.text.periods import THIS_QUARTER, Period, lengths_in
from research.text.ranges import amounts_in

_REPORTS = re.compile(
    r"\b(?:was|were|totall?ed|reached|reported|rose|fell|grew|(?:in|de)creased?|declined|up|down|compared|"
    r"amounted|stood|came)\b"
)
_IN_DOUBT = re.compile(
    r"[“”]|\b(?:basic(?! and diluted)|before|pre-?tax|continuing|exclud\w+|pro forma|preferred|"
    r"constant currenc\w+)\b",
    re.I,
)
_DEFINED_TERM = re.compile(r" ?\([^()]*[“\"][^()]*\)")
_PER_ADS = re.compile(r"\bAD[SR]s?\b|(?i:deposit[ao]ry share)")
_UP_TO_THE_VERB = re.compile(r"^.*\b(?:announce[sd]|report(?:s|ed))\b(?: today)?")
_BEFORE_A_MEASURE = re.compile(
    r"a|the|our|its|we|in|for|of|during|had|(?:generat|post|deliver|achiev|record)ed"
)
_ANOTHER_EPS = re.compile(r"adjusted|non (?:gaap|ifrs)|core|continuing|excluding|ffo|funds from")


def marked_if_plain(figures: Sequence[Figure], text: str, announced: set[int]) -> list[Figure]:
    """Gives each result its period's length, and marks it if its sentence plainly reports it.

    `announced` has the lengths of the periods that the headline names.
    """
    has_total, marked = "total revenue" in text.lower(), []
    for figure in figures:
        if figure.is_guidance or not figure.source.span:
            marked.append(figure)
            continue
        quote, lengths = figure.source.quote, lengths_at(text, figure.source.span) or announced
        if figure.period == THIS_QUARTER and len(lengths) == 1:
            figure = replace(figure, period=Period(min(lengths)))
        has_its_period = lengths <= {figure.period.months} or figure.period.months in lengths_in(quote)
        # A heading that numbers the quarter settles what the headline leaves open.
        has_its_period |= figure.period != THIS_QUARTER and figure.period.months in lengths
        # Sales may be only a part of the revenue.
        may_be_a_part = figure.measure.startswith("revenue") and has_total and "revenue" not in quote.lower()
        if has_its_period and _is_a_plain_result(figure) and not may_be_a_part:
            figure = figure.witnessed_by(figure.as_witness(WitnessKind.PROSE))
            figure = replace(figure, source=replace(figure.source, is_plain=True))
        marked.append(figure)
    return marked


def beside_the_tables(figures: Sequence[Figure], tabled: Sequence[Figure], text: str) -> Iterator[Figure]:
    """Looks a sentence's amount up in the tables' rows, where it is not the figure that was read from them.

    A row of that measure is a second witness. Another row shows that the sentence is about something else.
    """
    all_rows = [row for _, rows in blocks_in(text) for row in rows]
    for figure in figures:
        shown = next((each for each in tabled if each.key == figure.key), None)
        if not figure.source.is_plain or figure.segment or (shown and shown.agrees_with(figure.amount)):
            yield figure
            continue
        rows = [row for row in all_rows if _holds(row, figure)]
        if shown and _is_about_something_else(figure, shown, rows, all_rows):
            yield replace(figure, source=replace(figure.source, is_plain=False), witnesses=())
        elif not shown and (span := next((row.span for row in rows if _is_its_row(row, figure)), None)):
            yield figure.witnessed_by(Witness(WitnessKind.TABLE, text[slice(*span)], span))
        else:
            yield figure


def may_be_per_ads(figure: Figure) -> bool:
    """Whether an EPS was read in words that speak of depositary shares, each of which may be many shares."""
    return figure.measure == "eps" and bool(_PER_ADS.search(figure.source.quote))


def is_from_a_row(proposed: Figure) -> bool:
    """Whether a model took a result from a table's row, whose quote does not show the column."""
    quote = proposed.source.quote
    return not proposed.is_guidance and (CELL in quote or any(map(split_row, quote.splitlines())))


def _is_a_plain_result(figure: Figure) -> bool:
    quote = _DEFINED_TERM.sub("", figure.source.quote)
    if figure.measure not in REPORTED or figure.basis == Basis.UNCLEAR or figure.amount.worded:
        return False
    if may_be_per_ads(figure):
        return False
    has_its_subject = figure.segment or figure.amount.unit == Unit.PER_SHARE or _is_about_the_company(quote)
    # A bullet has no verb, and under a heading that numbers the quarter it needs none.
    is_reported = _REPORTS.search(quote) or figure.period.quarter
    return bool(has_its_subject and is_reported) and not _IN_DOUBT.search(
        _up_to_the_next_amount(figure, quote)
    )


def _up_to_the_next_amount(figure: Figure, quote: str) -> str:
    """What follows, such as "up 13% in constant currency", describes another amount than the figure's."""
    phrases = amounts_in(quote, ranges=False)
    is_its_own = (abs(each.amount.middle) == abs(figure.value) for each in phrases)
    end = next((later.start for found, later in zip(is_its_own, phrases[1:], strict=False) if found), None)
    return quote[:end]


def _is_about_the_company(sentence: str) -> bool:
    """Whether its subject is a measure or the company, and not "this activity" or "loans held for sale"."""
    opening = sentence[: next((each.start for each in mentions(sentence)), 0)]
    words = scope.words_of(_UP_TO_THE_VERB.sub("", opening))
    return all(
        word[0].isupper() or _BEFORE_A_MEASURE.fullmatch(word) or scope.is_neutral(word) for word in words
    )


def _holds(row: Row, figure: Figure) -> bool:
    unit = figure.amount.unit
    numbers = [
        each
        for each in map(number_in, row.cells)
        if each
        and (each.is_percent == (unit == Unit.PERCENT))
        and (unit != Unit.PER_SHARE or each.places > 1)
    ]
    return any(
        figure.agrees_with(Amount.of(each.value * scale, unit, step=each.step * scale))
        for each in numbers
        for scale in (SCALES if unit == Unit.MONEY else (1,))
        if unit != Unit.MONEY or abs(each.value) >= 10 * each.step  # One digit is near too many sums.
    )


def _is_its_row(row: Row, figure: Figure) -> bool:
    if meaning := meaning_of(row):
        return (meaning.measure, meaning.basis) == (figure.measure, figure.basis)
    words = plain(f"{row.section} {row.label}")
    is_diluted = figure.key == ("eps", Basis.GAAP, "") and "diluted" in words
    return is_diluted and not _ANOTHER_EPS.search(words)


def _is_about_something_else(said: Figure, shown: Figure, holding: list[Row], rows: list[Row]) -> bool:
    """Whether the tables hold the sentence's amount as a part, on another basis or for another period."""
    if any(row.span == shown.source.span for row in holding):
        return any(each.kind == WitnessKind.PROSE for each in shown.witnesses)
    if said.measure == "revenue" and said.value > shown.value:
        return False
    own = {plain(f"{row.section} {row.label}") for row in rows if row.span == shown.source.span}
    return any(plain(f"{row.section} {row.label}") not in own for row in holding)

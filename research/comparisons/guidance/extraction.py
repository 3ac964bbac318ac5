"""Finds guidance and results in what a company says in a release or on a call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from research.comparisons.guidance import outlook_tables
from research.comparisons.guidance.measures import Stated
from research.documents.sentences import Span, lines, sentences
from research.figures.figure import ADJUSTED, GAAP, UNCLEAR
from research.figures.measures import REPORTED
from research.figures.prose.amounts import as_rounded
from research.figures.prose.links import forward_cue
from research.figures.prose.periods import NEXT_QUARTER, OTHER, THIS_QUARTER, is_a_quarter, period_in
from research.figures.prose.revisions import revisions_in
from research.figures.prose.scope import segment_before
from research.figures.prose.statements import WHOLE, Mention, has_figures, per_share_measure, statements_in
from research.parsed import CELL, Part

LONGEST = 1000
"""A longer sentence is speech that nobody punctuated."""
CARRIES = 5000
"""For how many characters "our outlook for the second quarter" dates the guidance that follows it."""
SEGMENT_CARRIES = 400
"""For how many characters after a segment is named a bare "revenue" may be that segment's, or the next's."""

_ALL_ADJUSTED = re.compile(
    r"(?:unless otherwise|all (?:\w+ ){1,3}(?:are|will be))[^.]{0,150}(?:non-GAAP|adjusted)", re.I
)
_OUTLOOK = re.compile(r"\b(?:outlook|guidance|targets)\b", re.I)
_LEADS_WITH_A_PERIOD = re.compile(r"(?:And |So |Now )*,? ?(?:for|in|looking|turning|moving|as we)\b", re.I)
_BULLETS = "•●▪◦·■-\uf0b7"
_HAS_BASES = ("eps", "net_income", "gross", "operating_m", "operating_i", "operating_e", "tax_rate")


@dataclass(frozen=True)
class Announced:
    """A sentence that says that guidance is raised, cut, narrowed, kept or withdrawn."""

    action: str
    measure: str
    """Empty for the guidance as a whole."""
    period: str
    start: int
    end: int


def figures_in(text: str, parts: list[Part], end: int) -> list[Stated]:
    """Returns the whole company's figures among `all_figures_in`."""
    return [figure for figure in all_figures_in(text, parts, end) if not figure.segment]


def all_figures_in(text: str, parts: list[Part], end: int) -> list[Stated]:
    """Returns the first statement of each figure in the company's own words. Results stop at `end`."""
    found: dict[tuple[object, ...], Stated] = {}
    for figure in _Reader(text, parts).figures():
        if figure.is_guidance or figure.start < end:
            same = (*figure.key, figure.amount if figure.period == OTHER else None)
            first = found.setdefault(same, figure)
            if figure.action and not first.action and figure.amount == first.amount:
                found[same] = figure
    figures = list(found.values())
    all_adjusted = bool(_ALL_ADJUSTED.search(text))
    settled = [replace(figure, basis=_basis(figure, figures, all_adjusted)) for figure in figures]
    return [figure for at, figure in enumerate(settled) if not _is_repeated(figure, settled, at)]


def announcements_in(text: str, parts: list[Part]) -> list[Announced]:
    """Returns the first announcement of each revision in the company's own words."""
    found: dict[tuple[str, str], Announced] = {}
    for line in _own_lines(text, parts):
        for start, end in sentences(text, *line) if line and _OUTLOOK_OR_FORECAST.search(text, *line) else ():
            sentence = text[start:end] if end - start <= LONGEST else ""
            for revision in revisions_in(sentence):
                words = sentence[revision.start : revision.end]
                period = period_in(words) or period_in(sentence[revision.start :]) or period_in(sentence)
                for measure in (revision.measures or ("",)) if _OUTLOOK_OR_FORECAST.search(words) else ():
                    announced = Announced(revision.action, measure, period, start, end)
                    found.setdefault((revision.action, measure), announced)
    return list(found.values())


_OUTLOOK_OR_FORECAST = re.compile(r"guid|outlook|forecast|target|expectation|projection", re.I)


def _is_repeated(figure: Stated, figures: list[Stated], at: int) -> bool:
    """Whether another figure says the same and is earlier, or has the period that this one lacks."""
    return any(
        (other.is_guidance, other.measure, other.amount) == (figure.is_guidance, figure.measure, figure.amount)
        and ((other.key == figure.key and index < at) or (figure.period == OTHER != other.period))
        for index, other in enumerate(figures)
    )


def _basis(figure: Stated, figures: list[Stated], all_adjusted: bool) -> str:
    """Returns the figure's accounting basis. A company that reports non-GAAP often omits the label."""
    if figure.basis or not figure.measure.startswith(_HAS_BASES):
        return figure.basis.replace(GAAP, "")
    adjusted = [other for other in figures if other.measure == figure.measure and other.basis == ADJUSTED]
    if any((other.is_guidance, other.period) == (figure.is_guidance, figure.period) for other in adjusted):
        return ""
    return UNCLEAR if all_adjusted or (adjusted and figure.is_guidance) else ""


def _own_lines(text: str, parts: list[Part]) -> Iterator[Span | None]:
    """Yields each line of the company's own, and None for each of an analyst's or the operator's."""
    others = [part for part in parts if part.role in ("analyst", "operator")]
    for start, end in lines(text):
        yield None if any(part.start <= start < part.end for part in others) else (start, end)


@dataclass
class _Outlook:
    """Tracks the period to assume for guidance that names none."""

    period: str = OTHER
    until: int = 0

    def at(self, offset: int) -> str:
        return self.period if offset < self.until else ""

    def follow(self, named: str, offset: int, introduces: bool) -> None:
        """Updates the assumed period. After an aside about another period, it becomes ambiguous."""
        standing = self.at(offset)
        one_quarter = NEXT_QUARTER in (standing, named) and is_a_quarter(standing) and is_a_quarter(named)
        one_year = all(label.startswith(("FY", "full")) for label in (standing, named)) and "full" in standing + named
        agrees = not standing or standing.split()[0] == named.split()[0] or one_quarter or one_year
        self.period, self.until = named if introduces or agrees else OTHER, offset + CARRIES

    def period_of(self, named: str, offset: int) -> str:
        carried = self.at(offset)
        return carried if named == THIS_QUARTER and is_a_quarter(carried) else named or carried or OTHER


class _Reader:
    """Reads a document line by line, and remembers the outlook, list or segment that it is in."""

    def __init__(self, text: str, parts: list[Part]) -> None:
        self.text, self.parts, self.per_share = text, parts, per_share_measure(text)
        self.outlook, self.heading = _Outlook(), THIS_QUARTER
        self.caption = ""
        """The words that opened the list or table of guidance under way."""
        self.table: list[Span] = []
        self.segment_until = 0

    def figures(self) -> Iterator[Stated]:
        for span in _own_lines(self.text, self.parts):
            line = self.text[slice(*span)] if span else ""
            is_listed = line[:1] in _BULLETS and CELL not in line
            is_short = CELL in line or (len(line) < 130 and not re.search(r"(?:[a-z%\d)]\.|:)\W?$", line))
            if span and self.caption and is_short and not is_listed and not self._is_prose(line):
                self.table.append(span)
                continue
            yield from self._end_table()
            if span:
                yield from self._line(span, is_listed or is_short)
            else:
                self.outlook, self.caption = _Outlook(), ""
        yield from self._end_table()

    def _is_prose(self, line: str) -> bool:
        return CELL not in line and has_figures(line) and bool(re.search(r"\b(?:is|are|was|were|we|will|to be|of) ", line)) and bool(statements_in(line, True))

    def _end_table(self) -> Iterator[Stated]:
        table, self.table = self.table, []
        # A heading on another subject ends the table.
        rows = [at for at, span in enumerate(table) if outlook_tables.is_row(self.text[slice(*span)])]
        for start, end in table[: rows[0] if rows else None]:
            if (named := period_in(self.text[start:end])) and not rows:
                self.outlook.follow(named, end, introduces=True)
        if rows:
            ends = [at for at in range(rows[0], len(table)) if _ENDS_A_TABLE.search(self.text[slice(*table[at])])]
            period = self.outlook.at(table[0][0])
            yield from outlook_tables.rows_in(self.text, table[: min(ends, default=None)], self.caption, period)
            self.caption = ""
        elif table and not _OUTLOOK.search(last := self.text[slice(*table[-1])]) and not period_in(last):
            self.caption = ""

    def _line(self, span: Span, is_listed: bool) -> Iterator[Stated]:
        line = self.text[slice(*span)]
        in_list = bool(self.caption) and is_listed
        is_heading = is_listed and CELL not in line and not has_figures(line)
        if is_heading:
            self.heading = period_in(line) or self.heading
        if not in_list:
            self.caption = ""
        for start, end in sentences(self.text, *span):
            sentence = self.text[start:end]
            if len(sentence) > LONGEST:
                continue
            found = [] if CELL in sentence else statements_in(sentence, in_list, self.per_share)
            self._follow(sentence, found, end, opens=is_heading or CELL in line or end == span[1])
            for mention in found:
                yield from self._stated(mention, start, end)
            if any(each.segment for each in found) or segment_before(sentence[:60]):
                self.segment_until = end + SEGMENT_CARRIES

    def _follow(self, sentence: str, found: list[Mention], end: int, opens: bool) -> None:
        """Notes the period that the sentence sets, and whether it opens a list or table of guidance."""
        looks_ahead = forward_cue(sentence) is not None
        on_outlook = bool(_OUTLOOK.search(sentence)) or (looks_ahead and sentence.endswith(":"))
        announces = on_outlook and not has_figures(sentence)
        if announces:
            self.segment_until = 0
        if opens and on_outlook and (announces or "below" in sentence):
            self.caption = sentence
        guided = [each.period for each in found if each.is_guidance and each.period]
        named = guided[-1] if guided else period_in(sentence) if announces or looks_ahead else ""
        introduces = announces or (looks_ahead and bool(_LEADS_WITH_A_PERIOD.match(sentence)) and bool(period_in(sentence[:60])))
        if named not in ("", THIS_QUARTER) and (introduces or guided):
            self.outlook.follow(named, end, introduces or (on_outlook and bool(guided)))

    def _stated(self, mention: Mention, start: int, end: int) -> Iterator[Stated]:
        is_divisible = (REPORTED[mention.measure].growth_of or mention.measure) in _BY_SEGMENT
        if is_divisible and not mention.segment and mention.scope != WHOLE and start < self.segment_until:
            self.segment_until = end + SEGMENT_CARRIES
            return
        if mention.is_guidance:
            period, amount = self.outlook.period_of(mention.period, start), mention.amount
        elif mention.amount.low == mention.amount.high and (mention.period or self.heading) != OTHER:
            period, amount = mention.period or self.heading, as_rounded(mention.amount)
        else:
            return
        yield Stated(
            mention.is_guidance, mention.measure, mention.basis, period, amount, start, end, mention.segment, mention.action
        )


_BY_SEGMENT = ("revenue", "organic_growth", "comparable_sales", "operating_income", "operating_margin", "gross_margin", "ebitda", "ebitda_margin")
_ENDS_A_TABLE = re.compile(r"(?i)(?:months|weeks|quarter|year) ended|consolidated (?:statements?|balance)|^about |conference call")

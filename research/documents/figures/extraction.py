"""Finds guidance and results in what a company says in a release or on a call."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from research.documents.figures import outlook_tables
from research.documents.figures.stated import Stated
from research.documents.sentences import Span, lines, sentences
from research.figures.figure import ADJUSTED, GAAP, UNCLEAR
from research.figures.measures import Unit
from research.figures.prose.amounts import amounts_in, as_rounded
from research.figures.prose.clauses import WHOLE
from research.figures.prose.links import PAST, forward_cue
from research.figures.prose.periods import NEXT_QUARTER, OTHER, THIS_QUARTER, is_a_quarter, period_in
from research.figures.prose.revisions import family, revisions_in
from research.figures.prose.scope import segment_before
from research.figures.prose.statements import Mention, has_figures, per_share_measure, statements_in
from research.parsed import CELL, Part

LONGEST = 1000
"""A longer sentence is speech that nobody punctuated."""
CARRIES = 5000
"""For how many characters "our outlook for the second quarter" dates the guidance that follows it."""
LIST_CARRIES = 400
"""For how many characters after guidance a range with no verb is guidance too."""
SEGMENT_CARRIES = 400
"""For how many characters after a segment is named a bare "revenue" may be that segment's, or the next's."""

_ALL_ADJUSTED = re.compile(
    r"(?:unless otherwise|all (?:\w+ ){1,3}(?:are|will be))[^.]{0,150}(?:non-GAAP|adjusted)", re.I
)
_OUTLOOK = re.compile(r"\b(?:outlook|guidance|targets)\b", re.I)
_SETS_THE_SCENE = re.compile(r"(?:And |So |Now )*,? ?(?:for|in|looking|turning|moving|as we)\b", re.I)
_OUTLOOK_OR_FORECAST = re.compile(r"guid|outlook|forecast|target|expectation|projection", re.I)
_OF_RESULTS = re.compile(r"\b(?:results|highlights|ended)\b", re.I)
_BY_SEGMENT = (
    *("revenue", "comparable_sales", "gross_margin", "operating_income", "operating_margin"),
    *("ebitda", "ebitda_margin"),
)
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


def all_figures_in(text: str, parts: list[Part], end: int, names: Sequence[str] = ()) -> list[Stated]:
    """Returns the first statement of each figure in the company's own words. Results stop at `end`.

    `names` are the company's, without which "Acme revenue" reads like a segment's.
    """
    stated = _once_each(
        each for each in _Reader(text, parts, names).figures() if each.is_guidance or each.start < end
    )
    adjusted = {each.key for each in stated if each.basis == ADJUSTED}
    all_adjusted = bool(_ALL_ADJUSTED.search(text))
    dated = {(each.is_guidance, each.measure, each.amount) for each in stated if each.period != OTHER}
    # A figure that says it is GAAP goes first, so that one that says nothing cannot take its place.
    settled = _once_each(
        replace(each, basis=_basis(each, adjusted, all_adjusted))
        for each in sorted(stated, key=lambda each: each.basis != GAAP)
        if each.period != OTHER or (each.is_guidance, each.measure, each.amount) not in dated
    )
    return sorted(settled, key=lambda each: each.start)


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


def _says_more(figure: Stated, first: Stated) -> bool:
    """Whether later guidance adds the change to an earlier figure, or the range to its midpoint."""
    if figure.amount == first.amount:
        return bool(figure.action) and not first.action
    is_a_midpoint = figure.amount.low < first.amount.low == first.amount.high < figure.amount.high
    return figure.is_guidance and is_a_midpoint


def _once_each(figures: Iterable[Stated]) -> list[Stated]:
    """Returns the first statement of each figure. Those with no period may be different figures."""
    found: dict[tuple[object, ...], Stated] = {}
    for figure in figures:
        same = (*figure.key, figure.amount if figure.period == OTHER else None)
        first = found.setdefault(same, figure)
        if _says_more(figure, first):
            found[same] = replace(figure, action=figure.action or first.action)
    return list(found.values())


def _basis(figure: Stated, adjusted: set[tuple[bool, str, str, str, str]], all_adjusted: bool) -> str:
    """Returns the figure's accounting basis. A company that reports non-GAAP often omits the label."""
    if figure.basis or not figure.measure.startswith(_HAS_BASES):
        return figure.basis.replace(GAAP, "")
    if replace(figure, basis=ADJUSTED).key in adjusted:
        return ""
    is_adjusted_elsewhere = figure.is_guidance and any(key[1] == figure.measure for key in adjusted)
    return UNCLEAR if all_adjusted or is_adjusted_elsewhere else ""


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
        one_year = (
            all(label.startswith(("FY", "full")) for label in (standing, named))
            and "full" in standing + named
        )
        agrees = not standing or standing.split()[0] == named.split()[0] or one_quarter or one_year
        self.period, self.until = named if introduces or agrees else OTHER, offset + CARRIES

    def period_of(self, named: str, offset: int) -> str:
        carried = self.at(offset)
        return carried if named == THIS_QUARTER and is_a_quarter(carried) else named or carried or OTHER


class _Reader:
    """Reads a document line by line, and remembers the outlook, list or segment that it is in."""

    def __init__(self, text: str, parts: list[Part], names: Sequence[str]) -> None:
        self.names = [f"{name.lower().replace(',', '')} " for name in names]
        self.text, self.parts, self.per_share = text, parts, per_share_measure(text)
        self.outlook, self.heading = _Outlook(), THIS_QUARTER
        self.caption = ""
        """The words that opened the list or table of guidance under way."""
        self.guiding_until = 0
        self.segment_until: dict[tuple[bool, str], int] = {}
        """By tense and measure: how far a bare figure may be a segment's."""

    def figures(self) -> Iterator[Stated]:
        for is_tabular, run in groupby(_own_lines(self.text, self.parts), self._is_tabular):
            spans = list(run)
            if is_tabular:
                yield from self._tables([span for span in spans if span])
                continue
            for span in spans:
                if span:
                    yield from self._line(span)
                else:
                    self.outlook, self.caption = _Outlook(), ""

    def _is_tabular(self, span: Span | None) -> bool:
        """Whether the line could be a table's heading or row."""
        line = self.text[slice(*span)] if span else ""
        if CELL in line or not line or line[0] in _BULLETS or not _is_short(line):
            return CELL in line
        return not (
            re.search(r"\b(?:is|are|was|were|we|will|to be|of|[Gg]uidance to) ", line)
            and statements_in(line, True)
        )

    def _tables(self, spans: list[Span]) -> Iterator[Stated]:
        """Reads the tables of guidance in a run of short lines, and the other lines as prose."""
        read_to = 0
        for first, stop in outlook_tables.tables_among(
            [self.text[slice(*span)] for span in spans], self.caption
        ):
            for span in spans[read_to:first]:
                yield from self._line(span)
            period = self.outlook.at(spans[first][0])
            yield from outlook_tables.rows_in(self.text, spans[first:stop], self.caption, period)
            read_to, self.caption = stop, ""
        for span in spans[read_to:]:
            yield from self._line(span)

    def _line(self, span: Span) -> Iterator[Stated]:
        line = self.text[slice(*span)]
        in_list = bool(self.caption) and (line[0] in _BULLETS or _is_short(line))
        is_heading = _is_short(line) and not has_figures(line) and line[0] not in _BULLETS
        if is_heading and CELL not in line and len(line.split()) <= 12:
            self.heading = period_in(line) or self.heading
            if in_list and (named := period_in(line)) and not _OF_RESULTS.search(line):
                self.outlook.follow(named, span[1], introduces=True)
        for start, end in sentences(self.text, *span):
            sentence = self.text[start:end]
            if len(sentence) <= LONGEST and CELL not in sentence:
                found = statements_in(sentence, in_list or self._runs_on(sentence, start), self.per_share)
                found = [
                    replace(each, segment="", scope=WHOLE) if self._is_its_name(each.segment) else each
                    for each in found
                ]
                self._follow(sentence, found, end)
                yield from filter(None, (self._stated(mention, start, end) for mention in found))
                self._note_segments(sentence, found, end)
        last = line[-250:]
        introduces = is_heading or last.endswith(":") or re.search(r"\b(?:below|following|table)\b", last)
        if (
            self.caption
            and last.endswith(":")
            and (named := period_in(last))
            and not _OF_RESULTS.search(last)
        ):
            self.outlook.follow(named, span[1], introduces=True)  # The list goes on, for another period.
        elif introduces and (_OUTLOOK.search(last) or (last.endswith(":") and forward_cue(last) is not None)):
            self.caption = last
        elif not in_list or (is_heading and not period_in(line)) or _OF_RESULTS.search(line):
            self.caption = ""

    def _is_its_name(self, segment: str) -> bool:
        words = re.sub(r"['’]s$", "", segment.lower()) + " "
        return any(name.startswith(words) for name in self.names if segment)

    def _runs_on(self, sentence: str, start: int) -> bool:
        """Whether the sentence adds a range to the guidance just before it, as a speaker reads out a list."""
        if start >= self.guiding_until or PAST.search(sentence):
            return False
        return any(
            each.range.low != each.range.high and not each.range.worded for each in amounts_in(sentence)
        )

    def _note_segments(self, sentence: str, found: list[Mention], end: int) -> None:
        subjects = [(each.is_guidance, family(each.measure)) for each in found if each.segment]
        opens_in_one = _SETS_THE_SCENE.match(sentence) and segment_before(sentence[:60])
        if opens_in_one or re.search(r"\b(?:segment|division)\b", sentence):
            subjects += [(is_guidance, measure) for is_guidance in (True, False) for measure in _BY_SEGMENT]
        self.segment_until |= dict.fromkeys(subjects, end + SEGMENT_CARRIES)

    def _may_be_a_segments(self, mention: Mention, start: int, end: int) -> bool:
        """Whether a figure that names no segment follows one that does, with nothing to set it apart."""
        subject, sentence = (mention.is_guidance, family(mention.measure)), self.text[start:end]
        if mention.scope or subject[1] not in _BY_SEGMENT or start >= self.segment_until.get(subject, 0):
            return False
        starts_afresh = (
            mention.is_guidance and mention.amount.kind == Unit.MONEY and _leads_with_a_period(sentence)
        )
        if starts_afresh or re.match(r"\W*The [Cc]ompany\b", sentence):
            return False
        self.segment_until[subject] = end + SEGMENT_CARRIES
        return True

    def _follow(self, sentence: str, found: list[Mention], end: int) -> None:
        """Notes the period that the sentence sets for the guidance after it."""
        looks_ahead = forward_cue(sentence) is not None
        on_outlook = bool(_OUTLOOK.search(sentence)) or (looks_ahead and sentence.endswith(":"))
        announces = on_outlook and not has_figures(sentence)
        leads = _leads_with_a_period(sentence)
        if announces and not segment_before(sentence):
            self.segment_until.clear()
        if (looks_ahead and on_outlook) or any(each.is_guidance for each in found):
            self.guiding_until = end + LIST_CARRIES
        guided = [each.period for each in found if each.is_guidance and each.period]
        named = guided[-1] if guided else period_in(sentence) if announces or looks_ahead else ""
        introduces = announces or (looks_ahead and leads)
        if named not in ("", THIS_QUARTER) and (introduces or guided) and (named != OTHER or leads):
            self.outlook.follow(named, end, introduces or on_outlook)

    def _stated(self, mention: Mention, start: int, end: int) -> Stated | None:
        if self._may_be_a_segments(mention, start, end):
            return None
        if mention.is_guidance:
            period, amount = self.outlook.period_of(mention.period, start), mention.amount
        elif mention.amount.low == mention.amount.high and (mention.period or self.heading) != OTHER:
            period, amount = mention.period or self.heading, as_rounded(mention.amount)
        else:
            return None
        what = mention.is_guidance, mention.measure, mention.basis, period, amount
        return Stated(*what, start, end, mention.segment, mention.action)


def _leads_with_a_period(sentence: str) -> bool:
    return bool(_SETS_THE_SCENE.match(sentence) and period_in(sentence[:60]))


def _is_short(line: str) -> bool:
    return len(line) < 130 and not re.search(r"(?:[a-z%\d)]\.|:)\W?$", line)

"""Finds results and guidance in a release or a call. Guidance that is not plain is only quoted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby

from research.financials.figure import HAVE_BASES, Action, Basis, Figure, FoundIn, Guidance, Source
from research.financials.readers import outlook
from research.financials.readers.prose.links import PAST, SET_ASIDE, forward_cue
from research.financials.readers.prose.plain import guidance_in_sentence, is_a_plain_revision
from research.financials.readers.prose.revisions import revisions_in
from research.financials.readers.prose.scope import BY_SEGMENT, segment_before, segments_named
from research.financials.readers.prose.sentence import Habits, has_figures, results_in_sentence
from research.financials.readers.tables.income_statement import TITLE
from research.parsed import CELL, Part
from research.text.amounts import Unit
from research.text.measures import family, mentions
from research.text.periods import (
    HALF,
    NEXT_QUARTER,
    OTHER,
    THIS_QUARTER,
    THIS_YEAR,
    UNNAMED,
    Period,
    lengths_in,
    period_in,
)
from research.text.ranges import amounts_in
from research.text.sentences import Span, lines, sentences

LONGEST = 1000
"""A longer sentence is speech that nobody punctuated."""
CARRIES = 1000
"""How far "our outlook for the second quarter" dates guidance, past the last sentence that looks ahead."""
LIST_CARRIES = 400
"""For how many characters after guidance a range with no verb is guidance too."""
SEGMENT_CARRIES = 400
"""For how many characters after a segment is named a bare "revenue" may be that segment's, or the next's."""

_ALL_ADJUSTED = re.compile(
    r"(?:unless otherwise|all (?:\w+ ){1,3}(?:are|will be))[^.]{0,150}(?:non-GAAP|adjusted)", re.I
)
_STATEMENTS = re.compile(
    rf"^(?:unaudited |condensed )*consolidated (?:{TITLE.pattern})[^|\n]{{0,40}}$", re.I | re.M
)
_OUTLOOK = re.compile(r"\b(?:outlook|guidance|targets)\b", re.I)
_SETS_THE_SCENE = re.compile(r"(?:And |So |Now )*,? ?(?:for|in|looking|turning|moving|as we)\b", re.I)
_OUTLOOK_OR_FORECAST = re.compile(r"guid|outlook|forecast|target|expectation|projection", re.I)
_OF_RESULTS = re.compile(r"\b(?:results|highlights|ended)\b", re.I)
_BULLETS = "•●▪◦·■*-\uf0a7\uf0b7"


def figures_in_text(text: str, parts: Sequence[Part] = (), names: Sequence[str] = ()) -> list[Figure]:
    """Returns the first statement of each figure in the company's own words, and in its tables of guidance.

    `names` are the company's, without which "Acme revenue" reads like a segment's.
    """
    # The notes below a financial statement are about its rows.
    statements = _STATEMENTS.search(text)
    end = statements.start() if statements else len(text)
    found, _ = _read(text, tuple(parts), tuple(names))
    stated = _once_each(each for each in found if each.is_guidance or _start(each) < end)
    adjusted = {_subject(each) for each in stated if each.basis == Basis.ADJUSTED}
    all_adjusted = bool(_ALL_ADJUSTED.search(text))
    # A figure that says it is GAAP goes first, so that one that says nothing cannot take its place.
    settled = _once_each(
        replace(each, basis=_basis(each, adjusted, all_adjusted))
        for each in sorted(stated, key=lambda each: each.basis != Basis.GAAP)
    )
    return sorted(settled, key=_start)


@lru_cache(maxsize=1)
def _read(text: str, parts: tuple[Part, ...], names: tuple[str, ...]) -> tuple[list[Figure], list[Source]]:
    """Cached, since a document's figures and quotes are asked for one after the other."""
    reader = _Reader(text, parts, names)
    return list(reader.figures()), reader.quoted


def announcements_in(text: str, parts: Sequence[Part] = (), names: Sequence[str] = ()) -> list[Guidance]:
    """Returns the first sentence that announces each revision, and the guidance that is only quoted.

    A quote has no action: it is a sentence or a row that is not plain enough to state.
    """
    found: dict[tuple[object, ...], Guidance] = {}
    for line in _own_lines(text, parts):
        for start, end in sentences(text, *line) if line and _OUTLOOK_OR_FORECAST.search(text, *line) else ():
            sentence = text[start:end] if end - start <= LONGEST else ""
            source = Source(FoundIn.PROSE, (start, end), sentence)
            for each in _announced(source, names):
                found.setdefault((each.action, each.measure) if each.action else (sentence,), each)
    told = {each.source.span for each in found.values()}
    for source in _read(text, tuple(parts), tuple(names))[1]:
        if source.span not in told:
            found.setdefault((source.quote,), _quote(source))
    return list(found.values())


def _announced(source: Source, names: Sequence[str]) -> Iterator[Guidance]:
    sentence = source.quote
    for revision in revisions_in(sentence):
        words = sentence[revision.start : revision.end]
        if not _OUTLOOK_OR_FORECAST.search(words):
            continue
        # A withdrawal, however it is worded, must keep verdicts from being passed.
        if revision.action == Action.WITHDRAWN or is_a_plain_revision(sentence, revision, names):
            period = period_in(words) or period_in(sentence[revision.start :]) or period_in(sentence)
            for measure in revision.measures or ("",):
                yield Guidance(measure, period, revision.action, source)
        else:
            yield _quote(source)


def _quote(source: Source) -> Guidance:
    return Guidance("", period_in(source.quote), Action.NONE, source)


def _start(figure: Figure) -> int:
    return figure.source.span[0] if figure.source.span else 0


def _subject(figure: Figure) -> tuple[object, ...]:
    return figure.is_guidance, figure.measure, figure.segment.lower(), figure.basis, figure.period


def _says_more(figure: Figure, first: Figure) -> bool:
    """Whether later guidance adds the change to an earlier figure, or the range to its midpoint."""
    if figure.amount == first.amount:
        return bool(figure.action) and not first.action
    is_a_midpoint = figure.amount.low < first.amount.low == first.amount.high < figure.amount.high
    return figure.is_guidance and is_a_midpoint


def _once_each(figures: Iterable[Figure]) -> list[Figure]:
    """Returns the first statement of each figure."""
    found: dict[tuple[object, ...], Figure] = {}
    for figure in figures:
        same = _subject(figure)
        first = found.setdefault(same, figure)
        if _says_more(figure, first):
            found[same] = replace(figure, action=figure.action or first.action)
    return list(found.values())


def _basis(figure: Figure, adjusted: set[tuple[object, ...]], all_adjusted: bool) -> Basis:
    """Returns the figure's accounting basis. A company that reports non-GAAP often omits the label."""
    if figure.basis or not figure.measure.startswith(HAVE_BASES):
        return figure.basis or Basis.GAAP
    if _subject(replace(figure, basis=Basis.ADJUSTED)) in adjusted:
        return Basis.GAAP
    is_adjusted_elsewhere = figure.is_guidance and any(key[1] == figure.measure for key in adjusted)
    return Basis.UNCLEAR if all_adjusted or is_adjusted_elsewhere else Basis.GAAP


def _own_lines(text: str, parts: Sequence[Part]) -> Iterator[Span | None]:
    """Yields each line of the company's own, and None for each of an analyst's or the operator's."""
    others = [part for part in parts if part.role in ("analyst", "operator")]
    for start, end in lines(text):
        yield None if any(part.start <= start < part.end for part in others) else (start, end)


@dataclass
class _Outlook:
    """Tracks the period to assume for guidance that names none."""

    period: Period = OTHER
    until: int = 0
    years: set[int] = field(default_factory=set)
    """Those that have had an outlook so far."""

    def at(self, offset: int) -> Period:
        return self.period if offset < self.until else UNNAMED

    def follow(self, named: Period, offset: int, introduces: bool) -> None:
        """Updates the assumed period. After an aside about another period, none is assumed."""
        current = self.at(offset)
        is_unnumbered = {current, named} & {THIS_QUARTER, NEXT_QUARTER}
        if introduces and named != THIS_QUARTER:
            self.period, self.until = named, offset + CARRIES
            self.years |= {named.year} if named.year else set()
        elif current.may_be(named) or (is_unnumbered and current.is_quarter and named.is_quarter):
            self.until = offset + CARRIES
        else:
            self.period = OTHER

    def period_of(self, named: Period, offset: int) -> Period:
        carried = self.at(offset)
        if named == THIS_YEAR and carried.year and carried.year > min(self.years):
            return OTHER  # In a first look at next year, "for the year" may mean either.
        return carried if named == THIS_QUARTER and carried.is_quarter else named or carried or OTHER


class _Reader:
    """Reads a document line by line, and remembers the outlook, list or segment that it is in."""

    def __init__(self, text: str, parts: Sequence[Part], names: Sequence[str]) -> None:
        self.names = [f"{name.lower().replace(',', '')} " for name in names]
        self.quoted: list[Source] = []
        self.text, self.parts, self.habits = text, parts, Habits.of(text)
        self.outlook, self.heading = _Outlook(), THIS_QUARTER
        self.caption = ""
        """The words that opened the list or table of guidance under way."""
        self.guiding_until = 0
        self.segment_until: dict[tuple[bool, str], int] = {}
        """By tense and measure: how far a bare figure may be a segment's."""

    def figures(self) -> Iterator[Figure]:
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
            and has_figures(line)
            and mentions(line)
        )

    def _tables(self, spans: list[Span]) -> Iterator[Figure]:
        """Reads the tables of guidance in a run of short lines, and the other lines as prose."""
        read_to = 0
        for first, stop in outlook.tables_among([self.text[slice(*span)] for span in spans], self.caption):
            for span in spans[read_to:first]:
                yield from self._line(span)
            period = self.outlook.at(spans[first][0])
            rows = outlook.guidance_in(
                self.text, spans[first:stop], self.caption, period, self.habits.currency
            )
            for source, figures in rows:
                yield from figures
                if not figures:
                    self.quoted.append(source)
            read_to, self.caption = stop, ""
        for span in spans[read_to:]:
            yield from self._line(span)

    def _line(self, span: Span) -> Iterator[Figure]:
        line = self.text[slice(*span)]
        in_list = bool(self.caption) and (line[0] in _BULLETS or _is_short(line))
        is_heading = _is_short(line) and not has_figures(line) and line[0] not in _BULLETS
        if is_heading and CELL not in line and len(line.split()) <= 12:
            self.heading = _or_its_half(period_in(line), line) or self.heading
            if in_list:
                self._opens_a_period(line, span[1])
        for start, end in sentences(self.text, *span):
            yield from self._sentence(start, end, in_list)
        self._note_caption(line, span[1], in_list=in_list, is_heading=is_heading)

    def _sentence(self, start: int, end: int, in_list: bool) -> Iterator[Figure]:
        sentence = self.text[start:end]
        if len(sentence) > LONGEST or CELL in sentence:
            return
        source = Source(FoundIn.PROSE, (start, end), sentence)
        cue = forward_cue(sentence)
        is_listed = (in_list or self._runs_on(sentence, start)) and not PAST.search(sentence[:cue])
        results = (
            []
            if is_listed
            else [self._placed(each, source) for each in results_in_sentence(sentence, self.habits)]
        )
        for figure in results:
            period = _or_its_half(figure.period, sentence) or self.heading
            if not (self._may_be_a_segments(figure, start, end) or period == OTHER):
                yield replace(figure, period=period)
        guides = (is_listed or cue is not None) and has_figures(sentence[0 if is_listed else cue :])
        self._follow(sentence, guides, end)
        if guides and not SET_ASIDE.search(sentence):
            yield from self._guidance(source, start, end, is_listed)
        self._note_segments(sentence, results, guides, end)

    def _guidance(self, source: Source, start: int, end: int, is_listed: bool) -> Iterator[Figure]:
        """Yields what is plain and has one period and one subject. Any other sentence is noted as a quote."""
        stated = guidance_in_sentence(source.quote, self.habits, self.names, is_listed=is_listed)
        # A period elsewhere in the sentence casts doubt on the one that is carried.
        carried = OTHER if period_in(source.quote) else UNNAMED
        figures = [
            replace(self._placed(each, source), period=self.outlook.period_of(each.period or carried, start))
            for each in stated.figures
        ]
        sure = [
            each for each in figures if each.period != OTHER and not self._may_be_a_segments(each, start, end)
        ]
        yield from sure
        if (len(sure) < len(figures) or not stated.is_whole) and _is_worth_quoting(source.quote):
            self.quoted.append(source)

    def _placed(self, figure: Figure, source: Source) -> Figure:
        is_ours = self._is_its_name(figure.segment)
        source = replace(source, says_whole=is_ours or figure.source.says_whole)
        return replace(figure, segment="" if is_ours else figure.segment, source=source)

    def _opens_a_period(self, words: str, end: int) -> bool:
        """Follows a list of guidance that goes on for another period, and says whether it does."""
        if not (named := period_in(words)) or _OF_RESULTS.search(words):
            return False
        self.outlook.follow(named, end, introduces=True)
        return True

    def _note_caption(self, line: str, end: int, *, in_list: bool, is_heading: bool) -> None:
        """Notes whether the line opens, continues or ends a list of guidance."""
        last, leads_on = line[-250:], line.endswith(":")
        if self.caption and leads_on and self._opens_a_period(last, end):
            return
        introduces = is_heading or leads_on or re.search(r"\b(?:below|following|table)\b", last)
        if introduces and (_OUTLOOK.search(last) or (leads_on and forward_cue(last) is not None)):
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
        return any(each.amount.is_range and not each.amount.worded for each in amounts_in(sentence))

    def _note_segments(self, sentence: str, results: list[Figure], guides: bool, end: int) -> None:
        subjects = [(False, family(each.measure)) for each in results if each.segment]
        named = segments_named(sentence) if guides else {}
        subjects += [(True, measure) for measure, name in named.items() if not self._is_its_name(name)]
        opens_in_one = _SETS_THE_SCENE.match(sentence) and segment_before(sentence[:60])
        if opens_in_one or re.search(r"\b(?:segment|division)\b", sentence):
            subjects += [(is_guidance, measure) for is_guidance in (True, False) for measure in BY_SEGMENT]
        self.segment_until |= dict.fromkeys(subjects, end + SEGMENT_CARRIES)

    def _may_be_a_segments(self, figure: Figure, start: int, end: int) -> bool:
        """Whether a figure that names no segment follows one that does, with nothing to set it apart."""
        subject, sentence = (figure.is_guidance, family(figure.measure)), self.text[start:end]
        until = self.segment_until.get(subject)
        if figure.segment or figure.source.says_whole or subject[1] not in BY_SEGMENT or not until:
            return False
        # A rate could be any part's, so a guided one is in doubt until the company's outlook is announced.
        is_a_rate = figure.amount.unit == Unit.PERCENT
        if start >= until and not (figure.is_guidance and is_a_rate):
            return False
        starts_afresh = figure.is_guidance and not is_a_rate and _leads_with_a_period(sentence)
        if starts_afresh or re.match(r"\W*The [Cc]ompany\b", sentence):
            return False
        self.segment_until[subject] = end + SEGMENT_CARRIES
        return True

    def _follow(self, sentence: str, guides: bool, end: int) -> None:
        """Notes the period that the sentence sets for the guidance after it."""
        looks_ahead = forward_cue(sentence) is not None
        on_outlook = bool(_OUTLOOK.search(sentence)) or (looks_ahead and sentence.endswith(":"))
        announces = on_outlook and not has_figures(sentence)
        if announces and not segment_before(sentence):
            self.segment_until.clear()
        if (looks_ahead and on_outlook) or guides:
            self.guiding_until = end + LIST_CARRIES
        introduces = on_outlook or (looks_ahead and _leads_with_a_period(sentence))
        # A sentence in the past only compares, and leaves the outlook's period as it is.
        counts = introduces or (self.outlook.at(end) and (looks_ahead or guides or not PAST.search(sentence)))
        if counts and (named := _one_period(sentence)):
            self.outlook.follow(named, end, introduces)
        elif counts and (looks_ahead or guides) and self.outlook.at(end):
            self.outlook.until = end + CARRIES


def _is_worth_quoting(sentence: str) -> bool:
    """ "Will" and "should" are said of much else, so they need a measure beside them."""
    return bool(mentions(sentence) or re.search(r"(?i)guid|outlook|forecast|expect|anticipat", sentence))


def _one_period(sentence: str) -> Period:
    """In "For 2026, after a good first quarter, we raise our guidance", the quarter is not the outlook's."""
    named, clauses = period_in(sentence), map(period_in, re.split(r", (?!20\d\d)", sentence))
    return OTHER if named.is_quarter and any(each.is_year for each in clauses) else named


def _or_its_half(period: Period, words: str) -> Period:
    """No guidance is kept for a half-year, but many foreign companies report their results by it."""
    return Period(HALF) if period == OTHER and lengths_in(words) == {HALF} else period


def _leads_with_a_period(sentence: str) -> bool:
    return bool(_SETS_THE_SCENE.match(sentence) and period_in(sentence[:60]))


def _is_short(line: str) -> bool:
    return len(line) < 130 and not re.search(r"(?:[a-z%\d)]\.|:)\W?$", line)

"""Finds guidance and results in what a company says in a release or on a call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from research.comparisons.guidance import periods
from research.comparisons.guidance.amounts import GAAP, PART, mentions_in
from research.comparisons.guidance.measures import ADJUSTED, UNCLEAR, Stated, as_rounded
from research.comparisons.guidance.periods import NEXT_QUARTER, OTHER, THIS_QUARTER
from research.documents.sentences import lines, sentences
from research.parsed import CELL, Part

LONGEST = 1000
"""A longer sentence is speech that nobody punctuated."""
CARRIES = 5000
"""For how many characters "our outlook for the second quarter" dates the guidance that follows it."""

_FORWARD = re.compile(
    r"\b(?:expects?|expecting|(?:is|are) (?:now |still )?(?:expected|projected)|anticipates?|"
    r"forecast(?:s|ing)?|(?:we|company) projects?|(?:outlook|guidance) is|"
    r"should be|will be|guiding|we estimate|"
    r"(?:rais|lower|cut|reaffirm|reiterat|maintain|updat|narrow)\w* (?:[\w-]+ ){0,6}(?:guidance|outlook))\b",
    re.I,
)
_ALL_ADJUSTED = re.compile(
    r"(?:unless otherwise|all (?:\w+ ){1,3}(?:are|will be))[^.]{0,150}(?:non-GAAP|adjusted)", re.I
)
_OUTLOOK = re.compile(r"\b(?:outlook|guidance|targets)\b", re.I)
_LEADS_WITH_A_PERIOD = re.compile(r"(?:And |So |Now )*(?:for|in|looking|turning|as we)\b", re.I)
_SET_ASIDE = re.compile(
    r"\?|\b(?:would have|had expected|previously expected|if we|withdr[ae]w\w*)|"
    r"(?:not|n['’]t|no longer) (?:expect|anticipate)|analysts|consensus|"
    r"^\W*(?:excluding|last (?:quarter|year)|a year ago)",
    re.I,
)
_HAS_FIGURES = re.compile(r"\$ ?\d|\d ?(?:%|percent)|digit|teens")


def figures_in(text: str, parts: list[Part], end: int) -> list[Stated]:
    """Returns the first statement of each figure in the company's own words before `end`."""
    found: dict[tuple[bool, str, str, str], Stated] = {}
    divided: set[tuple[bool, str]] = set()
    for start, stop, is_guidance, period in _statements(text, parts, end):
        for mention in mentions_in(text[start:stop], is_guidance):
            # Once a segment's figure has been given, a bare "revenue was" may be the next segment's.
            subject = (is_guidance, mention.measure.removesuffix("_growth"))
            if mention.scope == PART:
                divided.add(subject)
            elif (mention.scope or subject not in divided) and period != periods.OTHER:
                amount = mention.amount if is_guidance else as_rounded(mention.amount)
                stated = Stated(is_guidance, mention.measure, mention.basis, period, amount, start, stop)
                if is_guidance or mention.amount.low == mention.amount.high:
                    found.setdefault((is_guidance, mention.measure, mention.basis, period), stated)
    figures = list(found.values())
    all_adjusted = bool(_ALL_ADJUSTED.search(text))
    return [replace(figure, basis=_basis(figure, figures, all_adjusted)) for figure in figures]


def _basis(figure: Stated, figures: list[Stated], all_adjusted: bool) -> str:
    """Returns the figure's accounting basis. A company that reports non-GAAP often omits the label."""
    if figure.basis or figure.measure.startswith(("revenue", "tariff")):
        return figure.basis.replace(GAAP, "")
    adjusted = [other for other in figures if other.measure == figure.measure and other.basis == ADJUSTED]
    if any((other.is_guidance, other.period) == (figure.is_guidance, figure.period) for other in adjusted):
        return ""
    return UNCLEAR if all_adjusted or (adjusted and figure.is_guidance) else ""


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
        one_quarter = NEXT_QUARTER in (standing, named) and _is_a_quarter(standing) and _is_a_quarter(named)
        agrees = not standing or standing.split()[0] == named.split()[0] or one_quarter
        self.period, self.until = named if introduces or agrees else OTHER, offset + CARRIES


def _statements(text: str, parts: list[Part], end: int) -> Iterator[tuple[int, int, bool, str]]:
    """Each sentence's offsets, whether it looks ahead, and its period."""
    others = [part for part in parts if part.role in ("analyst", "operator")]
    outlook, in_table, heading = _Outlook(), False, THIS_QUARTER
    for line_start, line_end in lines(text, 0, end):
        if any(part.start <= line_start < part.end for part in others):
            outlook = _Outlook()
            continue
        line = text[line_start:line_end]
        bullet, row = line[0] in "•●-", CELL in line or (len(line) < 100 and line[-1] not in ".:")
        caption = not _HAS_FIGURES.search(line) and (line[-1] == ":" or (row and CELL not in line))
        in_table &= bullet or row
        if caption and row:
            heading = periods.period_in(line) or heading
        for start, stop in sentences(text, line_start, line_end):
            sentence = text[start:stop]
            if len(sentence) > LONGEST:
                continue
            named, forward = periods.period_in(sentence), bool(_FORWARD.search(sentence))
            looks_ahead = bool(_OUTLOOK.search(sentence)) or (caption and forward)
            announces = looks_ahead and not _HAS_FIGURES.search(sentence)
            in_table |= announces and caption
            if named not in ("", THIS_QUARTER):
                leads = forward and bool(_LEADS_WITH_A_PERIOD.match(sentence))
                introduces = announces or leads or (in_table and caption)
                if introduces or (forward and any(mentions_in(sentence, is_guidance=True))):
                    outlook.follow(named, stop, introduces)
            if _SET_ASIDE.search(sentence) or _mixes_past_and_future(sentence):
                continue
            if forward or in_table:
                yield start, stop, True, _guidance_period(named, outlook.at(start))
            elif bullet or not row:
                yield start, stop, False, named or heading


def _mixes_past_and_future(sentence: str) -> bool:
    cue = _FORWARD.search(sentence)
    return bool(cue and _HAS_FIGURES.search(sentence[: cue.start()]))


def _is_a_quarter(label: str) -> bool:
    return label.startswith("Q") or label.endswith(" quarter")


def _guidance_period(named: str, carried: str) -> str:
    if named == THIS_QUARTER and _is_a_quarter(carried):
        return carried
    return named or carried or OTHER

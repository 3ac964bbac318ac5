"""Checks the figures that a model proposes. One is kept only if code finds it in its quote."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from research.documents.quotes import find_quote
from research.documents.sections import Section
from research.documents.sentences import Span, table_context
from research.figures.figure import ADJUSTED, GAAP
from research.figures.measures import MEASURES, REPORTED, Unit, in_unit, measure_named, mentions
from research.figures.prose import links
from research.figures.prose.amounts import SCALES, Amount, Range, amounts_in, as_rounded
from research.figures.prose.periods import OTHER, THIS_QUARTER, period_in
from research.figures.prose.revisions import revisions_in
from research.figures.prose.statements import statements_in
from research.models import Document, FigureReading, StatedFigure
from research.parsed import CELL

NEARBY = 1500
"""How far above its quote a figure's segment, period or heading may stand."""

_COMPARED = re.compile(
    r"\b(?:compared (?:to|with)|versus|vs\.?|(?<!range )from|previous(?:ly)?|prior (?:guidance|"
    r"outlook))\b[^,;$%]{0,30}$",
    re.I,
)
_BELOW_ZERO = re.compile(
    r"\b(?:loss|negative|down|declin\w+|decreas\w+|lower|fall|fell|drop\w*|contract\w+)\b", re.I
)


class FigureNote(BaseModel):
    quote: str
    kind: Literal["guidance", "result"]
    measure: str
    amount: str
    negative: bool = False
    segment: str = ""
    period: str = ""
    basis: Literal["gaap", "adjusted", ""] = ""
    change: Literal["raised", "cut", "narrowed", "kept", ""] = ""


@dataclass(frozen=True)
class _Passage:
    quote: str
    above: str

    @property
    def whole(self) -> str:
        return self.above + self.quote


def has_figures_to_read(document: Document) -> bool:
    """A report's figures come from XBRL, and a newspaper's are not the company's word."""
    return document.kind in (Document.Kind.RELEASE, Document.Kind.TRANSCRIPT)


def verified(note: FigureNote, document: Document, section: Section) -> StatedFigure | None:
    """Returns the note as an unsaved row, or None if its quote does not bear it out."""
    text = document.text
    span = find_quote(text, note.quote, section.start, section.end)
    if not span or document.part_at(span[0]).role in ("analyst", "operator"):
        return None
    passage = _Passage(text[slice(*span)], text[max(0, span[0] - NEARBY) : span[0]])
    is_guidance = note.kind == "guidance"
    if not (amount := _amount(note, text, span)) or links.SET_ASIDE.search(passage.quote):
        return None
    value = amount.range.negated() if note.negative and not amount.signed else amount.range
    measure, period = _measure(note, amount, passage), _period(note, passage)
    if not (
        measure
        and period
        and _words_agree(note, amount, passage)
        and _rules_agree(note, measure, value, passage)
    ):
        return None
    if not is_guidance and (period == OTHER or value.low != value.high):
        return None
    value = value if is_guidance else as_rounded(value)
    announced = {each.action for each in revisions_in(passage.whole[-len(passage.quote) - 300 :])}
    return StatedFigure(
        is_guidance=is_guidance,
        measure=measure,
        segment=note.segment.strip()[:60],
        basis=note.basis.replace(GAAP, ""),
        period=period,
        action=note.change if is_guidance and note.change in announced else "",
        quote=passage.quote,
        start=span[0],
        end=span[1],
        **vars(value),
    )


def store_figures(document: Document, rows: list[StatedFigure], reader: str) -> None:
    """Stores verified rows. The rules fill in the reading's other fields when they get to the document."""
    if rows:
        unread = {"reports_results": False, "uses_adjusted": False, "version": 0}
        reading, _ = FigureReading.objects.get_or_create(document=document, defaults=unread)
        for row in rows:
            row.reading, row.reader = reading, reader
        StatedFigure.objects.bulk_create(rows)


def _amount(note: FigureNote, text: str, span: Span) -> Amount | None:
    """Returns the amount that code reads at the note's words, so that half of a range cannot pass for it."""
    quote = text[slice(*span)]
    words = re.search(
        r"(?<![\d.,])" + r"\s*".join(map(re.escape, note.amount.split())) + r"(?![.,]?\d)", quote, re.I
    )
    if not note.amount.strip() or not words:
        return None
    unit = (
        re.search("billion|million|thousand", " ".join(table_context(text, span[0])))
        if CELL in quote
        else None
    )
    scale = SCALES[unit[0]] if unit and not re.search(r"(?i)per (?:\w+ )?share|EPS", quote) else 0
    amounts = amounts_in(quote, ranges=note.kind == "guidance", scale=scale)
    found = [each for each in amounts if each.start < words.end() and words.start() < each.end]
    return found[0] if len(found) == 1 else None


def _measure(note: FigureNote, amount: Amount, passage: _Passage) -> str:
    """Returns the measure's key, if it is the one named next to the amount. Else an empty string."""
    words = " ".join(note.measure.split())
    named = (
        MEASURES.get(words) or measure_named(words) or next((each.measure for each in mentions(words)), None)
    )
    if not named or named.key not in REPORTED:
        is_quoted = (
            note.kind == "guidance" and 2 < len(words) <= 60 and words.lower() in passage.quote.lower()
        )
        return words.lower() if is_quoted else ""
    at = len(passage.above) + amount.start
    before, after = mentions(passage.whole[max(0, at - 400) : at]), mentions(passage.quote[amount.end :][:45])
    near = {in_unit(each.measure, amount.range.kind) for each in (*before[-1:], *after[:1])}
    if amount.range.kind == Unit.PER_SHARE and re.search(
        r"(?i)earn|loss|guidance|bottom line", passage.quote
    ):
        near |= set() if near & {MEASURES["ffo_per_share"], MEASURES["dividend"]} else {MEASURES["eps"]}
    meant = in_unit(named, amount.range.kind)
    return meant.key if meant and meant in near else ""


def _period(note: FigureNote, passage: _Passage) -> str:
    """Returns the period's label: `OTHER` if the text lacks it, and empty if the quote gives another."""
    claimed, quoted = period_in(note.period), period_in(passage.quote)
    if quoted not in ("", OTHER, THIS_QUARTER):
        return quoted if not claimed or _is_alike(claimed, quoted) else ""
    if note.kind == "result" and quoted != OTHER and claimed[:1] in ("", "Q", "t"):
        return THIS_QUARTER
    named = (period_in(clause) for clause in re.split(r"[,;|\n]|\. | and ", passage.whole))
    return next((each for each in named if claimed and _is_alike(claimed, each)), OTHER)


def _is_alike(one: str, other: str) -> bool:
    """Whether two labels can be one period, as "Q3" and "Q3 FY2026" can, or "full year" and "FY2026"."""
    years = [label.startswith(("FY", "full")) for label in (one, other)]
    return one.split()[:1] == other.split()[:1] or (all(years) and "full" in one + other)


def _words_agree(note: FigureNote, amount: Amount, passage: _Passage) -> bool:
    """Whether the text has the words for the note's sign, segment, basis and tense."""
    quote, before = passage.quote, passage.quote[: amount.start]
    if note.kind == "guidance":
        in_a_list = not links.PAST.search(before) and links.forward_cue(passage.above[-600:]) is not None
        has_its_tense = in_a_list or links.forward_cue(quote) is not None
    else:
        has_its_tense = links.forward_cue(before) is None
    return bool(
        has_its_tense
        and not _COMPARED.search(before)
        and (not note.negative or amount.signed or _BELOW_ZERO.search(quote[: amount.end + 15]))
        and note.segment.strip().lower() in passage.whole.lower()
        and (note.basis != ADJUSTED or links.says_adjusted(passage.whole))
    )


def _rules_agree(note: FigureNote, measure: str, value: Range, passage: _Passage) -> bool:
    """Whether the rules, where they too can read this amount, read it the same way."""
    read = [each for each in statements_in(passage.quote) if each.amount in (value, value.negated())]
    return not read or any(
        (each.measure, each.amount) == (measure, value)
        and (note.segment or not each.segment)
        and (each.basis not in (GAAP, ADJUSTED) or each.basis == (note.basis or GAAP))
        for each in read
    )

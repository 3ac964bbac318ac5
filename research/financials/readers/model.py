"""Checks the figures that a model proposes. What its quote bears out stands, and the rest is dropped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from research.financials.figure import Action, Basis, Figure, FoundIn, Source
from research.financials.readers.prose import links, scope
from research.financials.readers.prose.revisions import action_between, revisions_in
from research.parsed import CELL
from research.text import currencies
from research.text.amounts import Amount, Unit
from research.text.measures import MEASURES, REPORTED, Measure, Mention, in_unit, measure_named, mentions
from research.text.numbers import SCALE_WORD, power_of
from research.text.periods import OTHER, QUARTER, THIS_QUARTER, UNNAMED, Period, period_in
from research.text.ranges import Phrase, amounts_in
from research.text.sentences import Span, table_context

NEARBY = 3000
"""How far above its quote a figure's segment, period or heading may stand."""
JUST_ABOVE = 400
"""How far above its quote a figure's measure or change may be named."""
LONGEST_NAME = 60

_NOT_THE_FIGURE = re.compile(
    r"\b(?:(?:compared (?:to|with)|versus|vs\.?|previous(?:ly)?|prior (?:guidance|outlook))\b"
    r"(?:(?!\bto\b)[^,;$%]){0,30}|(?<!range )(?<!ranging )from (?:about |approximately )?)$",
    re.I,
)
_BELOW_ZERO = re.compile(
    r"\b(?:loss|negative|down|declin\w+|decreas\w+|lower|fall|fell|drop\w*|contract\w+)\b", re.I
)
_ADDS_NOTHING = re.compile(r"\b(?:total|consolidated|diluted|adjusted|(?:non-)?(?:GAAP|IFRS))\b", re.I)
_HALF_YEAR = re.compile(r"\bhalf\b|\b(?:H[12]|[12]H)|six[- ]months?", re.I)
_CLAUSE_BREAK = re.compile(r"[;|\n]|,(?! ?\d)|\. | and (?![$\d])")
_BARE_CELL = re.compile(r"(?<=\| )(?=\(?\d[\d,.]*\)?(?: ?(?:to|[-–]) ?[\d,.]+)?(?: \||$))")
_REVISES = re.compile(r"\b(?:now|previous\w*|prior|earlier|updat\w+|revis\w+|guidance|outlook)\b", re.I)
_WORDS_FOR = {
    Action.RAISED: r"rais|lift|boost|upward|(?:the|an|this) increase\b(?! of)|increasing|up from|higher than",
    Action.CUT: r"cut|lower|reduc|trim|downward|(?:the|a|this) decrease\b(?! of)|down from",
    Action.NARROWED: r"narrow|tighten",
    Action.KEPT: r"unchanged|(?:re-?)?affirm|reiterat|maintain|still|continues? to|remains?|consistent with",
}

_OrUnstated = BeforeValidator(lambda said: said or "unstated")


class FigureNote(BaseModel):
    # No choice is an empty string, which Gemini refuses in a schema.
    quote: str
    kind: Literal["guidance", "result"]
    measure: str
    qualifier: str = ""
    amount: str
    negative: bool = False
    year_ago: str = ""
    segment: str = ""
    period: str = ""
    basis: Annotated[Literal["gaap", "adjusted", "unstated"], _OrUnstated] = "unstated"
    change: Annotated[Literal["raised", "cut", "narrowed", "kept", "unstated"], _OrUnstated] = "unstated"

    @property
    def is_guidance(self) -> bool:
        return self.kind == "guidance"


@dataclass(frozen=True)
class _Passage:
    """A quote, with the proposed amount in it and the text above it."""

    above: str
    quote: str
    phrase: Phrase
    phrases: list[Phrase]
    """All of the quote's amounts."""

    @property
    def whole(self) -> str:
        return self.above + self.quote

    @property
    def before(self) -> str:
        return self.quote[: self.phrase.start]

    @property
    def after(self) -> str:
        return self.quote[self.phrase.end :]

    @property
    def clause(self) -> str:
        """The words on both sides of the amount, up to a comma or an "and"."""
        return f"{_CLAUSE_BREAK.split(self.before)[-1]} {_CLAUSE_BREAK.split(self.after)[0]}"


def verified(
    note: FigureNote, text: str, span: Span, currency: str, names: Sequence[str] = ()
) -> Figure | None:
    """Returns the note as a figure, or None if its quote, which stands at `span`, does not bear it out.

    `names` are the company's, without which "Acme revenue" reads like a segment's.
    """
    passage = _passage(note, text, span, currency)
    if not passage or not _words_agree(note, passage):
        return None
    phrase = passage.phrase
    amount = phrase.amount.negated() if note.negative and not phrase.signed else phrase.amount
    measure, described = _measure(note, passage)
    period, basis = _period(note, passage), _basis(note, passage, described)
    if not (measure and period and basis) or _omits_a_segment(note, described, names):
        return None
    source = Source(FoundIn.PROSE, span, text[slice(*span)])
    figure = Figure(measure, period, amount, source, basis, note.segment.strip()[:LONGEST_NAME])
    if note.is_guidance:
        return replace(figure, is_guidance=True, action=_action(note, passage, amount))
    if measure not in REPORTED or period == OTHER:
        return None
    return replace(figure, year_ago=_year_ago(note, passage))


def _passage(note: FigureNote, text: str, span: Span, currency: str) -> _Passage | None:
    """Code reads the amount at the note's words, so that half of a range cannot pass for it."""
    quote, power = text[slice(*span)], 0
    if CELL in quote:
        headings = " ".join([quote, *table_context(text, span[0])])
        unit = re.search(SCALE_WORD, headings)
        if unit and not re.search(r"(?i)per (?:\w+ ){0,2}(?:share|ADS)|EPS", f"{note.measure} {quote}"):
            power = power_of(unit[0])
        # A table gives its currency once, and not in each cell.
        currency = currencies.currency_named(headings, currency) or currency
        quote = _BARE_CELL.sub(currencies.ANY, quote)
    if (
        note.is_guidance
        and " to " in note.amount
        and not links.MOVE.search(quote)
        and not revisions_in(quote)
    ):
        quote = quote.replace(f"from {note.amount}", f"of {note.amount}")  # With no change, it is a range.
    phrases = amounts_in(quote, ranges=note.is_guidance, power=power, currency=currency)
    phrase = _phrase_at(note.amount, quote, phrases)
    return _Passage(text[max(0, span[0] - NEARBY) : span[0]], quote, phrase, phrases) if phrase else None


def _phrase_at(words: str, quote: str, phrases: Sequence[Phrase]) -> Phrase | None:
    if not words.strip():
        return None
    pattern = r"(?<![\d.,])" + r"\s*".join(map(re.escape, words.split())) + r"(?![.,]?\d)"
    for match in re.finditer(pattern, quote, re.I):
        found = [each for each in phrases if each.start < match.end() and match.start() < each.end]
        if len(found) == 1:
            return found[0]
    return None


def _words_agree(note: FigureNote, passage: _Passage) -> bool:
    """Whether the text has the words for the note's tense, sign and segment."""
    quote, before, phrase = passage.quote, passage.before, passage.phrase
    if note.is_guidance:
        in_a_list = not links.PAST.search(before) and links.forward_cue(passage.above) is not None
        has_its_tense = in_a_list or links.forward_cue(quote) is not None or bool(revisions_in(quote))
    else:
        has_its_tense = links.forward_cue(before) is None
    is_a_step = phrase.amount.unit != Unit.PERCENT and re.search(r"\bby (?:about |approximately )?$", before)
    return bool(
        has_its_tense
        and not (is_a_step or _NOT_THE_FIGURE.search(before) or links.SET_ASIDE.search(quote))
        and (not note.negative or phrase.signed or _BELOW_ZERO.search(quote[: phrase.end + 15]))
        and _has_words(passage.whole, note.segment)
    )


def _has_words(text: str, words: str) -> bool:
    """Whether the text has each of the words, in any order and number. A speaker says "ex" for excluding."""

    def stems(said: str) -> set[str]:
        plain = re.sub(r"\bex(?:cl\w*)?\b", "ex", said.lower())
        return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", plain)}

    return stems(words) <= stems(text)


def _measure(note: FigureNote, passage: _Passage) -> tuple[str, str]:
    """Returns the measure, or "" if the text names another, and the words that describe it there."""
    words, unit = " ".join(_ADDS_NOTHING.sub("", note.measure).split()), passage.phrase.amount.unit
    named = REPORTED.get(words) or measure_named(words)
    meant = in_unit(named, unit) if named and named.key in REPORTED else None
    if meant and meant.growth_of and not (links.MOVE.search(passage.quote) or passage.phrase.signed):
        return "", ""  # A percentage that does not move is a rate, which the note has not named.
    if meant:
        described = _described(meant, passage)
        if described is None:
            return "", ""
        key, name = meant.key, meant.label
    elif _has_words(passage.above[-JUST_ABOVE:] + passage.quote, re.sub(r"\bgrowth$", "", words)):
        described = ""
        key = name = " ".join(
            word if word.isupper() or f" {word}" in passage.quote else word.lower() for word in words.split()
        )
    else:
        return "", ""
    # A narrowed measure is the company's own, so that it is never set against the whole.
    qualifier = " ".join(note.qualifier.split())
    is_only_the_basis = note.basis == "adjusted" and re.search(r"(?i)items|charges|GAAP|adjusted", qualifier)
    narrows = not is_only_the_basis and not _has_words(name, _ADDS_NOTHING.sub("", qualifier))
    if narrows and _has_words(passage.quote, qualifier):
        key = f"{name} {qualifier}"
    return (key if len(key) <= LONGEST_NAME else ""), described


def _described(meant: Measure, passage: _Passage) -> str | None:
    """Returns the words before the measure's name, or None if it is not the one named next to the amount."""
    unit, opening = passage.phrase.amount.unit, passage.above[-JUST_ABOVE:] + passage.before
    text = opening + passage.quote[passage.phrase.start :]

    def means(mention: Mention) -> Measure | None:
        is_organic = meant.key == "organic_growth" and "organic" in passage.quote.lower()
        return (
            meant
            if is_organic and mention.measure.key.startswith("revenue")
            else in_unit(mention.measure, unit)
        )

    named = [each for each in mentions(text) if means(each)]
    before = [each for each in named if each.start < len(opening)]
    ends_at = len(opening) + passage.phrase.end - passage.phrase.start
    after = [each for each in named if 0 <= each.start - ends_at < 45]
    near = [*before[::-1], *after] if "respectively" in passage.quote else [*before[-1:], *after[:1]]
    if mention := next((each for each in near if means(each) == meant), None):
        return scope.modifiers(re.split(r"\n|\. ", text[: mention.start])[-1])
    # "We earned $1.10 a share", and a table's "Diluted" under its heading, name no measure.
    is_earnings = re.search(r"(?i)earn|loss|profit|diluted|guidance|bottom line", passage.quote)
    return "" if meant == MEASURES["eps"] and is_earnings and not near else None


def _omits_a_segment(note: FigureNote, described: str, names: Sequence[str]) -> bool:
    """Whether a proper name stands before the measure, as in "Cloud revenue", and the note leaves it out."""
    name = re.sub(r"['’]s$", "", scope.name_in(_ADDS_NOTHING.sub("", described)))
    if note.segment.strip() or not name or not name.split()[-1][0].isupper():
        return False
    return not _has_words(" ".join([*names, note.measure, note.qualifier]), name)


def _basis(note: FigureNote, passage: _Passage, described: str) -> Basis:
    """Returns the basis, or `UNSTATED` if the text contradicts the note."""
    if note.basis == "adjusted":
        return Basis.ADJUSTED if links.says_adjusted(passage.whole) else Basis.UNSTATED
    if links.basis_in(described) == Basis.ADJUSTED and links.basis_in(passage.clause) != Basis.GAAP:
        return Basis.UNSTATED if note.basis == "gaap" else Basis.ADJUSTED
    return Basis.GAAP


def _period(note: FigureNote, passage: _Passage) -> Period:
    """Returns the period: `OTHER` if the text lacks it, and `UNNAMED` if the quote gives another."""
    if _HALF_YEAR.search(note.period):
        return Period(6) if not note.is_guidance and _HALF_YEAR.search(passage.whole) else OTHER
    claimed, own = period_in(note.period), period_in(passage.clause)
    if claimed == OTHER:
        return OTHER
    quoted = [own] if own not in (UNNAMED, OTHER) else _periods_in(passage.quote)
    if not claimed:
        unnamed = OTHER if note.is_guidance or quoted else THIS_QUARTER
        return quoted[0] if len(set(quoted)) == 1 else unnamed
    above = _periods_in(passage.above)[::-1]
    if found := next((each for each in quoted or above if _can_name(each, claimed)), None):
        is_dated = str(claimed.year)[2:] in passage.whole and claimed.may_be(found)
        if found.year or not is_dated:
            return found
        return claimed
    if quoted:
        return OTHER if own == UNNAMED and any(each.may_be(claimed) for each in above) else UNNAMED
    if note.is_guidance or not claimed.is_quarter:
        return OTHER
    return Period(QUARTER, claimed.quarter) if any(each.quarter for each in above) else THIS_QUARTER


def _periods_in(text: str) -> list[Period]:
    return list(filter(None, map(period_in, _CLAUSE_BREAK.split(text))))


def _can_name(said: Period, claimed: Period) -> bool:
    """Whether the text's period can be the claimed one, as "next quarter" can be Q3."""
    if said.months != claimed.months:
        return False
    pairs = ((said.quarter, claimed.quarter), (said.year, claimed.year), (said.month, claimed.month))
    return all(None in pair or pair[0] == pair[1] for pair in pairs)


def _action(note: FigureNote, passage: _Passage, amount: Amount) -> Action:
    """Returns the note's change, if the text announces it or has the earlier guidance that shows it."""
    if note.change == "unstated":
        return Action.NONE
    action, quote = Action(note.change), passage.quote
    if announced := {each.action for each in revisions_in(quote)}:
        if action in announced:
            return action
    elif any(each.action == action for each in revisions_in(passage.above[-JUST_ABOVE:])):
        return action
    earlier = [
        each.amount
        for each in passage.phrases
        if each.amount.unit_name == amount.unit_name and _NOT_THE_FIGURE.search(quote[: each.start])
    ]
    is_revised = action == Action.KEPT or _REVISES.search(quote) or re.search(r"(?i)\b(?:rais|narrow)", quote)
    if earlier and is_revised:
        return action if any(action_between(old, amount) == action for old in earlier) else Action.NONE
    return action if is_revised and re.search(rf"(?i)\b(?:{_WORDS_FOR[action]})", quote) else Action.NONE


def _year_ago(note: FigureNote, passage: _Passage) -> Decimal | None:
    others = [each for each in passage.phrases if each != passage.phrase]
    phrase = _phrase_at(note.year_ago, passage.quote, others)
    if not phrase or phrase.amount.unit_name != passage.phrase.amount.unit_name:
        return None
    # Prose puts a loss in words, which may be about either year.
    if not phrase.signed and CELL not in passage.quote and links.LOSS.search(passage.quote):
        return None
    return phrase.amount.low

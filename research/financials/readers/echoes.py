"""Finds the sentence that repeats a table's figure, which makes it a second witness.

Such a sentence need not be plain. It is no accident if it names the measure and holds the very amount.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from research.financials.figure import EPS_MEASURES, Basis, Figure, Witness, WitnessKind
from research.financials.readers.prose.links import LAST_YEAR, LOSS, forward_cue, says_adjusted
from research.financials.readers.tables.cells import split_row
from research.parsed import CELL
from research.text.amounts import Unit
from research.text.measures import in_unit, mentions
from research.text.periods import lengths_in
from research.text.ranges import Phrase, amounts_in, has_amount
from research.text.sentences import Span, lines, sentences

SEARCHED = 40_000
"""Characters. A release has told its results by then."""
LONGEST_SENTENCE, LONGEST_HEADING = 1000, 160

_A_COMPARISON = re.compile(r"\b(?:compared? (?:to|with)|versus|vs\.?|from|against|over)\b[^,;$]{0,40}$", re.I)
_FOR_A_SHARE = re.compile(r"\bEPS\b|\b(?:per|a) (?:\w+[ -]){0,3}(?:share|unit|AD[SR])\b", re.I)


@dataclass(frozen=True)
class Sentence:
    text: str
    span: Span
    phrases: list[Phrase]


@dataclass(frozen=True)
class Prose:
    """A document's sentences that hold an amount."""

    text: str
    currency: str

    @cached_property
    def sentences(self) -> list[Sentence]:
        found = []
        for start, end in lines(self.text, 0, min(SEARCHED, len(self.text))):
            line = self.text[start:end]
            if CELL in line or not has_amount(line) or split_row(line):
                continue
            for span in sentences(self.text, start, end):
                if len(words := self.text[slice(*span)]) <= LONGEST_SENTENCE:
                    found.append(
                        Sentence(words, span, amounts_in(words, ranges=False, currency=self.currency))
                    )
        return found

    def echo_of(self, figure: Figure) -> Witness | None:
        """Returns the first sentence that gives the figure for a period of its length."""
        for sentence in self.sentences:
            if any(_repeats(figure, sentence, at) for at in range(len(sentence.phrases))):
                lengths = lengths_at(self.text, sentence.span)
                if not lengths or figure.period.months in lengths:
                    return Witness(WitnessKind.PROSE, sentence.text, sentence.span)
        return None


def lengths_at(text: str, span: Span) -> set[int]:
    """Returns the lengths of period that a sentence names, or else its paragraph or its heading."""
    return next(filter(None, map(lengths_in, _outward_from(text, span))), set())


def _outward_from(text: str, span: Span) -> Iterator[str]:
    yield text[slice(*span)]
    earliest = max(0, span[0] - SEARCHED)
    start = max(earliest, text.rfind("\n", earliest, span[0]) + 1)
    yield from (text[slice(*each)] for each in reversed(sentences(text, start, span[0])))
    for line in reversed(text[earliest:start].splitlines()):
        is_a_heading = len(line) < LONGEST_HEADING and not (has_amount(line) or line.endswith("."))
        if CELL not in line and (is_a_heading or line.endswith(":")):
            yield line


def _repeats(figure: Figure, sentence: Sentence, at: int) -> bool:
    phrase = sentence.phrases[at]
    amount = phrase.amount
    if amount.unit != figure.amount.unit:
        return False
    if figure.value < 0 < amount.middle and (
        figure.amount.unit == Unit.PERCENT or LOSS.search(sentence.text)
    ):
        amount = amount.negated()
    # "$1 billion" is near too many sums.
    is_telling = amount.unit != Unit.MONEY or abs(amount.middle) >= 10 * amount.step
    if not (is_telling and figure.agrees_with(amount) and _names(figure, sentence.text)):
        return False
    lead = sentence.text[sentence.phrases[at - 1].end if at else 0 : phrase.start]
    is_of_another_time = (
        _A_COMPARISON.search(lead.replace("from continuing", "").replace("from operati", ""))
        or LAST_YEAR.match(sentence.text, phrase.end)
        or forward_cue(sentence.text[: phrase.start]) is not None
    )
    is_adjusted = figure.basis == Basis.GAAP and figure.definition.in_gaap and says_adjusted(lead[-45:])
    is_a_loss = figure.value > 0 and figure.definition.better > 0 and LOSS.search(lead[-30:])
    return not (is_of_another_time or is_adjusted or is_a_loss)


def _names(figure: Figure, sentence: str) -> bool:
    if figure.measure in EPS_MEASURES:
        return bool(_FOR_A_SHARE.search(sentence))
    return any(in_unit(each.measure, figure.amount.unit) == figure.definition for each in mentions(sentence))

"""Reads the results for one measure in a sentence, with their sign, basis, segment and period."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from research.financials.figure import Basis, Figure, FoundIn, Source
from research.financials.readers.prose import links, scope
from research.text.amounts import Amount, Unit
from research.text.measures import MEASURES, Measure, Mention, in_unit
from research.text.periods import period_in
from research.text.ranges import Phrase


@dataclass(frozen=True)
class Clause:
    """One measure and the words around it, from the last amount to the next measure."""

    sentence: str
    subject: Mention
    start: int
    stop: int

    @property
    def opening_words(self) -> str:
        return self.sentence[self.start : self.subject.start]

    @property
    def name(self) -> str:
        return self.sentence[self.subject.start : self.subject.end]

    @property
    def per_share_only(self) -> bool:
        """Whether the name is too loose to mean net income, unless the amount is for a share."""
        return self.name.lower() in ("loss", "earned", "operating results")

    @property
    def modifiers(self) -> str:
        return scope.modifiers(self.opening_words)

    def amount_first(self, phrase: Phrase) -> Iterator[Figure]:
        """Reads "a 20% increase in adjusted EBITDA" and "$5 million of free cash flow"."""
        unit = phrase.amount.unit
        lead, between = (
            self.sentence[self.start : phrase.start],
            self.sentence[phrase.end : self.subject.start],
        )
        name = self.sentence[self.subject.start : self.subject.end + 10]
        is_a_change = links.MOVE.search(between + name)
        if unit != Unit.PERCENT and (is_a_change or links.ends_in_a_change(lead)):
            return
        if unit == Unit.PERCENT and not is_a_change and between.strip() in ("of", "of our", "of total"):
            return
        if not links.DETACHES.search(lead[-70:]) and not self.per_share_only:
            link = between + name if is_a_change else ""
            placed = scope.segment_after(self.sentence[self.subject.end :])
            segment = scope.name_in(scope.modifiers(links.MOVE.sub("", between))) or placed
            yield from self._figure(phrase, link, between, segment, self.subject.end)

    def measure_first(self, phrases: list[Phrase]) -> Iterator[Figure]:
        """Reads "sales rose 5% to $4 billion" and "net income of $9 million, or $0.30 a share"."""
        if not phrases:
            return
        link = self.sentence[self.subject.end : phrases[0].start]
        if not self._is_the_subject() or (segment := links.segment_in_link(link)) is None:
            return
        is_for_both = links.BOTH_BASES.search(self.opening_words)
        if is_for_both and "respectively" in self.sentence:
            for basis, phrase in zip(is_for_both.groups(), phrases, strict=False):
                yield from self._figure(phrase, link, basis, "", phrase.end)
        elif is_for_both:
            for basis in is_for_both.groups():
                yield from self._figure(phrases[0], link, basis, "", phrases[0].end)
        elif not re.search(r"\brespectively", self.sentence[phrases[0].end : self.stop]):
            yield from self._in_a_row(phrases, link, segment or scope.name_in(self.modifiers))

    def _is_the_subject(self) -> bool:
        """Whether the measure is what the amounts are of, and not compared, acted on or outdated."""
        if links.DETACHES.search(self.modifiers) or links.SUPERSEDED.search(self.modifiers):
            return False
        return not links.makes_it_an_object(self.opening_words.removesuffix(self.modifiers))

    def _in_a_row(self, phrases: list[Phrase], link: str, segment: str) -> Iterator[Figure]:
        """Reads each amount for as long as the words between them carry the measure on."""
        end, seen = self.subject.end, set()
        for at, phrase in enumerate(phrases):
            words = self.sentence[end : phrase.start]
            if at and not links.CONTINUES.fullmatch(words):
                return
            end, rest = phrase.end, self.sentence[phrase.end : self.stop]
            if links.is_passed_over(words, phrase.amount, rest):
                continue
            # The words since the last amount may still describe that one: "5% in constant currency, or".
            since = words[last.end() :] if (last := links.BASIS_AFTER.match(words)) else words
            basis = since if at and links.basis_in(since) else self.modifiers + self.name + link
            basis = own[0] if (own := links.BASIS_AFTER.match(rest)) else basis
            for figure in self._figure(phrase, words, basis, segment or scope.segment_after(rest), end):
                if (figure.measure, figure.basis == Basis.ADJUSTED) not in seen:
                    seen.add((figure.measure, figure.basis == Basis.ADJUSTED))
                    yield figure

    def _figure(self, phrase: Phrase, link: str, basis: str, segment: str, end: int) -> Iterator[Figure]:
        sentence, subject, rest = self.sentence, self.subject, self.sentence[end : self.stop]
        measure = _measure_for(self, phrase, link, rest)
        if not measure or self._is_of_another_time(measure, phrase, rest):
            return
        is_per_share = phrase.amount.unit == Unit.PER_SHARE and measure.key != "dividend"
        if is_per_share and not segment.islower() and not links.says_adjusted(segment):
            segment = ""
        # In "Moving to Markets, total revenue was up", the total is that segment's.
        whole = scope.says_whole(self.modifiers) and not scope.turns_to_a_segment(sentence)
        whole = whole or measure.unit == Unit.PER_SHARE
        if not (segment or whole):
            segment = scope.segment_before(sentence[: min(subject.start, phrase.start)])
        near = self.modifiers + sentence[min(subject.end, phrase.start) : end] + links.own_tail(rest)
        yield Figure(
            measure.key,
            period_in(near) or period_in(links.own_opening(self.opening_words, self.start == 0)),
            self._with_its_sign(measure, phrase, link, rest),
            Source(FoundIn.PROSE, says_whole=whole and not segment),
            self._basis(basis, rest, measure),
            segment,
        )

    def _is_of_another_time(self, measure: Measure, phrase: Phrase, rest: str) -> bool:
        """Whether the amount is last year's, or guidance amid results."""
        if links.LAST_YEAR.match(rest) and not measure.is_growth:
            return True
        return phrase.amount.unit == Unit.PERCENT and bool(re.match(r" to [\d.]+%", rest))

    def _with_its_sign(self, measure: Measure, phrase: Phrase, link: str, rest: str) -> Amount:
        if measure.unit == Unit.PERCENT:
            is_negative = links.is_a_fall(link, self.modifiers, rest)
        else:
            is_negative = measure.better > 0 and bool(links.LOSS.search(self.modifiers + self.name + link))
        return phrase.amount.negated() if is_negative and not phrase.signed else phrase.amount

    def _basis(self, words: str, rest: str, measure: Measure) -> Basis:
        if measure.key == "organic_growth":
            return Basis.UNSTATED
        opening = links.BASIS_OPENING.search(self.sentence[: self.subject.start])
        stated = links.basis_in(words) or links.basis_in(opening[0] if opening else "")
        return stated or (Basis.UNCLEAR if re.match(r",? (?:excluding|before|ex-)", rest) else Basis.UNSTATED)


def _measure_for(clause: Clause, phrase: Phrase, link: str, rest: str) -> Measure | None:
    """Returns what the subject means beside this amount, or None if the amount cannot be one of it."""
    named, unit, modifiers = clause.subject.measure, phrase.amount.unit, clause.modifiers
    measure = in_unit(named, unit)
    if (
        not measure
        or (clause.per_share_only and unit != Unit.PER_SHARE)
        or links.OF_SOMETHING_ELSE.match(rest)
    ):
        return None
    if unit == Unit.PER_SHARE and measure != named and not (phrase.for_a_share or clause.per_share_only):
        return None  # "Net income of $450" is a sum whose scale is given elsewhere.
    return _rate_for(named, measure, phrase, link, modifiers, rest) if unit == Unit.PERCENT else measure


def _rate_for(
    named: Measure, measure: Measure, phrase: Phrase, link: str, modifiers: str, rest: str
) -> Measure | None:
    if link.strip() == "by":  # "Currency will help sales by 2%."
        return None
    moves = links.ends_in_a_change(link) or bool(links.MOVE.match(rest.lstrip())) or phrase.signed
    # "Margin fell 2%" is no margin, and "sales of 20%" no growth.
    if (moves and not measure.is_growth) or (measure != named and not moves and not links.MOVE.search(link)):
        return None
    around = modifiers + link + links.own_tail(rest)
    if measure.is_growth and links.SEQUENTIAL.search(around):
        return None
    is_organic = measure.key == "revenue_growth" and "organic" in around.lower()
    return MEASURES["organic_growth"] if is_organic else measure

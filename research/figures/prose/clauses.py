"""Reads the amounts of one measure in a sentence, with their sign, basis, segment and period."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from research.figures.figure import ADJUSTED, UNCLEAR
from research.figures.measures import MEASURES, Measure, Unit, in_unit
from research.figures.prose import links, scope
from research.figures.prose.amounts import Amount, Range
from research.figures.prose.periods import period_in
from research.figures.prose.revisions import CUT, RAISED, action_between, family, revisions_in

WHOLE, PART = "whole", "part"
OWN = "own"
"""The group of a measure that only this company uses. It is kept for guidance alone."""


@dataclass(frozen=True)
class Mention:
    """One figure in a sentence."""

    measure: str
    basis: str
    """`gaap`, `adjusted`, `unclear`, or empty if it does not say."""
    amount: Range
    scope: str
    """`WHOLE` if it says so, `PART` for a product or segment, else empty."""
    segment: str = ""
    is_guidance: bool = False
    period: str = ""
    action: str = ""
    """How the sentence says that this guidance changed: one of `revisions.ACTIONS`, or empty."""


@dataclass(frozen=True)
class Subject:
    measure: Measure
    start: int
    end: int
    per_share_only: bool = False


@dataclass(frozen=True)
class Clause:
    """One measure and the words around it, from the last amount to the next measure."""

    sentence: str
    subject: Subject
    start: int
    stop: int
    ahead: int | None
    """Where the sentence starts to look ahead."""

    @property
    def opening_words(self) -> str:
        return self.sentence[self.start : self.subject.start]

    @property
    def name(self) -> str:
        return self.sentence[self.subject.start : self.subject.end]

    @property
    def modifiers(self) -> str:
        return scope.modifiers(self.opening_words)

    def amount_first(self, amount: Amount) -> Iterator[Mention]:
        """Reads "a 20% increase in adjusted EBITDA" and "$5 million of free cash flow"."""
        lead, between = (
            self.sentence[self.start : amount.start],
            self.sentence[amount.end : self.subject.start],
        )
        name = self.sentence[self.subject.start : self.subject.end + 10]
        is_a_change = links.MOVE.search(between + name)
        if amount.range.kind != Unit.PERCENT and (is_a_change or links.ends_in_a_change(lead)):
            return
        if (
            amount.range.kind == Unit.PERCENT
            and not is_a_change
            and between.strip() in ("of", "of our", "of total")
        ):
            return
        # "$0.15 in EPS" is how an effect on earnings is put, wherever the sentence names the effect.
        may_be_an_effect = amount.range.kind == Unit.PER_SHARE and between.startswith(" in ")
        context = self.sentence if may_be_an_effect else lead[-70:]
        if not links.DETACHES.search(context) and not self.subject.per_share_only:
            link = between + name if is_a_change else ""
            placed = scope.segment_after(self.sentence[self.subject.end :])
            segment = scope.name_in(scope.modifiers(links.MOVE.sub("", between))) or placed
            yield from self._mention(amount, link, between, segment, self.subject.end)

    def measure_first(self, amounts: list[Amount]) -> Iterator[Mention]:
        """Reads "sales rose 5% to $4 billion" and "net income of $9 million, or $0.30 a share"."""
        opening = self.opening_words.removesuffix(self.modifiers)
        if not amounts or links.DETACHES.search(self.modifiers):
            return
        link = self.sentence[self.subject.end : amounts[0].start]
        is_revised = re.match(r" (?:guidance|outlook|forecast)", link) and revisions_in(self.sentence)
        if links.makes_it_an_object(opening) and not is_revised:
            return
        if links.SUPERSEDED.search(self.modifiers) and not revisions_in(self.sentence):
            return
        segment = links.segment_in_link(link)
        if segment is None:
            return
        segment = segment or scope.name_in(self.modifiers)
        if both := links.BOTH_BASES.search(self.opening_words):
            for basis, amount in zip(both.groups(), self._one_for_each_basis(amounts), strict=False):
                yield from self._mention(amount, link, basis, "", amount.end)
        if both or re.search(r"\brespectively", self.sentence[amounts[0].end : self.stop]):
            return
        end, seen = self.subject.end, set()
        for at, amount in enumerate(amounts):
            words = self.sentence[end : amount.start]
            if at and not links.CONTINUES.fullmatch(words):
                return
            end, rest = amount.end, self.sentence[amount.end : self.stop]
            if links.is_passed_over(words, amount, rest):
                continue
            # The words since the last amount may still describe that one: "5% in constant currency, or".
            since = words[last.end() :] if (last := links.BASIS_AFTER.match(words)) else words
            basis = since if at and links.basis_in(since) else self.modifiers + self.name + link
            basis = own[0] if (own := links.BASIS_AFTER.match(rest)) else basis
            for mention in self._mention(amount, words, basis, segment or scope.segment_after(rest), end):
                if (mention.measure, mention.basis == ADJUSTED) not in seen:
                    seen.add((mention.measure, mention.basis == ADJUSTED))
                    yield self._against_previous(mention, amounts, at)

    def _one_for_each_basis(self, amounts: list[Amount]) -> list[Amount]:
        """Reads "70% and 71%, respectively, plus or minus 50 basis points", or one amount for both."""
        if "respectively" not in self.sentence or len(amounts) < 2:
            return amounts[:1] * 2
        first, second = amounts[:2]
        if first.range.low != first.range.high or "plus or minus" not in self.sentence:
            return [first, second]
        slack = second.range.high - second.range.middle
        return [
            replace(
                first, range=replace(first.range, low=first.range.low - slack, high=first.range.high + slack)
            ),
            second,
        ]

    def _mention(self, amount: Amount, link: str, basis: str, segment: str, end: int) -> Iterator[Mention]:
        sentence, subject = self.sentence, self.subject
        name, rest = self.name, sentence[end : self.stop]
        measure = _measure_for(subject, amount, link, self.modifiers, rest)
        if not measure:
            return
        looks_ahead = self.ahead is not None and self.ahead <= amount.start
        if (
            looks_ahead
            and amount.range.low == amount.range.high
            and links.looks_back_at(sentence, amount.start)
        ):
            return
        if not looks_ahead and (
            measure.group == OWN or re.search(r"guidance|outlook|target", name + link, re.I)
        ):
            return
        if not looks_ahead and amount.range.kind == Unit.PERCENT and re.match(r" to [\d.]+%", rest):
            return
        if links.LAST_YEAR.match(rest) and "growth" not in measure.label:
            return
        is_loss = (
            measure.unit != Unit.PERCENT
            and measure.better > 0
            and links.LOSS.search(self.modifiers + name + link)
        )
        fell = measure.unit == Unit.PERCENT and links.is_a_fall(link, self.modifiers, rest)
        value = amount.range.negated() if (is_loss or fell) and not amount.signed else amount.range
        if (
            amount.range.kind == Unit.PER_SHARE
            and measure.key != "dividend"
            and not links.says_adjusted(segment)
        ):
            segment = "" if not segment.islower() else segment
        whole = scope.says_whole(self.modifiers) or measure.unit == Unit.PER_SHARE
        segment = segment or (
            "" if whole else scope.segment_before(sentence[: min(subject.start, amount.start)])
        )
        near = self.modifiers + sentence[min(subject.end, amount.start) : end] + links.own_tail(rest)
        yield Mention(
            measure.key,
            self._basis(basis, rest, measure),
            value,
            PART if segment else WHOLE if whole else "",
            segment,
            looks_ahead,
            period_in(near) or period_in(links.own_opening(self.opening_words, self.start == 0)),
            self._action(amount) if looks_ahead else "",
        )

    def _basis(self, words: str, rest: str, measure: Measure) -> str:
        if measure.key == "organic_growth":
            return ""
        opening = links.BASIS_OPENING.search(self.sentence[: self.subject.start])
        stated = links.basis_in(words) or links.basis_in(opening[0] if opening else "")
        return stated or (UNCLEAR if re.match(r",? (?:excluding|before|ex-)", rest) else "")

    def _action(self, amount: Amount) -> str:
        said = revisions_in(self.sentence)
        named = [each for each in said if family(self.subject.measure.key) in each.measures]
        general = [each for each in said if not each.measures and each.start < amount.start]
        return (named or general)[-1].action if named or general else ""

    def _against_previous(self, mention: Mention, amounts: list[Amount], at: int) -> Mention:
        """Sets the action from earlier guidance in the sentence: "versus our prior 5% to 8%"."""
        if not mention.is_guidance or mention.action or at + 1 == len(amounts):
            return mention
        new, old = amounts[at : at + 2]
        words = self.sentence[new.end : old.start] + self.sentence[old.end : old.end + 24]
        if links.PREVIOUS.search(words) and (moved := re.match(r",? \(?(up|down) from", words)):
            return replace(mention, action=RAISED if moved[1] == "up" else CUT)
        if (
            not links.PREVIOUS.search(words)
            or new.range.unit != old.range.unit
            or new.range != mention.amount
        ):
            return mention
        return replace(mention, action=action_between(old.range, new.range))


def _measure_for(subject: Subject, amount: Amount, link: str, modifiers: str, rest: str) -> Measure | None:
    """Returns what the subject means beside this amount, or None if the amount cannot be one of it."""
    named, kind = subject.measure, amount.range.kind
    if subject.per_share_only and kind != Unit.PER_SHARE:
        return None
    measure = in_unit(named, kind)
    if not measure or links.OF_SOMETHING_ELSE.match(rest):
        return None
    if kind == Unit.PERCENT:
        moves = links.ends_in_a_change(link) or bool(links.MOVE.match(rest.lstrip())) or amount.signed
        is_a_rate = "growth" in measure.label
        if link.strip() == "by":  # "Currency will help sales by 2%."
            return None
        # "Margin fell 2%" is no margin, and "sales of 20%" no growth.
        if (moves and not is_a_rate) or (measure != named and not moves and not links.MOVE.search(link)):
            return None
        if is_a_rate and links.SEQUENTIAL.search(modifiers + link + links.own_tail(rest)):
            return None
        if measure.key == "revenue_growth" and re.search(
            "organic", modifiers + link + links.own_tail(rest), re.I
        ):
            return MEASURES["organic_growth"]
    return measure

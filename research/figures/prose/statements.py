"""Pairs each amount in a sentence with the measure that it is an amount of.

An amount belongs to the measure just after it ("$5 million of free cash flow"), or else to the last one
before it, provided that only linking words stand between. Missing a figure is better than misreading one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from research.figures import measures
from research.figures.figure import ADJUSTED, UNCLEAR
from research.figures.measures import MEASURES, Measure, Unit, in_unit
from research.figures.prose import links, scope
from research.figures.prose.amounts import Amount, Range, amounts_in
from research.figures.prose.periods import period_in
from research.figures.prose.revisions import CUT, KEPT, NARROWED, RAISED, family, revisions_in

WHOLE, PART = "whole", "part"
OWN = "own"
"""The group of a measure that only this company uses. It is kept for guidance alone."""

_LOOSE_NAME = re.compile(r"\b(?:earnings|loss|earned|operating results|(?P<bare>guidance|outlook))\b", re.I)
_OWN_MEASURE = re.compile(r"\b(?:(?P<rate>growth)|expenses?)\b")
_HAS_FIGURES = re.compile(r"[$€£] ?\(?[\d.]|\d ?(?:%|per ?cent|cents|[mb]illion)|digit|teens?\b|\d0s\b")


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
class _Subject:
    measure: Measure
    start: int
    end: int
    per_share_only: bool = False


def has_figures(text: str) -> bool:
    return bool(_HAS_FIGURES.search(text))


def per_share_measure(text: str) -> str:
    """Returns the measure that a document means by a bare "a share": FFO for a property company, else EPS."""
    return "ffo_per_share" if text.count("FFO") >= 3 else "eps"


def mentions_in(sentence: str, is_guidance: bool) -> Iterator[Mention]:
    """Yields the sentence's guidance, or else its results."""
    return (each for each in statements_in(sentence, is_guidance) if each.is_guidance == is_guidance)


def statements_in(sentence: str, in_outlook: bool = False, per_share: str = "eps") -> list[Mention]:
    """Returns the figures that the sentence states.

    `in_outlook` makes guidance of a figure with no verb, as in a list. `per_share` is the measure that the
    company means by a bare "guidance of $2 a share".
    """
    if not has_figures(sentence) or links.SET_ASIDE.search(sentence):
        return []
    sentence = " ".join(links.FOOTNOTE.sub("", sentence).split())
    cue = links.forward_cue(sentence)
    ahead = 0 if in_outlook and not links.PAST.search(sentence[:cue]) else cue
    if ahead is None:
        amounts = amounts_in(sentence, ranges=False)
    else:
        amounts = amounts_in(sentence[:ahead], ranges=False) + [
            a for a in amounts_in(sentence) if a.start >= ahead
        ]
    found: list[Mention] = []
    read_to = 0
    subjects = _subjects(sentence, per_share)
    for subject, following in zip(subjects, [*subjects[1:], None], strict=False):
        stop = following.start if following else len(sentence)
        before = [amount for amount in amounts if read_to <= amount.start and amount.end <= subject.start]
        after = [amount for amount in amounts if subject.end <= amount.start < stop]
        clause = _Clause(sentence, subject, before[-1].end if before else read_to, stop, ahead)
        if before and links.LEADS_TO_ITS_MEASURE.fullmatch(clause.opening_words):
            stated = list(replace(clause, start=read_to).amount_first(before[-1]))
            read_to = subject.end
        else:
            stated = list(clause.measure_first(after))
            read_to = after[0].end if stated else clause.start
        found += [_in_sentence(each, found, sentence, ahead) for each in stated]
    is_told = any(each.measure == "tariff_costs" for each in found)
    return found if is_told else [*found, *_cost_of_tariffs(sentence, amounts, ahead)]


def _cost_of_tariffs(sentence: str, amounts: list[Amount], ahead: int | None) -> Iterator[Mention]:
    """Reads "tariffs will cost us $50 million": the one measure that is itself an effect on others."""
    for amount in amounts:
        is_named = links.TARIFFS.search(sentence, 0, amount.start) or re.match(
            r" (?:of|in) tariff(?:\S* costs|s)\b", sentence[amount.end :]
        )
        if amount.range.kind == Unit.MONEY and is_named:
            looks_ahead = ahead is not None and ahead <= amount.start
            period = period_in(sentence.partition(",")[0]) or period_in(sentence[amount.end :])
            yield Mention("tariff_costs", "", amount.range, WHOLE, "", looks_ahead, period)
            return


def _subjects(sentence: str, per_share: str) -> list[_Subject]:
    named = [_Subject(each.measure, each.start, each.end) for each in measures.mentions(sentence)]
    for loose in _LOOSE_NAME.finditer(sentence):
        near = 60 if loose["bare"] else 0
        if not any(each.start <= loose.start() < each.end + near for each in named):
            key = per_share if loose["bare"] else "net_income"
            named.append(
                _Subject(MEASURES[key], *loose.span(), per_share_only=loose[0].lower() != "earnings")
            )
    named += _own_measures(sentence, named)
    if per_share != "eps":  # A property company's "sales" are of buildings.
        named = [each for each in named if sentence[each.start : each.end].lower() != "sales"]
    named.sort(key=lambda each: each.start)
    # In "funds from operations (FFO)" and "EPS to be a loss of", the second name only repeats the first.
    return [
        each
        for last, each in zip([None, *named], named, strict=False)
        if not (last and links.restates(sentence[last.end : each.start], sentence[each.start : each.end]))
    ]


def _own_measures(sentence: str, named: list[_Subject]) -> Iterator[_Subject]:
    """Yields the measures that the table lacks, by their form: "loan growth", "freight expense"."""
    for noun in _OWN_MEASURE.finditer(sentence):
        words = scope.modifiers(sentence[: noun.start()])
        name, start = scope.name_in(words), noun.start() - len(words)
        is_a_name = (
            name
            and len(name.split()) <= 3
            and words.rstrip().endswith(name)
            and not links.MOVE.search(name)
            and not name.startswith("other")
        )
        if is_a_name and not any(start < each.end and each.start < noun.end() for each in named):
            key = f"{name if name.isupper() else name.lower()} {noun[0].lower()}"[:60]
            unit = Unit.PERCENT if noun["rate"] else Unit.MONEY
            yield _Subject(Measure(key, key, unit, OWN, 0, 0), noun.start() - len(name) - 1, noun.end())


def _in_sentence(mention: Mention, earlier: list[Mention], sentence: str, ahead: int | None) -> Mention:
    """Fills in a period that the sentence names once for several figures."""
    alike = [each.period for each in earlier if each.is_guidance == mention.is_guidance]
    if mention.period or alike:
        return replace(mention, period=mention.period or alike[-1])
    is_mixed = ahead and has_figures(sentence[:ahead])
    words = (sentence[ahead:] if mention.is_guidance else sentence[:ahead]) if is_mixed else sentence
    return replace(mention, period=period_in(words))


@dataclass(frozen=True)
class _Clause:
    """One measure and the words around it, from the last amount to the next measure."""

    sentence: str
    subject: _Subject
    start: int
    stop: int
    ahead: int | None
    """Where the sentence starts to look ahead."""

    @property
    def opening_words(self) -> str:
        return self.sentence[self.start : self.subject.start]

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
        if not links.DETACHES.search(lead[-70:]) and not self.subject.per_share_only:
            link = between + name if is_a_change else ""
            placed = scope.segment_after(self.sentence[self.subject.end :])
            segment = scope.name_in(scope.modifiers(links.MOVE.sub("", between))) or placed
            yield from self._mention(amount, link, between, segment, self.subject.end)

    def measure_first(self, amounts: list[Amount]) -> Iterator[Mention]:
        """Reads "sales rose 5% to $4 billion" and "net income of $9 million, or $0.30 a share"."""
        opening = self.opening_words.removesuffix(self.modifiers)
        if not amounts or links.makes_it_an_object(opening) or links.DETACHES.search(self.modifiers):
            return
        link = self.sentence[self.subject.end : amounts[0].start]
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
            basis = since if at and links.basis_in(since) else self.modifiers + link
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
        name, rest = sentence[subject.start : subject.end], sentence[end : self.stop]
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
        words = self.sentence[new.end : old.start] + self.sentence[old.end : old.end + 12]
        if (
            not links.PREVIOUS.search(words)
            or new.range.unit != old.range.unit
            or new.range != mention.amount
        ):
            return mention
        return replace(mention, action=action_between(old.range, new.range))


def action_between(old: Range, new: Range) -> str:
    """Returns how guidance moved from one range to the next, by their middles."""
    if new.middle != old.middle:
        return RAISED if new.middle > old.middle else CUT
    return NARROWED if new.low > old.low else KEPT


def _measure_for(subject: _Subject, amount: Amount, link: str, modifiers: str, rest: str) -> Measure | None:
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

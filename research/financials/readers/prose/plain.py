"""States the guidance in a plain sentence: the company as subject, and for each measure one amount.

Every word from the subject to the end of an amount's clause has to be a known one. A sentence with any
other word there is only quoted, so no rule is needed for what else a sentence can mean.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from research.financials.figure import Action, Basis, Figure, FoundIn, Source
from research.financials.readers.prose import links, scope
from research.financials.readers.prose.revisions import Revision, action_between, revisions_in
from research.financials.readers.prose.sentence import Habits, subjects_in
from research.text.amounts import Amount, Unit
from research.text.measures import MEASURES, Measure, Mention, family, in_unit, mentions
from research.text.periods import PERIOD_WORD, UNNAMED, period_in
from research.text.ranges import Phrase, amounts_in

_ANYWHERE = """
a an the our its of in for on to be is are will now still again currently also both total consolidated
overall company companywide enterprise basis gaap non adjusted adj core normalized reported diluted fully
net effective nareit guidance outlook forecast range ranges all approximately about around roughly
"""
_BEFORE_A_MEASURE = """
we it re management and so but then finally lastly additionally further therefore accordingly thus next that
as result summary addition specifically together looking turning moving ahead forward at with have has ve
expect expects expecting anticipate anticipates anticipating project projects projecting forecasts
forecasting estimate estimates estimating see plan planning guiding targeting continue continues would believe
generate deliver achieve report grow raise raises raised raising increase increases increased increasing lower
lowers lowered lowering reducing reduced narrow narrows narrowed narrowing tightening reaffirm reaffirms
reaffirmed reaffirming affirming reiterate reiterates reiterated reiterating maintain maintains maintained
maintaining update updates updated updating revised revising providing initiating introducing issuing
announced assumes however nevertheless new following follows expected estimated projected
"""
_BEFORE_AN_AMOUNT = """
expected projected anticipated estimated forecasted planned should come remain remains between within from
at by and rate ranging reach new been has was raised lowered narrowed updated revised unchanged loss over
organically attributable common shareholders stockholders continuing operations
"""
_AFTER_AN_AMOUNT = "over y yoy growth organic organically per share"
_IN_A_REVISION = """
been was cut cuts cutting tightened keeping holding confirming unchanged earnings financial top bottom line
low high upper end ends midpoint midpoints previous previously issued targets expectations guide remains not
changed
"""
_OPENING, _LINK, _TAIL, _REVISION = (
    frozenset(f"{_ANYWHERE} {words}".split())
    for words in (_BEFORE_A_MEASURE, _BEFORE_AN_AMOUNT, _AFTER_AN_AMOUNT, _BEFORE_A_MEASURE + _IN_A_REVISION)
)

_BREAK = re.compile(r"[;:(]|,(?! 20\d\d\b)|\.$| [-–—]+ |\b(?:and|or)\b")
_GIVES_A_REASON = (
    r"based (?:up)?on|given|due to|because|despite|considering|assuming|reflecting|driven by|in light of|"
    r"as a result of|with|as"
)
_A_REASON = re.compile(
    rf"\W*(?:(?:and|so|now) )?(?:(?:{_GIVES_A_REASON})\b(?! (?:to|for|it rel|regard|respect))|"
    r"(?:accounting for|taking|putting|bringing)\b)",
    re.I,
)
_COMPARES = r"compared|versus|vs|(?:from|over)(?= (?:\W?\d|last|(?:the|our) pr|a year|fiscal))"
_ENDS_A_CLAUSE = re.compile(rf"{_BREAK.pattern}|\b(?:{_GIVES_A_REASON}|{_COMPARES}|which|representing)\b")
_ENDS_A_REVISION = re.compile(
    rf"[,;.$]|\d+(?:\.\d+)?%|\b(?:to|by|{_GIVES_A_REASON}|and (?=we|now)|while|but|that|which)\b", re.I
)
_OPENS_ANOTHER = re.compile(r"\b(?:which|that|includ\w+|reflect\w+|assum\w+|impl[iy]\w+|while|but)\b")
_QUALIFIES = re.compile(
    r"\b(?:ex(?:clu\w+)?|before|without|absent|if|constant|neutral|respectively|minus)\b", re.I
)
_THE_YEAR_BEFORE = re.compile(r"(?:last|prior|previous)[- ](?:fiscal )?year|year[- ](?:ago|earlier|over)")
_A_NAME = re.compile(r"(?<=[a-z\d,] )(?:[A-Z][\w&-]* )+$")
_A_STEP = re.compile(r"(?<!range )(?<!ranging )\b(?:from|by) (?:a range of |about |approximately )?$")


@dataclass(frozen=True)
class Stated:
    figures: list[Figure]
    """A period that the sentence does not name is `UNNAMED`."""
    is_whole: bool
    """No measure with an amount was left unread."""


def guidance_in_sentence(sentence: str, habits: Habits, names: Sequence[str], *, is_listed: bool) -> Stated:
    """Reads a sentence up to its first measure that is not plain.

    `names` are the company's. `is_listed` makes guidance of a sentence with no verb.
    """
    sentence = " ".join(links.FOOTNOTE.sub("", sentence).split())
    phrases = amounts_in(sentence, currency=habits.currency)
    named = subjects_in(sentence, habits)
    # "Capex was $14 million, and we expect" starts afresh.
    afresh = re.match(r".*?\b(?:was|were)\b.*?,? and (?=we\b)", sentence)
    start = 0
    if afresh and links.forward_cue(afresh[0]) is None and not scope.segments_named(afresh[0]):
        start = afresh.end()
    if not is_listed and any(start <= each.start < (links.forward_cue(sentence) or 0) for each in phrases):
        return Stated([], is_whole=False)
    named = [each for each in named if each.start >= start and phrases and each.start < phrases[-1].end + 25]
    found: list[Figure] = []
    for mention, stop in zip(named, [*(each.start for each in named[1:]), len(sentence)], strict=False):
        own = [each for each in phrases if start <= each.start < stop]
        item = _Item(sentence, mention, start, stop, names, found[-1] if found else None)
        figures, start = item.read(own)
        if not figures:
            return Stated(found, is_whole=False)
        found += figures
    # "Sales of $5 million and EPS of $0.10 for the year" names its one period last.
    last = found[-1].period if found and found[-1].period == period_in(sentence) else UNNAMED
    return Stated([replace(each, period=each.period or last) for each in found], bool(found))


def is_a_plain_revision(sentence: str, revision: Revision, names: Sequence[str]) -> bool:
    """Whether it names only periods and measures, as "raising our outlook for Cloud" does not."""
    tail = _ENDS_A_REVISION.split(sentence[revision.end :])[0]
    # In "Cloud guidance was raised", its subject stands before it.
    is_passive = re.match(r"(?i)guid|outlook|forecast|target|expect|proj", sentence[revision.start :])
    subject = scope.modifiers(sentence[: revision.start]) if is_passive else ""
    words = links.FOOTNOTE.sub("", subject + sentence[revision.start : revision.end] + tail)
    for mention in reversed(mentions(words)):
        words = words[: mention.start] + words[mention.end :]
    if revision.measures and revision.measures[0] not in MEASURES:  # The company's own name for one.
        words = re.sub(re.escape(revision.measures[0]), "", words, flags=re.I)
    is_of_a_segment = scope.segment_before(sentence[: revision.start])
    return not is_of_a_segment and _all_known(links.MOVE.sub("", words), _REVISION, names)


def _all_known(words: str, known: frozenset[str], names: Sequence[str] = ()) -> bool:
    found = _words(words)
    for name in filter(None, map(_words, names)):  # "Acme" stands for Acme Services, and "Services" does not.
        while name[0] in found:
            at = found.index(name[0])
            for word in name:
                if found[at : at + 1] != [word]:
                    break
                del found[at]
    return all(word in known or PERIOD_WORD.fullmatch(word) for word in found)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|[$%]", re.sub(r"['’]s\b", "", text.lower()))


@dataclass(frozen=True)
class _Item:
    """One measure in a sentence, with the words from the last amount to the next measure."""

    sentence: str
    mention: Mention
    start: int
    stop: int
    names: Sequence[str]
    previous: Figure | None

    @property
    def name(self) -> str:
        return self.sentence[self.mention.start : self.mention.end]

    def read(self, phrases: list[Phrase]) -> tuple[list[Figure], int]:
        """Returns its figures, or none if it is not plain, and where they end."""
        sentence, mention = self.sentence, self.mention
        before = [each for each in phrases if each.end <= mention.start]
        after = [each for each in phrases if each.start >= mention.end]
        between = sentence[before[-1].end : mention.start] if before else ""
        if before and self._leads_to_it(before[-1], between):
            phrase, end = before[-1], mention.end
            opening, link = sentence[self.start : phrase.start] + between, " of "
        elif found := self._first_level(after):
            (phrase, link), end = found, found[0].end
            opening = sentence[self.start : mention.start]
        else:
            return [], self.start
        rest = sentence[end : self.stop]
        tail = _ENDS_A_CLAUSE.split(rest)[0]
        if both := links.BOTH_BASES.search(opening):
            opening, rest = opening[: both.start()], re.sub("respectively|plus or minus", "", rest)
        figure = self._figure(phrase, opening, link, tail, rest)
        later = [each for each in after if each.start >= end]
        if figure and both and "respectively" in sentence and later:
            return list(_for_each_basis(figure, later[0].amount, sentence)), later[0].end
        if not figure or both or self._is_broken_off(phrase, link, later):
            return [], self.start
        figure = replace(figure, action=self._action(figure, phrase, later))
        if later and re.fullmatch(r",? or ", sentence[end : later[0].start]):  # "Or $0.30 a share".
            rest = sentence[later[0].end : self.stop]
            per_share = self._figure(later[0], opening, link, _ENDS_A_CLAUSE.split(rest)[0], rest)
            if per_share and (figure.measure, per_share.measure) == ("net_income", "eps"):
                return [replace(figure, period=per_share.period), per_share], later[0].end
        return [figure], end + len(tail)

    def _leads_to_it(self, phrase: Phrase, between: str) -> bool:
        """Whether the amount stands first, as in "$5 million of free cash flow" and "7% sales growth"."""
        if phrase.amount.unit == Unit.PERCENT:
            return self.name.endswith("growth") and between in (" ", " adjusted ")
        return phrase.amount.unit == Unit.MONEY and bool(re.fullmatch(r" (?:of|in) (?:\S+ ){0,2}", between))

    def _first_level(self, phrases: list[Phrase]) -> tuple[Phrase, str] | None:
        """Returns the amount and the words that lead to it, past a step such as "by $0.10" or "from $5"."""
        link, end = "", self.mention.end
        for phrase in phrases:
            words, end = self.sentence[end : phrase.start], phrase.end
            if link and not re.match(r",? to\b", words):
                return None
            link += words
            grows_by = phrase.amount.unit == Unit.PERCENT and words.endswith("by ")
            if (grows_by and links.MOVE.search(link)) or not _A_STEP.search(words):
                return phrase, link
        return None

    def _figure(self, phrase: Phrase, opening: str, link: str, tail: str, rest: str) -> Figure | None:
        opening, segment = self._without_its_segment(opening)
        lead = self._plain_lead(opening)
        is_plain = _all_known(links.MOVE.sub("", link), _LINK, self.names) and _all_known(tail, _TAIL)
        # What follows "up 8%" or "which includes" is about that, and not about the amount.
        is_qualified = _QUALIFIES.search(re.split(r"\b(?:up|down|which includes)\b(?! from)", rest)[0])
        if lead is None or not is_plain or is_qualified or not self._is_the_new_level(phrase, link):
            return None
        if self.previous and self.previous.segment and not (segment or scope.says_whole(opening)):
            return None
        described = scope.modifiers(opening) + self.name + link + tail
        measure = self._measure(phrase, link, described, rest)
        if not measure:
            return None
        is_a_fall = measure.is_growth and links.is_a_fall(link, "", "")
        is_a_loss = measure.better > 0 and links.LOSS.search(self.name + link)
        amount = phrase.amount.negated() if (is_a_fall or is_a_loss) and not phrase.signed else phrase.amount
        basis = links.basis_in(described) or links.basis_in(" ".join(re.findall(r"[\w-]+ basis", lead)))
        period = period_in(f"{lead} {link} {tail}") or (self.previous.period if self.previous else UNNAMED)
        source = Source(FoundIn.PROSE, says_whole=not segment and scope.says_whole(described))
        return Figure(measure.key, period, amount, source, basis, segment, is_guidance=True)

    def _without_its_segment(self, opening: str) -> tuple[str, str]:
        """Takes a proper name, as in "we expect Cloud revenue", out of the words before the measure."""
        match = _A_NAME.search(opening)
        if not match or family(self.mention.measure.key) not in scope.BY_SEGMENT:
            return opening, ""
        if _all_known(match[0], _OPENING, self.names):
            return opening, ""
        segment = " ".join(word for word in match[0].split() if not _all_known(word, _OPENING))
        return opening.replace(f"{segment} ", ""), segment

    def _plain_lead(self, opening: str) -> str | None:
        """Returns the words before the measure, less a reason or a list's other items. None if in doubt."""
        *earlier, own = _BREAK.split(opening)
        aside = [each for each in earlier if not _all_known(each, _OPENING, self.names)]
        if not _all_known(own, _OPENING, self.names) or _QUALIFIES.search(opening):
            return None
        if aside and scope.segment_before(opening):
            return None
        if aside and self.previous and _OPENS_ANOTHER.search(opening):
            return None
        if aside and not self.previous and not (_A_REASON.match(aside[0]) and re.search(r"\bwe\b", opening)):
            return None
        lead = ",".join(each for each in (*earlier, own) if each not in aside)
        return None if period_in(" ".join(aside)) and not period_in(lead) and self.previous else lead

    def _is_the_new_level(self, phrase: Phrase, link: str) -> bool:
        """Whether the amount is neither a result nor, as in "we cut our guidance $5 million", a step."""
        own = re.split(r"\b[Ww]e\b", self.sentence[self.start : phrase.start])[-1]
        if re.search(r"(?i)\b(?:rais|increas|lower|reduc)(?:e|es|ed|ing)\b.*(?:guidance|outlook)", own):
            return bool(re.search(r"\bto\b", link))
        # A list has no subject, so "we ended the year at 9%" needs a word of its own that looks ahead.
        before = self.sentence[: phrase.start]
        if re.search(r"(?i)\b(?:we|it)\b", before) and links.forward_cue(before) is None:
            return bool(revisions_in(before))
        return bool(link.strip()) and not links.PAST.search(own)

    def _is_broken_off(self, phrase: Phrase, link: str, later: list[Phrase]) -> bool:
        """Whether the words promise a range that was not read whole, as when a speaker stumbles."""
        amount, words = phrase.amount, self.sentence[phrase.start : phrase.end]
        if "--" in self.sentence[phrase.start : phrase.end + 3]:
            return True
        if later and later[0].amount.unit == amount.unit:  # "EPS of $1 and $2", but not "and $2 of capex".
            around = self.sentence[phrase.end : later[0].start], self.sentence[later[0].end :][:4]
            if around[0] == " and " and around[1] not in (" of ", " in "):
                return True
        if amount.is_range:
            ends = [float(each) for each in re.findall(r"[\d.]*\d", words)]
            descends = amount.unit == Unit.PERCENT and len(ends) == 2 and ends[0] > ends[1] and "to" in words
            return descends and not (phrase.signed or links.MOVE.search(link))
        moves = links.MOVE.search(link) or revisions_in(self.sentence)
        return "between" in link.split()[-2:] or ("from" in link.split() and not moves)

    def _measure(self, phrase: Phrase, link: str, described: str, rest: str) -> Measure | None:
        """Returns what the measure's name means beside this amount, or None if that is in doubt."""
        named, unit = self.mention.measure, phrase.amount.unit
        measure, moves = in_unit(named, unit), links.ends_in_a_change(link)
        if not measure or (unit == Unit.PER_SHARE and measure != named and not phrase.for_a_share):
            return None
        if self.name.lower() in ("earnings", "loss") and measure.key != "eps":
            return None
        if not measure.is_growth:
            return None if moves or named.is_growth or "organic" in described else measure
        is_growth = named.is_growth or moves or phrase.signed or "growth" in described  # Not "sales of 20%".
        if not is_growth or not self._is_on_the_year(link + rest) or "core" in described.lower():
            return None
        if "organic" in described.lower():
            return MEASURES["organic_growth"] if family(measure.key) == "revenue" else None
        return measure

    def _is_on_the_year(self, words: str) -> bool:
        """Whether growth is on the year before. Only that of sales and earnings is so without saying."""
        if links.SEQUENTIAL.search(self.sentence):
            return False
        if _THE_YEAR_BEFORE.search(words):
            return True
        is_compared = re.search(rf"\b(?:{_COMPARES})\b(?! \d+%)", words) and not links.PREVIOUS.search(words)
        is_usual = family(self.mention.measure.key) in ("revenue", "comparable_sales", "eps")
        return not is_compared and (is_usual or period_in(self.sentence).is_year)

    def _action(self, figure: Figure, phrase: Phrase, later: list[Phrase]) -> Action:
        """Returns the change that the sentence announces, or that its "versus our prior $5" shows."""
        said = [each for each in revisions_in(self.sentence) if each.start < phrase.start]
        for last in said[-1:]:
            is_its_own = not last.measures and last.end >= self.start
            if is_its_own or family(self.mention.measure.key) in last.measures:
                return last.action
        if not later or figure.amount != phrase.amount or later[0].amount.unit != phrase.amount.unit:
            return Action.NONE
        words = self.sentence[phrase.end : later[0].start] + self.sentence[later[0].end :][:24]
        return action_between(later[0].amount, figure.amount) if links.PREVIOUS.search(words) else Action.NONE


def _for_each_basis(gaap: Figure, adjusted: Amount, sentence: str) -> Iterator[Figure]:
    """Reads "70% and 71%, respectively, plus or minus 50 basis points"."""
    point, slack = gaap.amount, adjusted.high - adjusted.middle
    if "plus or minus" in sentence and not point.is_range:
        point = replace(point, low=point.low - slack, high=point.high + slack)
    gaap = replace(gaap, source=replace(gaap.source, says_whole=not gaap.segment))
    yield replace(gaap, amount=point, basis=Basis.GAAP)
    yield replace(gaap, amount=adjusted, basis=Basis.ADJUSTED)

"""Pairs each result in a sentence with the measure that it is an amount of.

An amount belongs to the measure just after it ("$5 million of free cash flow"), or else to the last one
before it, provided that only linking words stand between. Missing a figure is better than misreading one.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from research.financials.figure import Figure
from research.financials.readers.prose import links
from research.financials.readers.prose.clauses import Clause
from research.text.currencies import usual_currency
from research.text.measures import MEASURES, Mention, family, mentions
from research.text.periods import period_in
from research.text.ranges import amounts_in, has_amount

_LOOSE_NAME = re.compile(r"\b(?:earnings|loss|earned|operating results)\b", re.I)
_A_BAND = re.compile(r"digit|teens?\b|\b\d0s\b")


@dataclass(frozen=True)
class Habits:
    """What a document leaves unsaid in each sentence."""

    currency: str = ""
    is_a_landlord: bool = False

    @classmethod
    def of(cls, text: str) -> "Habits":
        """A company that speaks of funds from operations at least as often as of EPS is a landlord."""
        named = Counter(family(each.measure.key) for each in mentions(text))
        is_a_landlord = named["ffo"] + named["affo_per_share"] >= max(named["eps"], 1)
        return cls(usual_currency(text), is_a_landlord)


def has_figures(text: str) -> bool:
    return has_amount(text) or bool(_A_BAND.search(text))


def results_in_sentence(sentence: str, habits: Habits) -> list[Figure]:
    """Returns the results that the sentence states before it starts to look ahead."""
    if not has_figures(sentence) or links.SET_ASIDE.search(sentence):
        return []
    sentence = " ".join(links.FOOTNOTE.sub("", sentence).split())
    sentence = sentence[: links.forward_cue(sentence)]
    # A result has no range: "$2 million to $40 million" is a change and a level.
    phrases, subjects = (
        amounts_in(sentence, ranges=False, currency=habits.currency),
        subjects_in(sentence, habits),
    )
    found: list[Figure] = []
    read_to = 0
    for subject, stop in zip(subjects, [*(each.start for each in subjects[1:]), len(sentence)], strict=False):
        before = [each for each in phrases if read_to <= each.start and each.end <= subject.start]
        after = [each for each in phrases if subject.end <= each.start < stop]
        clause = Clause(sentence, subject, before[-1].end if before else read_to, stop)
        if before and links.LEADS_TO_ITS_MEASURE.fullmatch(clause.opening_words):
            stated = list(replace(clause, start=read_to).amount_first(before[-1]))
            read_to = subject.end
        else:
            stated = list(clause.measure_first(after))
            read_to = after[0].end if stated else clause.start
        found += [_in_sentence(each, found, sentence) for each in stated]
    return found


def subjects_in(sentence: str, habits: Habits) -> list[Mention]:
    """Returns the measures that the sentence names, in order."""
    named = mentions(sentence)
    for loose in _LOOSE_NAME.finditer(sentence):
        if not any(each.start <= loose.start() < each.end for each in named):
            named.append(Mention(MEASURES["net_income"], *loose.span()))
    if habits.is_a_landlord:  # Its "sales" are of buildings.
        named = [each for each in named if sentence[each.start : each.end].lower() != "sales"]
    named.sort(key=lambda each: each.start)
    # In "funds from operations (FFO)" and "EPS to be a loss of", the second name only repeats the first.
    return [
        each
        for last, each in zip([None, *named], named, strict=False)
        if not (last and links.restates(sentence[last.end : each.start], sentence[each.start : each.end]))
    ]


def _in_sentence(figure: Figure, earlier: list[Figure], sentence: str) -> Figure:
    """Fills in a period, or a segment, that the sentence names once for several figures."""
    if earlier and not (figure.segment or figure.source.says_whole) and re.search(r"\bsegment\b", sentence):
        figure = replace(figure, segment=earlier[-1].segment)
    return replace(figure, period=figure.period or (earlier[-1].period if earlier else period_in(sentence)))

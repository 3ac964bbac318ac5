"""Pairs each amount in a sentence with the measure that it is an amount of.

An amount belongs to the measure just after it ("$5 million of free cash flow"), or else to the last one
before it, provided that only linking words stand between. Missing a figure is better than misreading one.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from research.figures import measures
from research.figures.measures import MEASURES, Measure, Unit
from research.figures.prose import links, scope
from research.figures.prose.amounts import Amount, amounts_in
from research.figures.prose.clauses import OWN, PART, WHOLE, Clause, Mention, Subject
from research.figures.prose.periods import period_in

_LOOSE_NAME = re.compile(r"\b(?:earnings|loss|earned|operating results|(?P<bare>guidance|outlook))\b", re.I)
_OWN_MEASURE = re.compile(r"\b(?:(?P<rate>growth)|expenses?)\b")
_NO_NAME = re.compile(rf"^other|year|{links.MOVE.pattern}", re.I)
_HAS_FIGURES = re.compile(r"[$€£] ?\(?[\d.]|\d ?(?:%|per ?cent|cents|[mb]illion)|digit|teens?\b|\d0s\b")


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
        clause = Clause(sentence, subject, before[-1].end if before else read_to, stop, ahead)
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


def _subjects(sentence: str, per_share: str) -> list[Subject]:
    named = [Subject(each.measure, each.start, each.end) for each in measures.mentions(sentence)]
    named += list(_own_measures(sentence, named))
    for loose in _LOOSE_NAME.finditer(sentence):
        near = 60 if loose["bare"] else 0
        if not any(each.start <= loose.start() < each.end + near for each in named):
            key = per_share if loose["bare"] else "net_income"
            named.append(Subject(MEASURES[key], *loose.span(), per_share_only=loose[0].lower() != "earnings"))
    if per_share != "eps":  # A property company's "sales" are of buildings.
        named = [each for each in named if sentence[each.start : each.end].lower() != "sales"]
    named.sort(key=lambda each: each.start)
    # In "funds from operations (FFO)" and "EPS to be a loss of", the second name only repeats the first.
    return [
        each
        for last, each in zip([None, *named], named, strict=False)
        if not (last and links.restates(sentence[last.end : each.start], sentence[each.start : each.end]))
    ]


def _own_measures(sentence: str, named: list[Subject]) -> Iterator[Subject]:
    """Yields the measures that the table lacks, by their form: "loan growth", "freight expense"."""
    for noun in _OWN_MEASURE.finditer(sentence):
        words = scope.modifiers(sentence[: noun.start()])
        name, start = scope.name_in(words), noun.start() - len(words)
        is_a_name = len(name.split()) <= 3 and words.rstrip().endswith(name) and not _NO_NAME.search(name)
        is_named = name or (not noun["rate"] and re.search("total|adjusted", words))
        if is_a_name and is_named and not any(start < each.end and each.start < noun.end() for each in named):
            key = f"{name if name.isupper() else name.lower()} {noun[0]}".strip()[:60]
            unit = Unit.PERCENT if noun["rate"] else Unit.MONEY
            yield Subject(Measure(key, key, unit, OWN, 0, 0), max(0, noun.end() - len(key)), noun.end())


def _in_sentence(mention: Mention, earlier: list[Mention], sentence: str, ahead: int | None) -> Mention:
    """Fills in a period, or a segment, that the sentence names once for several figures."""
    if earlier and earlier[-1].segment and not mention.scope and re.search(r"\bsegment\b", sentence):
        mention = replace(mention, scope=PART, segment=earlier[-1].segment)
    alike = [each.period for each in earlier if each.is_guidance == mention.is_guidance]
    if mention.period or alike:
        return replace(mention, period=mention.period or alike[-1])
    is_mixed = ahead and has_figures(sentence[:ahead])
    words = (sentence[ahead:] if mention.is_guidance else sentence[:ahead]) if is_mixed else sentence
    return replace(mention, period=period_in(words))

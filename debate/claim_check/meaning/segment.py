"""Finds a figure given to the wrong subject: a part for the whole, or two that have changed places."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations

from debate.claim_check.matching import interchangeable
from debate.claim_check.meaning.measure import measure_of, subject_of
from debate.claim_check.meaning.terms import naming_words, subject_words, terms_in
from debate.claim_check.statements import MARK, REACH, Statement
from debate.claim_check.words import stems_of

WHOLE = re.compile(
    r"\b(?:total|overall|consolidated|company-?wide|firm-?wide|worldwide|global|as a whole"
    r"|(?<!the )company(?= (?:revenue|sales)))\b",
    re.I,
)
# Words that mark a part wherever they stand in a subject.
PART = re.compile(
    r"\b(?:segment(?! (?:margin|profit|income))|division|business(?=,)|unit(?! (?:sales|volume))|region"
    r"|domestic|international"
    r"|overseas|online|digital|e-?commerce|subscription|wholesale|U\.S\.|Americas?|EMEA|APAC|Europe|Asia"
    r"|China)(?!\w)",
    re.I,
)
# How a pool's item names its segment, in the brackets that close it.
LABEL = re.compile(r"; segment: ([^;]+?)(?:;|\)$)")
OPENING = re.compile(r"(?:In|For|At|Within|Across|Looking at|Turning to) [^,]+,|[^,:]{1,30}(?::| [-–—] )")
SPLIT_BY_SEGMENT = {"revenue", "operating_income", "comparable_sales"}
# Words that may stand before a measure's name without narrowing it.
NEUTRAL = frozenset(
    stems_of(
        """net gross gaap non adjusted core organic operational operating underlying annual annualized average
        consolidated global worldwide enterprise group firm systemwide system best highest time all today
        results highlights segment strong healthy exceptional outstanding solid drove drive produce bring
        brought saw show give gave get got had fx neutral pro forma trailing ttm ytd cumulative actual
        cash same store""",
    )
)
Pair = tuple[Statement, Sequence[Statement]]
"""A figure of the claim, and every place where the evidence has it."""


def part_for_whole(claimed: Statement, source: Statement) -> str | None:
    mine, theirs = subject_of(claimed), _subject(source)
    if WHOLE.search(theirs) and not PART.search(theirs):
        return None
    said_whole = bool(WHOLE.search(mine) or "as a whole" in claimed.lead)
    part = _part(theirs, said_whole) or _part_named_earlier(source, said_whole) or _labelled_part(source)
    if not part or naming_words(part) & set(stems_of(claimed.item)):
        return None
    terms = measure_of(claimed)
    bare = any(term.lines <= SPLIT_BY_SEGMENT for term in terms) and not _narrowed(claimed, mine)
    if bare or (said_whole and not PART.search(claimed.sentence) and not _names(claimed.sentence)):
        return f'for "{subject_words(part)}", not for the whole company'
    return None


def whole_for_part(claimed: Statement, source: Statement) -> str | None:
    whole, part = WHOLE.search(_subject(source)), PART.search(subject_of(claimed))
    if not whole or not part or WHOLE.search(claimed.sentence) or PART.search(_subject(source)):
        return None
    if whole[0].lower() in ("total", "overall") or part[0].lower() in source.item.lower():
        return None  # A segment has a total too.
    return f'as "{whole[0]}", not for "{part[0]}"'


def _part_named_earlier(source: Statement, said_whole: bool) -> str:
    """Finds the part in "In our international business, revenue rose 5%"."""
    marked = PART.search(source.lead) if MARK not in source.lead and not WHOLE.search(source.lead) else None
    opening = OPENING.match(source.lead)
    if marked and opening and marked.end() <= opening.end():
        return opening[0].strip(",:-–— ")
    return marked[0] if marked and said_whole else ""


def _labelled_part(source: Statement) -> str:
    label = LABEL.search(source.item[-REACH:])
    return label[1] if label else ""


def _subject(source: Statement) -> str:
    return source.lead.partition("|")[0] if "|" in source.lead else subject_of(source)


def _part(subject: str, said_whole: bool) -> str:
    """Returns the words of the source's subject that make it a part, if any do."""
    if marked := PART.search(subject):
        named = naming_words(marked[0]) and marked[0].lower() not in ("segment", "division", "unit", "region")
        return marked[0] if named else _without_terms(subject)
    terms = terms_in(subject)
    if not terms:
        return subject if said_whole and _names(f"the {subject}") else ""
    if not said_whole and not terms[0].lines <= SPLIT_BY_SEGMENT:
        return ""
    modifier = re.search(r"(?<![\w'])(?:[\w&/-]+ ){1,2}$", subject[: terms[0].start])
    last = modifier[0].split()[-1] if modifier else ""
    if not modifier or not naming_words(last) - NEUTRAL or re.search(r"(?:ed|ly)$", last) or len(last) < 3:
        return ""
    # A heading that ran into the sentence ends before a capital: "2022 Results Net sales were".
    return (
        ""
        if terms[0].text[0].isupper() and terms[0].text[1:].islower() and " " in terms[0].text
        else modifier[0]
    )


def _narrowed(claimed: Statement, subject: str) -> bool:
    """Whether the claim names any part, perhaps in other words than the evidence."""
    elsewhere = claimed.lead.replace(subject, " ") + claimed.phrase[1]
    others = naming_words(_without_terms(subject) + _without_terms(elsewhere)) - NEUTRAL
    return bool(others or PART.search(claimed.item) or _names(claimed.sentence))


def _without_terms(text: str) -> str:
    for term in reversed(terms_in(text)):
        text = text[: term.start] + text[term.end :]
    return text


def _names(text: str) -> bool:
    """Whether a proper name stands inside the text."""
    return bool(naming_words(" ".join(re.findall(r"(?<=\w )[A-Z]\w+", _without_terms(text)))) - NEUTRAL)


def reversed_in_time(pairs: Sequence[Pair]) -> str | None:
    """Objects to "to $5 from $4" told as "to $4 from $5"."""
    return _two_figures(pairs, _crossed_in_time)


def swapped(pairs: Sequence[Pair]) -> str | None:
    return _two_figures(pairs, _crossed)


def _two_figures(pairs: Sequence[Pair], crossed: Callable[..., bool]) -> str | None:
    for (first, its), (second, others) in combinations(pairs, 2):
        if not interchangeable(first.figure, second.figure):
            continue
        if any("respectively" in each.sentence for each in (first, *its, *others)):
            continue
        if all(crossed(first, one, second, other) for one in its for other in others):
            return f"the cited evidence has {first.figure.text} and {second.figure.text} the other way round"
    return None


def _crossed_in_time(first: Statement, one: Statement, second: Statement, other: Statement) -> bool:
    is_move = "from " in first.sentence and first.is_earlier != second.is_earlier
    is_reversed = (one.is_earlier, other.is_earlier) == (second.is_earlier, first.is_earlier)
    return is_move and is_reversed and one.sentence == other.sentence


def _crossed(first: Statement, one: Statement, second: Statement, other: Statement) -> bool:
    """Whether each of the claim's two figures is described as the evidence describes the other."""
    only_one, only_other = _label(one) - _label(other), _label(other) - _label(one)
    only_first, only_second = _label(first) - _label(second), _label(second) - _label(first)
    after_first, after_second = (naming_words(each.phrase[1]) for each in (first, second))
    kept = (only_first | after_first) & only_one or (only_second | after_second) & only_other
    return bool(only_first & only_other and only_second & only_one and not kept)


def _label(statement: Statement) -> set[str]:
    """Returns the words that say what the figure is of."""
    before, after = map(naming_words, statement.phrase)
    return before or after or naming_words(subject_of(statement))

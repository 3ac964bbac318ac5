"""Finds a claim that says the opposite: a dropped "not", "including" for "excluding", a sale as a buy."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from debate.claim_check.figures import read_figures
from debate.claim_check.meaning.mood import Mood, mood_of
from debate.claim_check.meaning.terms import naming_words
from debate.claim_check.statements import MARK, Statement, is_quantity
from debate.claim_check.words import WORD, Spot, stem, stems_of

NEGATION = re.compile(
    r"(?:\b(?:not(?! only| just)|no(?! (?:more|less))|never|cannot)|n't) (?=(?P<what>[^,;.]{1,60}))", re.I
)
# Any word by which a sentence could deny something without "not".
MAY_DENY = re.compile(
    r"\b(?:no|not|never|nor|neither|none|nothing|cannot|without|zero|little|hardly|yet|if|whether|only"
    r"|outside|beyond|apart|other than|free|un\w+"
    r"|(?:lack|fail|den[iy]|rul|absen|doubt|refus|declin|stop|halt|suspend|paus|exclu|avoid|withdr"
    r"|dismiss|reject"
    r"|cancel|scrap|limit|risk|may|might|could)\w*)\b|n't",
    re.I,
)
DENIED_WORDS = 2
MOST_WORDS = 200
DENIES = re.compile(
    r"\b(?:no|not|never|nor|neither|none|nothing|nobody|cannot|without|zero|little|hardly|yet|unable|unlikely"
    r"|(?:lack|fail|den[iy]|absen|doubt|refus|halt|suspend|exclu|reject|prohibit)\w*)\b|n't",
    re.I,
)
WILL_NOT = re.compile(r"\b(?:will not|won't|cannot|can't|will be no|not expected)\b", re.I)
UNTIL = re.compile(r"\b(?:until|before|unless|yet)\b", re.I)
UNDONE = re.compile(r"\bun([a-z]{4,20}(?:ed|ble))\b")
NO_PAST_TENSE = re.compile(r"\b(?:is|are|be|being|gets?|the|an?|its)(?: \w+)? $", re.I)
NON = re.compile(r"\bnon(?:-|(?=cash|interest|perform|recurr|accru))(?!GAAP)(\w+)", re.I)
BUYS = re.compile(r"\b(?:b(?:ought|uy\w*)|(?:re)?purchas\w+|acqui\w+)", re.I)
SELLS = re.compile(r"\b(?:sold|sell\w*|sale of|divest\w+|dispos\w+|issu(?:ed|ance))", re.I)
BOUGHT_BACK = re.compile(r"\b(?:repurchased|bought|returned|spent|completed)\b", re.I)
BEATS = re.compile(r"\b(?:beat\w*|exceed\w+|topped|above|ahead of|better than)\b", re.I)
MISSES = re.compile(r"\b(?:miss(?:ed|es|ing)?|short of|shortfall|below|worse than)\b", re.I)
# The first pattern is what a claim plainly says. The others are any way to say that, and its opposite.
DEEDS = (
    (re.compile(r"\b(?:bought|purchased|acquired|repurchased)\b", re.I), BUYS, SELLS),
    (re.compile(r"\b(?:sold|divested|issued)\b", re.I), SELLS, BUYS),
    (BOUGHT_BACK, BOUGHT_BACK, re.compile(r"\bauthori[sz]\w+", re.I)),
    (re.compile(r"\bbeat\b", re.I), BEATS, MISSES),
    (re.compile(r"\bmissed\b", re.I), MISSES, BEATS),
)
INCLUSION = re.compile(
    r"\b(?:(?P<out>exclud(?:ing|es?|ed)|exclusive of|ex(?=-)|(?:not|n't) (?:includ|count)\w*|without"
    r"|(?:leaving|stripping|strips?) out)|includ(?:ing|es?|ed)"
    r"|inclusive of)\b(?P<what>(?:[^,;.()]|[.,]\d){1,70})",
    re.I,
)
AS_A_VERB = re.compile(r"(?:in|ex)clude|not|n't", re.I)


def dropped_prefix(claimed: Statement, source: Statement) -> str | None:
    """Objects to a "non-cash charge" told as a "cash charge"."""
    if MAY_DENY.search(claimed.item) or NON.search(claimed.item):
        return None
    for marked in NON.finditer(MARK.join(source.clause)):
        word = re.compile(rf"\b{re.escape(marked[1])}\b", re.I)
        if word.search(" ".join(claimed.phrase)) and not word.search(NON.sub("", source.item)):
            return f'as "{marked[0]}"'
    return None


def opposite_deed(claimed: Statement, source: Statement) -> str | None:
    """Objects to a sale told as a purchase, or a miss as a beat."""
    for plain, same, opposite in DEEDS:
        mine, theirs = plain.search(claimed.phrase[0]), opposite.search(source.clause[0])
        if mine and theirs and not same.search(source.item) and not opposite.search(claimed.item):
            return f'with "{theirs[0]}", not "{mine[0]}"'
    return None


def reversed_negation(claim: str, evidence: Sequence[str]) -> str | None:
    whole, mine = " ".join(evidence), _stemmed(claim)
    if not MAY_DENY.search(claim):
        for words, phrase in _denials(whole):
            if words in mine and _stemmed(whole).count(words) == 1:
                return f'the cited evidence says "{phrase}"'
    for words, phrase in _denials(claim):
        saying = [item for item in evidence if words in _stemmed(item)]
        if saying and not any(map(MAY_DENY.search, saying)):
            return f'the cited evidence says the opposite of "{phrase}"'
    return None


def other_mood(claim: str, evidence: str) -> str | None:
    """Objects to a word that only one side denies, or that only the claim puts in the past."""
    wanted = naming_words(claim)
    theirs: dict[str, list[Spot]] = defaultdict(list)
    for word in _words_among(wanted, evidence):
        theirs[stem(word.text.lower())].append(word)
    claim_denies, evidence_denies = (bool(DENIES.search(text)) for text in (claim, evidence))
    for word in _words_among(set(theirs), claim):
        uses = theirs[stem(word.text.lower())]
        mine, moods = mood_of(word), set(map(mood_of, uses))
        if not claim_denies and moods == {Mood.DENIED}:
            return f'the cited evidence denies "{uses[0].text}"'
        # "Has not closed" agrees with "will close", and "will not close" does not.
        contradicts = moods == {Mood.STATED} or (WILL_NOT.search(word.before) and not UNTIL.search(claim))
        if mine is Mood.DENIED and contradicts and not evidence_denies:
            return f'the cited evidence does not deny "{uses[0].text}"'
        if mine is Mood.STATED and moods == {Mood.OPEN} and _is_past(word) and all(map(_is_ahead, uses)):
            return f'the cited evidence does not give "{word.text}" as having happened'
    return None


def dropped_un(claim: str, evidence: str) -> str | None:
    """Objects to "changed" for "unchanged", and the reverse."""
    for one, other in ((claim, evidence), (evidence, claim)):
        for marked in islice(UNDONE.finditer(one), MOST_WORDS):
            plain = re.compile(rf"\b{marked[1]}\b")
            if plain.search(other) and not (plain.search(one) or marked[0] in other or DENIES.search(other)):
                return f'the claim and the cited evidence differ on "{marked[0]}"'
    return None


def _words_among(stems: set[str], text: str) -> Iterator[Spot]:
    found = (word for word in WORD.finditer(text) if word[0].islower() and stem(word[0]) in stems)
    return (Spot(text, *word.span()) for word in islice(found, MOST_WORDS))


def _is_past(verb: Spot) -> bool:
    return verb.text.endswith(("ed", "came")) and not NO_PAST_TENSE.search(verb.before)


def _is_ahead(verb: Spot) -> bool:
    return bool(re.search(r"\b(?:will|would|may|could|to)(?: be)?(?: \w+ly)? $", verb.before))


def _denials(text: str) -> Iterator[tuple[str, str]]:
    """Yields the first words that each negation denies, as stems and as written."""
    for match in list(NEGATION.finditer(text))[:50]:
        stems = stems_of(match["what"])[:DENIED_WORDS]
        if len(stems) == DENIED_WORDS:
            yield f" {' '.join(stems)} ", (match[0] + match["what"]).strip()


@lru_cache(maxsize=64)
def _stemmed(text: str) -> str:
    return f" {' '.join(stems_of(text))} "


def other_inclusion(claimed: Statement, source: Statement) -> str | None:
    if "would" in claimed.sentence:
        return None
    # "EPS includes a $0.10 gain" supports "excluding the $0.10 gain, ...".
    mine = [
        match
        for match in _governing(claimed)
        if not match.start() < len(claimed.lead) < match.end() or AS_A_VERB.match(match[0])
    ]
    opposite = _opposite_inclusion(mine, _governing(source))
    return opposite and f"with {opposite}"


def reversed_inclusion(claim: str, evidence: Sequence[str]) -> str | None:
    """Checks a claim with no figure, such as "The outlook includes tariffs"."""
    if any(map(is_quantity, read_figures(claim))):
        return None
    mine = [match for match in INCLUSION.finditer(claim) if AS_A_VERB.match(match[0])]
    opposite = _opposite_inclusion(mine, [match for item in evidence for match in INCLUSION.finditer(item)])
    return opposite and f"the cited evidence says {opposite}"


def _governing(statement: Statement) -> list[re.Match[str]]:
    """Returns each "including" or "excluding" that comes before the next figure."""
    reach = len(statement.lead) + len(MARK) + len(statement.tail.partition(MARK)[0])
    return [match for match in INCLUSION.finditer(statement.sentence) if match.start() < reach]


def _opposite_inclusion(mine: Sequence[re.Match[str]], theirs: Sequence[re.Match[str]]) -> str | None:
    for claimed in mine:
        what = naming_words(claimed["what"])
        same_thing = [other for other in theirs if _mostly_shared(what, naming_words(other["what"]))]
        if same_thing and all(bool(other["out"]) != bool(claimed["out"]) for other in same_thing):
            words = [match[0].removesuffix(match["what"]) for match in (same_thing[0], claimed)]
            return f'"{words[0]}", not "{words[1]}"'
    return None


def _mostly_shared(mine: set[str], theirs: set[str]) -> bool:
    return len(mine & theirs) * 2 >= min(len(mine), len(theirs)) > 0

"""Finds a claim that names a party of its own, or has the buyer and the bought change places."""

import re

from debate.claim_check.meaning.terms import naming_words, terms_in
from debate.claim_check.words import words_of
from research.text.dates import MONTH

# A capitalised word inside a sentence, or one that opens it as the owner or maker of a deal.
NAME = re.compile(
    r"(?<=[\w,] )[A-Z][a-z]{2,30}(?:[A-Z]\w{1,30})?\b"
    r"|^[A-Z]\w{2,30}(?<!s)(?='s (?:\S{1,20} ){0,3}(?:offer|bid|stake)"
    r"| (?:is|has|will) (?:pay|buy|offer|agreed|acquir))"
)
NO_PARTY = re.compile(
    rf"{MONTH}|\w+day|Phase|Chapter|Form|Item|Class|Series|Wall|Street|Board|Company|Management|Chief|Executive"
    r"|Financial|Officer|President|Chair\w*|Inc|Corp|Ltd"
)
OPENING = 4
"""The letters by which a name is known, so that "Israel" bears out "Israeli"."""

_PARTY = r"(?:the )?(?P<party>[A-Z][\w&-]{1,30})"
_REST_OF_NAME = r"(?:,? [A-Z][\w&.-]{0,30}){0,4}(?: \([^()]{1,60}\))?"
_HELPERS = (
    r"(?: (?:is|has|have|will|would|to|today|announced|that|it|its|agreed|offered|plans|made|entered|into|an?"
    r"|definitive|agreement|all-cash|proposal|offer|completed)){0,10}"
)
_BUYS = r"(?:acquir(?:es?|ed|ing)|buy(?:s|ing)?(?! back)|bought(?! back)|tak(?:es?|ing) over)"
_DEAL = r"(?:acquisition|purchase|takeover|investment)"
BUYERS = [
    re.compile(rf"\b{_PARTY}{_REST_OF_NAME}{_HELPERS} {_BUYS}\b"),
    re.compile(rf"\b{_PARTY}'s (?:\S{{1,20}} ){{0,3}}{_DEAL} (?:of|in)\b"),
    re.compile(rf"\b(?:(?:acquired|bought|taken over) by|sold to|sale to|(?:with and )?into) {_PARTY}"),
    re.compile(rf"\b(?:{_DEAL}|offer|proposal|bid) (?:of [^.;]{{1,40}} )?(?:by|from) {_PARTY}"),
]
BOUGHT = [
    re.compile(
        rf"\b(?:{_BUYS}|{_DEAL} (?:of|in)|merger of)(?: [a-z-]{{1,20}}){{0,10}}?(?<! by)(?<! from) {_PARTY}"
    ),
    re.compile(
        rf"\b{_PARTY}{_REST_OF_NAME}{_HELPERS} (?:be|being|been|was) (?:acquired|bought|taken over)\b"
    ),
]


def unknown_name(claim: str, evidence: str, subject: str) -> str | None:
    known = {word[:OPENING] for word in words_of(f"{subject} {evidence}")}
    for name in NAME.findall(claim):
        is_party = not NO_PARTY.fullmatch(name) and naming_words(name) and not terms_in(name)
        if is_party and name.casefold()[:OPENING] not in known:
            return f"the cited evidence does not name {name}"
    return None


def changed_sides(claim: str, evidence: str, subject: str) -> str | None:
    buyers, bought = (_parties(patterns, evidence, subject) for patterns in (BUYERS, BOUGHT))
    if wrong := _parties(BUYERS, claim, subject) & (bought - buyers):
        return f"the cited evidence has {min(wrong)} as the one bought, not the buyer"
    if wrong := _parties(BOUGHT, claim, subject) & (buyers - bought):
        return f"the cited evidence has {min(wrong)} as the buyer, not the one bought"
    return None


def _parties(patterns: list[re.Pattern[str]], text: str, subject: str) -> set[str]:
    """Returns the first word of each party's name. A filing's "the Company" is the subject."""
    own = subject.partition(" ")[0] or "Company"
    found = (match["party"] for pattern in patterns for match in pattern.finditer(text))
    return {own if name == "Company" else name for name in found} - {"The", "It"}

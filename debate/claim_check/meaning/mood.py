"""Tells whether a sentence states a word, denies it, or leaves it open."""

import re
from enum import Enum, auto

from debate.claim_check.words import Spot

CLAUSE_END = re.compile(r"[;:]|, (?!\d)|\b(?:but|while|so|(?:al)?though|because|which|since|after)\b", re.I)
DENIAL = re.compile(
    r"(?:\b(?:not(?! only| just)|no(?! (?:more|less|later|fewer))|never|cannot|without|nor|neither|none"
    r"|nothing|nobody|rather than|instead of|unable|yet to|(?:fail|lack|refus|declin)\w* to|lack\w*"
    r"|prohibit\w*)|n't)(?: (?!and |until |before |unless |if )[\w'-]+){0,4} $",
    re.I,
)
LOOKS_AHEAD = re.compile(
    r"\b(?:will|would|(?-i:may)|might|could|should|shall|must|can|if|unless|until|upon|once|when|whether"
    r"|before|prior to|pending|subject to|(?:set|due|about|going|how|option|right|agree\w+|enough) to"
    r"|(?:expect|anticipat|propos|intend|schedul|seek|await|need|requir|hop|aim|target|risk|potential"
    r"|possib|assur)\w*|plan(?:s|ned|ning)?|likely|unlikely|still|to be)\b|'ll\b",
    re.I,
)


class Mood(Enum):
    STATED = auto()
    DENIED = auto()
    OPEN = auto()
    """Expected, planned, possible or conditional."""


def mood_of(word: Spot) -> Mood:
    clause = CLAUSE_END.split(word.before)[-1]
    if DENIAL.search(clause):
        return Mood.DENIED
    return Mood.OPEN if LOOKS_AHEAD.search(clause) else Mood.STATED

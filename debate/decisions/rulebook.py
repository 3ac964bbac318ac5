"""Gate 1: from five opinions to a call, and whether it may go on to the judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

QUORUM = 3
OPPOSITE = {"bullish": "bearish", "bearish": "bullish"}
RULES_VERSION = 4
"""Stored with each debate. Raise it in any release that changes the claim check, the rulebook, the
briefing's text or the judge's arithmetic: `replay` works out again only the debates of this version."""


@dataclass(frozen=True)
class Vote:
    """A valid opinion. An abstention is no vote."""

    persona: str
    stance: str
    conviction: str
    veto: bool = False


# Stored as JSON, so its fields keep their names.
@dataclass(frozen=True)
class LastCall:
    """The last call on a holding that reached the owner. Its field names are keys of stored JSON."""

    direction: str
    strength: str
    veto: bool
    event_keys: frozenset[str] = frozenset()
    day: str = ""
    stances: Mapping[str, str] = field(default_factory=dict)
    untold: Mapping[str, str] = field(default_factory=dict)
    """Events debated since then and not pushed, with the day of each."""
    warnings: Mapping[str, str] = field(default_factory=dict)
    """The evidence behind the vetoes told so far, with the day on which each was."""


@dataclass(frozen=True)
class Ruling:
    strength: str
    """strong, lean, none or inconclusive."""
    direction: str
    """Empty unless the strength is strong or lean."""
    veto: bool
    contested_by: tuple[str, ...]
    passes: bool
    rules: tuple[str, ...]
    """The rules that fired, in order. The last one decided the gate."""


EXPLANATIONS = {
    "no_quorum": "fewer than three valid opinions",
    "three_strong": "three or more strong opinions on one side",
    "three_agree": "three or more opinions on one side",
    "no_majority": "no three opinions on one side",
    "veto": "the risk analyst vetoed",
    "risk_warning": "the risk analyst warns of lasting damage",
    "strong_dissent": "two analysts strongly disagree",
    "risk_unheard": "the risk analyst was not heard",
    "pass_strong": "a strong call",
    "pass_veto": "a danger raised by the risk analyst",
    "pass_event": "a fresh material event",
    "stop_repeat": "you were told the same last time, and nothing material is new",
    "stop_inconclusive": "too few opinions to conclude",
    "stop_nothing_new": "no strong call, no veto and no fresh material event",
}


def apply_rulebook(votes: Sequence[Vote], event_keys: frozenset[str], told: LastCall | None = None) -> Ruling:
    strength, direction, counted = _count(votes)
    veto = any(vote.veto for vote in votes if vote.persona == "risk")
    contested_by = _contests(votes, direction, veto)

    same_call = told is not None and (told.direction, told.strength, told.veto) == (direction, strength, veto)
    if told and same_call and event_keys <= told.event_keys:
        gate = "stop_repeat"
    elif strength == "strong":
        gate = "pass_strong"
    elif veto:
        gate = "pass_veto"
    elif strength == "inconclusive":
        gate = "stop_inconclusive"
    else:
        gate = "pass_event" if event_keys else "stop_nothing_new"
    rules = (counted, *contested_by, gate)
    return Ruling(strength, direction, veto, contested_by, gate.startswith("pass"), rules)


def call_name(strength: str, direction: str) -> str:
    return f"{strength} {direction}".strip()


def _count(votes: Sequence[Vote]) -> tuple[str, str, str]:
    if len(votes) < QUORUM:
        return "inconclusive", "", "no_quorum"
    for side in OPPOSITE:
        if _strong_votes(votes, side) >= QUORUM:
            return "strong", side, "three_strong"
        if sum(vote.stance == side for vote in votes) >= QUORUM:
            return "lean", side, "three_agree"
    return "none", "", "no_majority"


def _contests(votes: Sequence[Vote], direction: str, veto: bool) -> tuple[str, ...]:
    contests = []
    if veto:
        contests.append("risk_warning" if direction == "bearish" else "veto")
    if direction and _strong_votes(votes, OPPOSITE[direction]) >= 2:
        contests.append("strong_dissent")
    if all(vote.persona != "risk" for vote in votes):
        contests.append("risk_unheard")
    return tuple(contests)


def _strong_votes(votes: Sequence[Vote], side: str) -> int:
    return sum(vote.stance == side and vote.conviction == "strong" for vote in votes)

"""Runs the claim check over one answer, and works out what is left of the opinion."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING

from debate.citations import ANY_ID, without_citations
from debate.claim_check import Derivation, check_claim
from debate.claim_check.figures import Kind, read_figures
from debate.claim_check.quotes import invented_quote
from debate.claim_check.words import clean
from debate.decisions.attribution import misattribution
from debate.decisions.evidence import Item
from debate.decisions.rulebook import Vote

if TYPE_CHECKING:
    from debate.decisions.answer_schema import Answer, DraftClaim

MAX_CLAIMS = 12
LONGEST_OPINION = 400
SMALL_COUNTS = range(13)


@dataclass(frozen=True)
class Claim:
    text: str
    evidence: tuple[str, ...]
    leans: str
    stands: bool
    reason: str
    """Why the check let it stand or struck it."""
    why: str = ""
    """Why the persona thinks that it matters. It holds no figure or quotation that `text` lacks."""
    thesis: str = ""
    """`supports` or `weakens` the owner's thesis, or empty."""


@dataclass(frozen=True)
class Review:
    claims: tuple[Claim, ...] = ()
    stance: str = ""
    conviction: str = ""
    veto: bool = False
    would_change_mind: str = ""
    abstention: str = ""
    """Why this is no vote. Empty for a valid opinion."""


def review(persona: str, answer: "Answer", items: Mapping[str, Item], subject: str) -> Review:
    claims = tuple(_check(claim, items, subject) for claim in answer.claims[:MAX_CLAIMS])
    passed = [claim for claim in claims if claim.stands]
    if not passed:
        return Review(
            claims, abstention="None of its claims passed the check." if claims else "It made no claim."
        )

    # A veto rests on the dangers named, so a harmless claim cannot keep it alive.
    grounds = [claim for claim in claims if claim.leans == "bearish"] or claims
    return Review(
        claims,
        stance=answer.stance,
        conviction="weak" if len(passed) * 2 < len(claims) else answer.conviction,
        veto=persona == "risk" and answer.veto and any(claim.stands for claim in grounds),
        would_change_mind=" ".join(answer.would_change_mind.split()),
    )


def votes_of(opinions: Mapping[str, Review]) -> list[Vote]:
    return [
        Vote(persona, opinion.stance, opinion.conviction, opinion.veto)
        for persona, opinion in opinions.items()
        if not opinion.abstention
    ]


def _check(draft: "DraftClaim", items: Mapping[str, Item], subject: str) -> Claim:
    text = without_citations(draft.text).removeprefix("NEW ")  # The pool's own mark.
    ids = tuple(dict.fromkeys(item_id for entry in draft.evidence for item_id in _ids_in(entry, items)))
    if unknown := [item_id for item_id in ids if item_id not in items]:
        return Claim(
            text, ids, draft.leans, False, f"cites {', '.join(unknown)}, which is not in the evidence"
        )
    if fault := misattribution(text, [items[item_id] for item_id in ids], subject):
        return Claim(text, ids, draft.leans, False, fault)
    derivations = [Derivation(given.operation, tuple(given.operands)) for given in draft.derivations]
    result = check_claim(text, [items[item_id].checked_text for item_id in ids], derivations, subject=subject)
    has_thesis = any(item.fact.topic == "portfolio.thesis" for item in items.values())
    thesis = draft.thesis if has_thesis and draft.thesis != "none" else ""
    why = _opinion(without_citations(draft.why), f"{subject} {text}")
    return Claim(text, ids, draft.leans, result.stands, result.reason, why, thesis)


def _opinion(why: str, fact: str) -> str:
    """Returns `why`, or "" if it brings an amount or a quotation of its own, which nothing has checked."""
    if len(why) > LONGEST_OPINION:
        return ""
    why_words, fact = clean(why), clean(fact)
    checked = {(figure.number, figure.kind, figure.scales) for figure in read_figures(fact)}
    for figure in read_figures(why_words):
        # A small bare number is a count, as in "two quarters" or "one customer".
        is_count = figure.kind is Kind.PLAIN and figure.is_bare and figure.number in SMALL_COUNTS
        if figure.is_amount and not is_count and (figure.number, figure.kind, figure.scales) not in checked:
            return ""
    return "" if invented_quote(why_words, [fact]) else why


def _ids_in(entry: str, items: Mapping[str, Item]) -> list[str]:
    """Returns the ids in one citation, or else its words, shortened, to be named as unknown.

    Small models copy an item's words beside its id. Any other words cite something outside the evidence.
    """
    ids = [item_id.upper() for item_id in ANY_ID.findall(entry)]
    copied = _words(" ".join(items[item_id].line for item_id in ids if item_id in items)) | {"and"}
    if not set(ids) <= items.keys() or _words(ANY_ID.sub("", entry)) <= copied:
        return ids
    return [shorten(entry, 40, placeholder="…")]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))

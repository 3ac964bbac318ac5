"""Runs the claim check over one answer, and works out what is left of the opinion."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING

from debate.claim_check import Derivation, check_claim
from debate.claim_check.check import invented_quote
from debate.claim_check.figures import Kind, read_figures
from debate.claim_check.words import ANY_ID, clean, without_citations
from debate.decisions.evidence import Item
from debate.decisions.rulebook import Vote
from research.tickers import BENCHMARK

if TYPE_CHECKING:
    from debate.decisions.answer_schema import Answer, DraftClaim

MAX_CLAIMS = 12
LONGEST_OPINION = 400
SMALL_COUNTS = range(13)


# Stored as JSON, so its fields keep their names.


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
    doubt: str = ""
    """The check's objection to a claim that stands. It is not told unless the judge upholds it."""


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


def source_words(cited: Iterable[Item]) -> str:
    """Returns what stands in a doubted claim's place where no judge follows."""
    return " ".join(f"“{item.statement}”" if item.fact.is_quote else item.statement for item in cited)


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
    return Claim(text, ids, draft.leans, result.stands, result.reason, why, thesis, result.doubt or "")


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


def misattribution(claim: str, cited: Sequence[Item], subject: str) -> str | None:
    """Returns why the claim misuses an item of another company, if it does.

    `subject` is the name and ticker of the company under review.
    """
    theirs = [item for item in cited if item.fact.company]
    for item in theirs:
        if not _name_pattern(item.fact.company, subject).search(claim):
            return f"{item.id} is from {item.fact.company}, which the claim does not name"
    # A sentence that names this company may well hold a figure about it. A peer's results cannot.
    results = [item for item in theirs if item.fact.topic == "peer.results"]
    if not results:
        return None
    others = " ".join(item.fact.company for item in theirs)
    ours = _numbers(" ".join(item.checked_text for item in cited if item not in results))
    for words in _said_of(claim, _name_pattern(subject, others), _name_pattern(others, subject, every=True)):
        if borrowed := _numbers(words) - ours:
            return (
                f"{min(borrowed)} is a figure of {results[0].fact.company}, not of the company under review"
            )
    return None


def _name_pattern(name: str, unlike: str, every: bool = False) -> re.Pattern[str]:
    """Matches a ticker, or the first word that tells `name` from `unlike`: "Motors" of two Generals."""
    words = [word for word in re.findall(r"\w[\w.&-]*\w|\w", name) if word not in unlike.split()]
    words = [word for word in words if word != BENCHMARK and word.lower() != "the"]
    marks = words if every else [*words[:1], *filter(str.isupper, words)]
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, marks))})\b" if marks else r"(?!)")


def _said_of(claim: str, one: re.Pattern[str], other: re.Pattern[str]) -> list[str]:
    """Returns each stretch from a name of `one` to the next name of `other`."""
    return [other.split(claim[named.end() :], maxsplit=1)[0] for named in one.finditer(claim)]


def _numbers(text: str) -> set[str]:
    return {str(figure.number) for figure in read_figures(clean(text)) if figure.is_amount}

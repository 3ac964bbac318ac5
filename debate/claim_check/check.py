"""Checks one claim against the evidence that it cites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from debate.claim_check.derivations import Derivation, Unsound, derive
from debate.claim_check.direction import MOVE, backwards_change, reversed_verb, topics
from debate.claim_check.figures import Kind, Token, read_evidence, read_figures
from debate.claim_check.matching import matches
from debate.claim_check.meaning import changed_meaning, doubted_meaning, paired
from debate.claim_check.meaning.labels import other_label, other_thing_counted
from debate.claim_check.meaning.notions import unfounded_notion
from debate.claim_check.own_arithmetic import own_results
from debate.claim_check.statements import is_quantity
from debate.claim_check.support import figure_fault, rounded_both_ways
from debate.claim_check.words import EVIDENCE_ID, clean, stems_of, words_of
from research.text.currencies import SIGNS

MAX_CLAIM = 2_000
MAX_EVIDENCE = 100_000
MAX_FIGURES = 50
MAX_DERIVATIONS = 10
# Ids, footnote marks and list numbers, whose digits are no figures.
CITATION = re.compile(rf"[\[(]?\b{EVIDENCE_ID}\b[\])]?|\[\d{{1,3}}\]|^\d{{1,2}}[.)] ")
COMPANY_NAME = re.compile(
    r"^[A-Z][a-z]{2,20}(?:[A-Z][a-z]{2,20}){1,3}\b"
    r"|\b[A-Z][\w&-]{1,30}(?=,? (?:Inc|Corp|Corporation|Ltd|plc|PLC|SE|AG|NV|SA)\b)"
)
# An opening mark never follows a letter or digit, which leaves out apostrophes and inches.
QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'([^\W\d](?:[^']|(?<=\w)'(?=\w))*)'(?!\w))""")
OMISSION = re.compile(r"\.\.\.|\[[^\]]{0,60}\]")


@dataclass(frozen=True)
class ClaimResult:
    stands: bool
    reason: str
    doubt: str | None = None
    """An objection that may be wrong. The claim stands, and is not told unless a judge upholds it."""


def check_claim(
    text: str, evidence: Sequence[str], derivations: Sequence[Derivation] = (), subject: str = ""
) -> ClaimResult:
    """Returns whether the evidence supports the claim, why, and any doubt that is left.

    `subject` is like "3M Company MMM SPY": its words count as no support, and its digits are not figures.
    """
    if fault := _too_large(text, evidence, derivations):
        return _struck(fault)
    claim = without_subject_digits(CITATION.sub("", clean(text)), clean(subject))
    items = [item for item in map(clean, evidence) if item]
    claimed = read_figures(claim)
    if fault := _uncheckable(claim, claimed, items):
        return _struck(fault)

    sources, notes = _with_derived([figure for item in items for figure in read_evidence(item)], derivations)
    sources += own_results(claimed, sources)
    if fault := _unsupported_figure(claimed, sources):
        return _struck("; ".join([fault, *notes]))
    pairs = paired(claimed, sources, subject)
    unrelated = _unrelated(claim, claimed, items, sources, subject)
    if fault := (
        invented_quote(claim, items)
        or rounded_both_ways(claimed, sources)
        or backwards_change(claimed)
        or reversed_verb(claim, items, [figure for figure in claimed if is_quantity(figure)])
        or other_company(claim, items, subject)
        or changed_meaning(pairs)
    ):
        return _struck(fault)
    # A paraphrase may share no word with its source, but it brings in no event of its own as well.
    if unrelated and unfounded_notion(claim, "\n".join(items)):
        return _struck(unrelated)

    if not _repeats(claim, items) and (
        doubt := doubted_meaning(claim, items, pairs, subject)
        or other_label(claimed, sources)
        or other_thing_counted(claimed, sources)
        or unrelated
    ):
        return ClaimResult(True, "its figures and quotes are in the cited evidence", " ".join(doubt.split()))
    return ClaimResult(True, "it agrees with the cited evidence")


def _struck(fault: str) -> ClaimResult:
    return ClaimResult(False, " ".join(fault.split()))


def _too_large(text: str, evidence: Sequence[str], derivations: Sequence[Derivation]) -> str | None:
    if len(text) > MAX_CLAIM:
        return f"the claim is longer than {MAX_CLAIM:,} characters"
    if sum(map(len, evidence)) > MAX_EVIDENCE:
        return f"the cited evidence is longer than {MAX_EVIDENCE:,} characters"
    if len(derivations) > MAX_DERIVATIONS:
        return f"the claim declares more than {MAX_DERIVATIONS} derivations"
    return None


def _uncheckable(claim: str, claimed: Sequence[Token], evidence: Sequence[str]) -> str | None:
    if not claim.strip():
        return "the claim is empty"
    if not evidence:
        return "the claim cites no evidence"
    if len(claimed) + len(MOVE.findall(claim)) > MAX_FIGURES:
        return f"the claim has more than {MAX_FIGURES} figures and direction words"
    return None


def _unsupported_figure(claimed: Sequence[Token], sources: Sequence[Token]) -> str | None:
    unclaimed = [source for source in sources if not any(matches(figure, source) for figure in claimed)]
    return next(filter(None, (figure_fault(figure, sources, unclaimed) for figure in claimed)), None)


def _with_derived(cited: list[Token], derivations: Sequence[Derivation]) -> tuple[list[Token], list[str]]:
    """Adds what the declared arithmetic gives. Also returns a note on each derivation."""
    sources, notes = list(cited), []
    for derivation in derivations:
        try:
            results = derive(derivation, sources)
        except Unsound as error:
            notes.append(str(error))
        else:
            sources += results
            notes.append(f"the declared {derivation.operation} gives {_show(results[0])}")
    return sources, notes


def _unrelated(
    claim: str, claimed: Sequence[Token], evidence: Sequence[str], sources: Sequence[Token], subject: str
) -> str | None:
    shares_amount = any(
        matches(figure, source) for figure in claimed if figure.is_amount for source in sources
    )
    if shares_amount or shares_words(claim, evidence, subject) or _repeats(claim, evidence):
        return None
    return "the claim shares no substance with the cited evidence"


def _repeats(claim: str, evidence: Sequence[str]) -> bool:
    return " " in claim and any(item.startswith(claim) or f". {claim}" in item for item in evidence)


def _show(result: Token) -> str:
    scale, unit = (1, "%") if result.kind is Kind.PERCENT else (result.scales[0], "")
    return f"{result.number * scale * (result.sign or 1):,.2f}".rstrip("0").rstrip(".") + unit


def without_subject_digits(claim: str, subject: str) -> str:
    """Removes the digits of the company's name ("3M", "Phillips 66"), so they are not read as figures."""
    parts = re.findall(r"[\w.&-]*\w", subject)
    for index, part in enumerate(parts):
        if not re.search(r"\d", part):
            continue
        # A short bare number is the name only beside its other word.
        short = part.isdigit() and len(part) < 4
        name = " ".join(parts[max(0, index - 1) :][:2]) if short else part
        pattern = rf"(?<![\w{SIGNS}.,]){re.escape(name)}(?![\w%]|[.,]\d)"
        claim = re.sub(pattern, lambda match: re.sub(r"\d", "", match[0]), claim, flags=re.IGNORECASE)
    return claim


def shares_words(claim: str, evidence: Sequence[str], subject: str) -> bool:
    own = topics(claim) - set(stems_of(subject))
    return any(not own.isdisjoint(stems_of(item)) for item in evidence)


def other_company(claim: str, evidence: Sequence[str], subject: str) -> str | None:
    """Finds a name that is plainly a company's, by its legal suffix or its shape, and is cited nowhere."""
    names = COMPANY_NAME.findall(claim) if subject else []
    known = "".join(words_of(" ".join([subject, *evidence]))) if names else ""
    for name in names:
        if "".join(words_of(name)).removesuffix("s") not in known:
            return f"{name} is neither the company under review nor in the cited evidence"
    return None


def invented_quote(claim: str, evidence: Sequence[str]) -> str | None:
    """Reports a quote that is not in the evidence, ignoring case and punctuation.

    The parts around "..." or "[the]" must come in order from one item.
    """
    quotes = [double or single for double, single in QUOTED.findall(claim)]
    items = [_spaced(item) for item in evidence] if quotes else []
    for quote in quotes:
        parts = [_spaced(part) for part in OMISSION.split(quote) if words_of(part)]
        if not any(_in_order(parts, item) for item in items):
            return f'the quote "{quote}" is not in the cited evidence'
    return None


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "


def _in_order(parts: Sequence[str], item: str) -> bool:
    position = 0
    for part in parts:
        position = item.find(part, position)
        if position < 0:
            return False
        position += len(part) - 1
    return True

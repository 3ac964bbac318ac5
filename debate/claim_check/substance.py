"""Whether a claim is about what its evidence is about."""

import re
from collections.abc import Sequence

from debate.claim_check.direction import topics
from debate.claim_check.words import stems_of, words_of

COMPANY_NAME = re.compile(
    r"^[A-Z][a-z]{2,20}(?:[A-Z][a-z]{2,20}){1,3}\b"
    r"|\b[A-Z][\w&-]{1,30}(?=,? (?:Inc|Corp|Corporation|Ltd|plc|PLC|SE|AG|NV|SA)\b)"
)


def without_subject_digits(claim: str, subject: str) -> str:
    """Removes the digits of the company's name ("3M", "Phillips 66"), so they are not read as figures."""
    parts = re.findall(r"[\w.&-]*\w", subject)
    for index, part in enumerate(parts):
        if not re.search(r"\d", part):
            continue
        # A short bare number is the name only beside its other word.
        short = part.isdigit() and len(part) < 4
        name = " ".join(parts[max(0, index - 1) :][:2]) if short else part
        pattern = rf"(?<![\w$€£¥.,]){re.escape(name)}(?![\w%]|[.,]\d)"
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

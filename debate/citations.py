"""How an evidence id, such as E12, is written and cited."""

import re

EVIDENCE_ID = "E[0-9]{1,3}"
ANY_ID = re.compile(rf"\b{EVIDENCE_ID}\b", re.IGNORECASE)
CITATION = re.compile(rf"\s*[\[(]{EVIDENCE_ID}(?:(?:[,;\s]|and\b)+{EVIDENCE_ID})*[\])]")


def without_citations(text: str) -> str:
    """Removes groups such as "[E1, E2]" and "(E3 and E4)", and returns one line."""
    return " ".join(CITATION.sub("", text).split())

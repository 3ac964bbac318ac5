"""Loads the model-labelled claims in `claims/`: true ones about real documents, each with a twisted twin.

The documents are third parties', so a file points at each passage by a locator and holds none of its words.
"""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from debate.claim_check import Derivation
from debate.decisions.evidence import Item
from research.documents.parsers import parse
from research.documents.surroundings import surroundings
from research.findings import Fact
from research.parsed import ParsedDocument

FOLDER = Path(__file__).with_name("claims")
LETTER = re.compile(r"[A-Za-z0-9]")
START = 6


@dataclass(frozen=True)
class Pair:
    true: str
    twin: str
    twist: str
    """The kind of change that makes the twin false."""
    evidence: tuple[str, ...]
    derivations: tuple[Derivation, ...]
    subject: str


def locator(passage: str) -> str:
    """Returns a passage's opening, length and hash. Only letters and digits count, so layout may change."""
    letters = "".join(LETTER.findall(passage))
    return f"{letters[:START]}:{len(letters)}:{hashlib.sha256(letters.encode()).hexdigest()[:8]}"


def locate(wanted: str, text: str) -> tuple[int, int]:
    """Returns the span of the first passage with this locator, widened to whole words."""
    opening, length, _ = wanted.split(":")
    offsets = [match.start() for match in LETTER.finditer(text)]
    letters = "".join(text[offset] for offset in offsets)
    for match in re.finditer(f"(?={opening})", letters):
        first, last = match.start(), match.start() + int(length)
        if locator(letters[first:last]) == wanted:
            start, end = offsets[first], offsets[last - 1]
            while start and not text[start - 1].isspace():
                start -= 1
            while end < len(text) and not text[end].isspace():
                end += 1
            return start, end
    raise LookupError(f"No passage has the locator {wanted}")


def pairs(samples: Path, name: str) -> Iterator[Pair]:
    """Yields the pairs of one file, with their evidence as a debate's check would see it."""
    for company in tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))["company"]:
        document = _document(samples, company["file"])
        items = {
            key: _item(document, locate(wanted, document.text), company["date"])
            for key, wanted in company["passages"].items()
        }
        for claim in company["claims"]:
            operation, *operands = claim.get("derivation", [""])
            yield Pair(
                claim["true"],
                claim["twin"],
                claim["twist"],
                tuple(items[key].checked_text for key in claim["cites"]),
                (Derivation(operation, tuple(operands)),) if operation else (),
                company["subject"],
            )


def _document(samples: Path, file: str) -> ParsedDocument:
    """Parses a sample. After a "#" comes the name of a report that FinanceBench or FinDVer quotes."""
    name, _, report = file.partition("#")
    content = (samples / name).read_bytes()
    if not report:
        return parse(content, Path(name).name)
    rows = [row for row in map(json.loads, content.splitlines()) if report in row.values()]
    pages = [page.get("evidence_text_full_page") or page["text"] for row in rows for page in row["evidence"]]
    return ParsedDocument("filing", report, "\n".join(" ".join(page.split()) for page in pages))


def _item(document: ParsedDocument, span: tuple[int, int], day: date) -> Item:
    quote = " ".join(document.text[slice(*span)].split())
    part_start = max((part.start for part in document.parts if part.start <= span[0]), default=0)
    found = surroundings(document.text, *span, part_start)
    period = found.headings or (f"period ended {document.period}" if document.period else "")
    fact = Fact(
        "signal.results", quote, "", day, 1, found.unit, period, segment=found.segment, subject=found.subject
    )
    return Item("E1", fact)

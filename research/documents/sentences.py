"""Finds sentences and table rows in stored text, by their offsets."""

import re
from collections.abc import Iterator

from research.parsed import CELL

Span = tuple[int, int]

_BREAK = re.compile(r"[.?!][\"”’)]*\s+(?=[\"“‘(\[]?(?:[A-Z$€£\d]|[a-z]{1,5}[A-Z]))")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Inc|Corp|Co|Ltd|Mr|Ms|Mrs|Dr|St|Jr|Sr|Nos?|vs?|al|approx|Calif|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|"
    r"(?<![\w&-])[A-Z]|\b[A-Za-z]\.[A-Za-z])$"
)
_OPENER = re.compile(r"(?:The|We|In|This|That|These|And|But|Our|It|For|As|On|At|So|Now|I)\b(?!\.)")
_BULLET = re.compile(r"(?:[\s•●◦▪·*\uf0b7]|- |\(\d\) ?)*")
_FIGURE_CELL = re.compile(r"[^A-Za-z]*\d[^A-Za-z]*|.*(?:[$€£] ?\d|\d%).*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_UNIT = re.compile(r"(?:[$€£]|\w+s)? ?\bin (?:millions|thousands|billions)(?:, except[^)]*per.share)?", re.I)


def lines(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    return (
        line.span() for line in re.compile(r"[^\n]+").finditer(text, start, len(text) if end is None else end)
    )


def sentences(text: str, start: int, end: int) -> list[Span]:
    """The sentences of one line. A table row is one."""
    start = _BULLET.match(text, start, end).end()  # type: ignore[union-attr]
    spans = []
    for stop in [] if CELL in text[start:end] else _BREAK.finditer(text, start, end):
        abbreviated = _ABBREVIATION.search(text[max(start, stop.start() - 8) : stop.start()])
        if not abbreviated or _OPENER.match(text, stop.end()):
            spans.append((start, stop.start() + len(stop[0].rstrip())))
            start = stop.end()
    return [*spans, (start, end)] if start < end else spans


def is_data_row(line: str) -> bool:
    cells = line.split(CELL)[1:]
    return any(_FIGURE_CELL.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells)


def table_context(text: str, start: int) -> tuple[str, str]:
    """Returns a table row's context (its caption, group and column headings) and its unit."""
    above = text[max(0, start - 6000) : start].split("\n")[-2::-1]
    group = caption = ""
    headings: list[str] = []
    for line in above:
        if is_data_row(line) and headings:
            break
        if is_data_row(line):
            continue
        if CELL in line or re.match(r"(?:\w+ ){1,2}(?:months|years?|weeks|quarters?) ended", line, re.I):
            headings.insert(0, line)
        elif headings or len(line) > 60:
            caption = line
            break
        elif line.endswith(":"):
            group = group or line
    units = (match[0].strip() for line in [*headings, caption] if (match := _UNIT.search(line)))
    unit = next(units, "").lower().replace("per share", "per-share")
    subject = re.sub(r"^the following tables? \w+ (?:forth )?| for the .*|\(.*", "", caption, flags=re.I)
    described = [(group or subject[:90]).rstrip(": "), " / ".join(headings)]
    return ": ".join(filter(None, described))[:300], unit[:100]

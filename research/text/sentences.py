"""Finds sentences and table rows in stored text, by their offsets."""

import re
from collections.abc import Iterator
from itertools import takewhile

from research.parsed import CELL
from research.text.currencies import SIGN
from research.text.dates import SHORT_MONTH

Span = tuple[int, int]

LONGEST_TABLE = 12_000
TITLE_LINES = 6

_BREAK = re.compile(
    rf"[.?!][\"”’)]*\s+(?=[\"“‘(\[]?(?:[A-Z\d]|{SIGN}|[a-z]{{1,5}}[A-Z]))|(?<=\))\.(?=[A-Z][a-z])"
)
_ABBREVIATION = re.compile(
    rf"(?:\b(?:Inc|Corp|Co|Ltd|Mr|Ms|Mrs|Dr|St|Jr|Sr|Nos?|vs?|al|approx|Calif|{SHORT_MONTH})|"
    r"(?<![\w&-])[A-Z]|\b[A-Za-z]\.[A-Za-z])$"
)
_OPENER = re.compile(r"(?:The|We|In|This|That|These|And|But|Our|It|For|As|On|At|So|Now|I)\b(?!\.)")
_BULLET = re.compile(r"(?:[\s•●◦▪·*\uf0b7]|- |\(\d\) ?)*")
_FIGURE_CELL = re.compile(rf"[^A-Za-z]*\d[^A-Za-z]*|.*(?:{SIGN} ?\d|\d%|\d [mb]illion).*")
_YEAR = re.compile(r"(?:\d\d?/\d\d?/(?:\d\d)?|19|20)\d\d(?: ?\(\w\)|\*+)?")
_UNIT = re.compile(
    rf"(?:(?:{SIGN}|\b(?:dollars|amounts|shares|euros)(?: and \w+)?) ?)?"
    r"(?:\bin (?:millions|thousands|billions)\b(?! of (?!dollars|euros|U))|\b000['’]?s\b|"
    r"(?<=\()(?:millions|thousands)\b)"
    r"(?: of (?:dollars|euros|U\.?S\.? dollars))?(?:,? except[^)|]*per.share)?",
    re.I,
)
_NAMES_A_PERIOD = re.compile(
    r"(?:\w+[ -]){0,4}(?:months?|years?|weeks|quarters?|periods?) end(?:ed|ing)\b.{0,30}|"
    r"(?:as of |at )?[A-Z][a-z]+\.? \d\d?,(?: 20\d\d)?",
    re.I,
)
_NOT_THE_SUBJECT = re.compile(
    r"^the following tables? \w+ (?:forth )?| for the .*|\(.*|^\W*(?:unaudited|in \w+s)\b.*", re.I
)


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
    above = text[max(0, start - LONGEST_TABLE) : start].split("\n")[-2::-1]
    body = list(takewhile(lambda line: not (_is_column_heading(line) or _is_prose(line)), above))
    headings = list(takewhile(_is_column_heading, above[len(body) :]))
    titles: list[str] = []
    for line in takewhile(
        lambda line: not is_data_row(line), above[len(body) + len(headings) :][:TITLE_LINES]
    ):
        titles.append(line)
        if _is_prose(line):
            break
    # The unit may also stand under the column headings, or label a group of rows.
    near = [line for line in body if not is_data_row(line)] + body[-1:] + headings + titles
    # Tables that follow one another with no prose between them share the first one's unit.
    stacked = above[: next((at + 1 for at, line in enumerate(above) if _is_prose(line)), None)]
    unit = next(filter(None, map(unit_in, near + stacked)), "")
    group = next((line for line in takewhile(_is_no_total, body) if line.endswith(":")), "")
    captions = (_NOT_THE_SUBJECT.sub("", line).strip(": ") for line in titles)
    described = [group.rstrip(": ")[:90] or next(filter(None, captions), "")[:90], " / ".join(headings[::-1])]
    return ": ".join(filter(None, described))[:300], unit


def unit_in(line: str) -> str:
    """Returns the unit that a heading declares, such as "dollars in millions, except per-share"."""
    match = _UNIT.search(line)
    return match[0].strip(" (").lower().replace("per share", "per-share")[:100] if match else ""


def _is_column_heading(line: str) -> bool:
    if is_data_row(line) or _is_prose(line):
        return False
    cells = line.split(CELL)
    is_titles = sum(bool(re.search(r"[A-Za-z]{2}|\d{2}", cell)) for cell in cells) > 1
    return is_titles or bool(_NAMES_A_PERIOD.fullmatch(line))


def _is_prose(line: str) -> bool:
    leads_in = line.endswith(":") and re.search(r"(?i)\bfollow|\bbelow\b|\btable|\b(?:was|were|are)\b", line)
    return CELL not in line and (len(line) > 200 or (len(line) > 40 and bool(leads_in or line.endswith("."))))


def _is_no_total(line: str) -> bool:
    return not line.lower().startswith("total")

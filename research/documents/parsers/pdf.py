"""Parses PDF files that hold text. Scanned pages are not read."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from audit.base.errors import UserError
from research.documents.dates import dateline, written_date
from research.documents.parsers.limits import MAX_CHARACTERS, check_length
from research.documents.parsers.pdf_text import text_of
from research.documents.parsers.plain import as_printed_call
from research.documents.parsers.printed_tables import Words, tables_in_print
from research.documents.parsers.web_page import from_body
from research.parsed import CELL, ParsedDocument, Part

_ROW = re.compile(r"[\d)%—]\s+[$(\s]*[\d—][\d,.]*\)?\s?%?\)?$")
_FIGURE = re.compile(r"\$?(?:—%?|\(?-?\d(?:[\d,.]*\d)?%?\)?%?)")
_DAY = r"[A-Z][a-z]{2,8}\.?\s\d{1,2},(?:\s\d{4})?"
_STACKED_DATES = re.compile(rf"^{_DAY}(?:\n{_DAY})+$", re.M)
_FULL_STOP = re.compile(r"[.:!?][\"”’)]?$")
_LOST_LIGATURE = re.compile(r"(?<!\w)[\ufffe\x02](?=rst|scal|nan|nal|gure|l(?:ed|ing)|ve\b|xed)")
_WORD = re.compile(r"[(\"“‘]?(?:[^\W\d_]|[/'’，。、-])+[.,;:!?)\"”*]*")
_NEW_BLOCK = re.compile(r"[•●▪☒☐\uf0b7]|(?:Item|ITEM|Note|PART) [\dI]+[A-Z]?\b[.\s]+[A-Z–—-]")


def accepts(content: bytes, name: str) -> bool:
    return bool(re.search(rb"%PDF-\d", content[:1024]))


def parse(content: bytes, name: str) -> ParsedDocument:
    found = text_of(content, MAX_CHARACTERS)
    if found.problem:
        raise UserError(f"{name} {found.problem}")
    check_length(sum(map(len, found.pages)))
    pages, about = list(map(_with_marks_restored, found.pages)), found.about
    if _is_garbled(" ".join(pages)):
        raise UserError(f"{name} holds text in fonts that cannot be decoded. Run it through OCR first.")
    if call := as_printed_call("\n".join(pages), name):
        return call
    title = " ".join(about.get("Title", "").split())
    if pages and " " in title:  # A headline in large type wraps long before the line is full.
        pages[0] = re.sub(r"\s+".join(map(re.escape, title.split())), lambda _: title, pages[0], count=1)
    pages = ["\n".join(map(_with_cells, _unwrapped(page))) for page in pages]
    if not any(pages):
        raise UserError(f"{name} holds pictures but no text. Run it through OCR first.")
    parsed = from_body("\n".join(filter(None, pages)), name, "newsletter")
    # The PDF's own creation date says only when someone printed it. EDGAR's copies say when it was filed.
    filed = re.search(r"filed on (\S+)", about.get("Subject", ""))
    return replace(
        parsed,
        # A company's own headline is better than the name of the file that it was printed from.
        title=title if " " in title and parsed.kind == "newsletter" else parsed.title,
        parts=parsed.parts or _page_parts(parsed.text, pages),
        published_at=written_date(filed[1]) if filed else parsed.published_at or dateline(parsed.text),
        tables=tuple(table for page in found.words for table in tables_in_print(_words(page))),
    )


def _words(page: list[list]) -> list[Words]:
    return [Words(_with_marks_restored(text), *box) for text, *box in page]


def _with_marks_restored(page: str) -> str:
    """Replaces PDFium's marks: each is a hyphen at a line's end, or else a ligature that the font hides."""
    return re.sub("[\ufffe\x02]", "-", _LOST_LIGATURE.sub("fi", page))


def _is_garbled(text: str) -> bool:
    """Whether under half of the longer words read as words, as when a font has a private encoding."""
    words = [word for word in text.split() if len(word) > 3 and re.search(r"[^\W\d]", word)]
    return len(words) >= 50 and sum(bool(_WORD.fullmatch(word)) for word in words) < len(words) / 2


def _unwrapped(page: str) -> list[str]:
    """Joins a page's lines into paragraphs: a line that fills the page's width continues on the next."""
    page = "\n".join(" ".join(line.split()) for line in page.splitlines() if line.strip())
    lines = _STACKED_DATES.sub(_heading_row, page).splitlines()
    full = max(50, 0.7 * max(map(len, lines), default=0))
    runs = [lines[:1]]
    for previous, line in pairwise(lines):
        wrapped = len(previous) >= full or (len(previous) >= 50 and line[0].islower())
        wrapped |= line[0].islower() and bool(
            re.match(r"[•●▪\uf0b7]", runs[-1][0])
        )  # After a footnote's mark.
        ended = _FULL_STOP.search(previous) and not line[0].islower()
        if wrapped and not (ended or _ROW.search(previous) or _ROW.search(line) or _NEW_BLOCK.match(line)):
            runs[-1].append(line)
        else:
            runs.append([line])
    return list(map(" ".join, runs))


def _heading_row(stack: re.Match[str]) -> str:
    """Rebuilds a row of date headings. Wrapped headings come out one piece a line, and label nothing."""
    return CELL.join(" ".join(day.split()) for day in re.findall(_DAY, stack[0]))


def _with_cells(line: str) -> str:
    """Splits a line that ends in several figures into cells, like a row from an HTML table."""
    words = re.sub(r"(?<=\$) | (?=%)", "", line).split()
    figures = list(takewhile(_FIGURE.fullmatch, reversed(words)))[::-1]
    if len(figures) < 2 or CELL in line or not _ROW.search(line):
        return line
    return CELL.join(filter(None, [" ".join(words[: -len(figures)]), *figures]))


def _page_parts(text: str, pages: list[str]) -> tuple[Part, ...]:
    starts = [(text.find(page[:60]), number) for number, page in enumerate(pages, 1) if page]
    edges = [*sorted(start for start in starts if start[0] >= 0), (len(text), 0)]
    return tuple(Part(start, end, f"Page {number}") for (start, number), (end, _) in pairwise(edges))

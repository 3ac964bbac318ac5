"""Turns the HTML of a filing or release into lines: one a paragraph, one a table row."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from research.documents.parsers.limits import check_length, checked_markup
from research.parsed import CELL
from research.text.currencies import SIGNS

_UNSEEN = {"head", "script", "style", "noscript", "ix:header", "-comment"}
_BLOCKS = {"p", "div", "li", "br", "hr", "tr", "td", "th", "center", "dd", "dt", "section", "blockquote"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_HIDDEN = re.compile(r"display\s*:\s*none", re.I)
_MARKER = re.compile(r"[•●◦▪·\uf0b7*-]|\(?\w{1,3}\)|\d{1,2}\.|[A-Z]\.|Item\s*[\d.]+[A-Z]?\.?", re.I)
_FOOTNOTE_MARK = re.compile(r"\s*(?:\(\w\)|\d|,|\s)+")
_TABLE_HEADING = re.compile(r"\||ended|millions|thousands|.{100}", re.I)
_PAGE_FURNITURE = re.compile(
    r"(?:page\s+)?-?\s*(?:[A-Z]-)?\d{1,3}\s*-?|[ivx]{1,4}|table of contents|.{0,60}\| [^|"
    r"]*Form \d\d-\w \| \d+",
    re.I,
)


def tree_of(html: str) -> LexborHTMLParser:
    return LexborHTMLParser(checked_markup(html))


def lines_of(tree: LexborHTMLParser) -> list[str]:
    return tidy_lines(visible_text(tree.body) if tree.body else "")


def tidy_lines(text: str) -> list[str]:
    """Returns the lines without blanks, page numbers and running headers, with broken sentences joined."""
    spaced = (" ".join(line.replace("\u200b", "").split()) for line in text.splitlines())
    filled = [line for line in spaced if line]
    check_length(sum(map(len, filled)))
    runs: list[list[str]] = []
    for line in _without_page_headers(filled):
        if runs and _continues(runs[-1], line):
            runs[-1].append(line)
        else:
            runs.append([line])
    return list(map(" ".join, runs))


def _without_page_headers(lines: list[str]) -> list[str]:
    breaks = {index for index, line in enumerate(lines) if _PAGE_FURNITURE.fullmatch(line)}
    tops = {index + step for index in breaks for step in (1, 2, 3) if index + step < len(lines)}
    counts = Counter(lines[index] for index in tops)
    headers = {
        index for index in tops if counts[lines[index]] >= 6 and not _TABLE_HEADING.search(lines[index])
    }
    dropped = breaks | headers
    return [line for index, line in enumerate(lines) if index not in dropped]


def _continues(run: list[str], line: str) -> bool:
    """Whether the line continues a sentence that a page break split."""
    previous = run[-1]
    broken = len(run[0]) > 60 and previous[-1] not in '.:;?!”"' and line.split()[0].islower()
    return broken and CELL not in previous and CELL not in line


def visible_text(root: LexborNode) -> str:
    # A stack, since tags left unclosed nest deeper than Python may recurse.
    pieces: list[str] = []
    stack: list[LexborNode | str] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.tag == "-text":
            pieces.append((node.text_content or "").replace("\n", " "))
        elif node.tag in _UNSEEN or is_hidden(node):
            continue
        elif node.tag == "pre":
            pieces.append(f"\n{node.text()}\n")
        elif node.tag == "tr" and not node.css_first("table"):
            pieces.append(f"\n{_row(node)}\n")
        else:
            edge = "\n" if node.tag in _BLOCKS else ""
            stack += [edge, *reversed(list(node.iter(include_text=True))), edge]
    return "".join(pieces)


def is_hidden(node: LexborNode) -> bool:
    style = node.attributes.get("style") or ""
    raised = node.tag == "sup" or "vertical-align:super" in style or "position:relative;top:-" in style
    return bool(_HIDDEN.search(style) or (raised and _FOOTNOTE_MARK.fullmatch(node.text())))


def _row(row: LexborNode) -> str:
    texts = [text for cell in row.iter() if (text := visible_text(cell).strip())]
    if len(texts) == 1:
        return texts[0]
    cells = [" ".join(text.split()) for text in texts]
    if len(cells) == 2 and _MARKER.fullmatch(cells[0]):
        return " ".join(cells)
    # Filings give currency signs, brackets and per cent signs cells of their own.
    line = re.sub(rf"([{SIGNS}(]) \| ", r"\1", CELL.join(cells))
    return re.sub(r"(?<=[\d)—])(?: \|)? (?=[%)])", "", line)

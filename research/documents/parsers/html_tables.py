"""Reads where the cells of an HTML table stand, which its lines of text do not keep."""

from collections.abc import Sequence
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from research.documents.parsers.grids import (
    MOST_CELLS,
    OPENS_A_FIGURE,
    Box,
    closes_a_figure,
    holds_figures,
    table_of,
)
from research.documents.parsers.html_lines import is_hidden, visible_text
from research.parsed import Table

WIDEST = 400


def tables_in_html(tree: LexborHTMLParser) -> tuple[Table, ...]:
    """Returns the tables of figures. One that holds another only lays out the page."""
    rows = ([row for row in table.css("tr") if not is_hidden(row)] for table in tree.css("table"))
    found = (_boxes(each) for each in rows if not any(row.css_first("table") for row in each))
    return tuple(filter(None, (table_of(boxes) for boxes in found if holds_figures(boxes))))


def _boxes(rows: Sequence[LexborNode]) -> list[Box]:
    """Returns the filled cells, with signs and brackets joined to figures, or none of too many."""
    boxes: list[Box] = []
    free_from_row: dict[int, int] = {}
    for row, node in enumerate(rows):
        column = 0
        for cell in (each for each in node.iter() if each.tag in ("td", "th") and not is_hidden(each)):
            while free_from_row.get(column, 0) > row:
                column += 1
            if column > WIDEST or row > MOST_CELLS:
                return []
            width, height = _span(cell, "colspan"), _span(cell, "rowspan")
            if height > 1:
                free_from_row |= dict.fromkeys(range(column, column + width), row + height)
            text = " ".join(visible_text(cell).replace("\u200b", "").split())
            before = boxes[-1].text if boxes and boxes[-1].row == row else ""
            if text and before and (OPENS_A_FIGURE.fullmatch(before) or closes_a_figure(before, text)):
                boxes[-1] = replace(boxes[-1], text=before + text, right=column + width)
            elif text:
                boxes.append(Box(text, row, column, column + width))
            column += width
    return boxes


def _span(cell: LexborNode, name: str) -> int:
    given = (cell.attributes.get(name) or "").strip()
    return min(max(int(given), 1), WIDEST) if given.isdecimal() and len(given) < 6 else 1

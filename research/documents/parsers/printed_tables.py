"""Finds the tables on a printed page, from where its words stand."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from research.documents.parsers.grids import (
    MOST_COLUMNS,
    OPENS_A_FIGURE,
    Box,
    closes_a_figure,
    holds_figures,
    table_of,
)
from research.parsed import Table
from research.text.cells import is_figure

WORD_GAP = 0.5
"""The widest gap inside a cell, in heights of its type."""
PROSE_WIDTH = 0.7
"""A lone cell that takes more of the page's width is a line of prose."""
LABEL_WIDTH = 0.2
"""A line that starts further in has no label, so its words are headings."""
_MARKER = re.compile(r"\(\w\)|[^\w$]")  # Opens a footnote, or an item of a list.


class Words(NamedTuple):
    """A word, or a cell's words. Heights grow upward."""

    text: str
    left: float
    right: float
    bottom: float
    top: float


def tables_in_print(words: Sequence[Words]) -> Iterator[Table]:
    """Yields a page's tables. `words` are in the order of the page's text."""
    cells = _cells(words)
    boxes = _in_rows(cells)
    for first, last in _table_rows(boxes):
        inside = [index for index, box in enumerate(boxes) if first <= box.row <= last]
        # A table takes the place of a stretch of the text, so it must hold all of that stretch.
        stretch = boxes[inside[0] : inside[-1] + 1]
        if holds_figures(stretch) and (table := table_of(stretch, centred_headings=True)):
            yield table


def _cells(words: Sequence[Words]) -> list[Words]:
    cells: list[Words] = []
    for word in words:
        if cells and _continues(cells[-1], word):
            cell = cells[-1]
            cells[-1] = cell._replace(text=f"{cell.text} {word.text}", right=max(cell.right, word.right))
        else:
            cells.append(word)
    return cells


def _continues(cell: Words, word: Words) -> bool:
    height, gap = cell.top - cell.bottom, word.left - cell.right
    if not cell.bottom < (word.bottom + word.top) / 2 < cell.top + height / 4 or gap < -height / 2:
        return False
    if OPENS_A_FIGURE.fullmatch(cell.text) or closes_a_figure(cell.text, word.text):
        return True
    starts_a_figure = is_figure(word.text) or OPENS_A_FIGURE.fullmatch(word.text)
    is_next_figure = is_figure(cell.text) and starts_a_figure and word.text not in "-–"  # Or a range.
    return gap < height * WORD_GAP and not is_next_figure


def _in_rows(cells: Sequence[Words]) -> list[Box]:
    """Numbers the rows from the top. A cell that would overlap another of its row starts the next."""
    rows: dict[int, int] = {}
    line: list[Words] = []
    row = -1
    for index in sorted(range(len(cells)), key=lambda index: -cells[index].bottom - cells[index].top):
        cell = cells[index]
        is_level = line and (cell.bottom + cell.top) / 2 > line[0].bottom + (line[0].top - line[0].bottom) / 6
        overlaps = any(cell.left < other.right and other.left < cell.right for other in line)
        if not is_level or overlaps or len(line) > MOST_COLUMNS:
            line, row = [], row + 1
        line.append(cell)
        rows[index] = row
    return [Box(cell.text, rows[index], cell.left, cell.right) for index, cell in enumerate(cells)]


def _table_rows(boxes: Sequence[Box]) -> Iterator[tuple[int, int]]:
    """Yields each table's first and last row: from its first heading to its last row of several cells."""
    margin = min((box.left for box in boxes), default=0)
    width = max((box.right for box in boxes), default=0) - margin
    labels_end = margin + width * LABEL_WIDTH
    rows: dict[int, list[int]] = {}
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].row):
        rows.setdefault(boxes[index].row, []).append(index)

    first = last = None
    for number, indexes in rows.items():
        row = [boxes[index] for index in indexes]
        has_figures = any(is_figure(box.text) and box.left > labels_end for box in row)
        is_wide = any(box.right - box.left > width * PROSE_WIDTH for box in row)
        is_prose = not has_figures and (is_wide or bool(_MARKER.fullmatch(row[0].text)))
        # The second lines of wrapped cells stand apart in the text, each after its own first line.
        is_wrapped = indexes[-1] - indexes[0] >= len(indexes)
        is_heading = min(box.left for box in row) > labels_end and not has_figures
        if is_prose or (is_heading and last is not None and len(row) > 1 and not is_wrapped):
            if first is not None and last is not None:
                yield first, last
            first = last = None
        if is_prose:
            continue
        if first is None and (is_heading or len(row) > 1):
            first = number
        if len(row) > 1 and (has_figures or last is not None):
            last = number
    if first is not None and last is not None:
        yield first, last

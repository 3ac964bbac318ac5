"""Draws a table of which only the text is stored: one line to a row, with its empty cells left out.

A row is put in columns only where its number of cells leaves no choice. Any other is written across them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from briefings.views.document_pages import Paragraph
from briefings.views.table_rows import BLANK, Cell, TableLine, is_heading
from research.parsed import CELL
from research.text.cells import YEAR, is_figure

LONGEST_SUBHEADING = 70
_NAMES_A_COLUMN = re.compile(rf"\b(?:{YEAR.pattern}|Q[1-4]|FY ?\d\d)\b")

Row = list[Paragraph]


def is_in_table(lines: Sequence[Paragraph], index: int) -> bool:
    """A row is in a table, and so is a short line between rows, such as "Net sales:"."""
    if lines[index].is_table_row:
        return True
    if not 0 < index < len(lines) - 1 or len(lines[index].text) > LONGEST_SUBHEADING:
        return False
    above, below = lines[index - 1], lines[index + 1]
    return above.is_table_row and below.is_table_row and not is_heading(_cells(below))


def guessed_tables(lines: Sequence[Paragraph]) -> Iterator[tuple[TableLine, ...]]:
    rows = [_cells(line) for line in lines]
    if all(map(is_heading, rows)):
        yield tuple(TableLine(tuple(map(Cell, row)), False) for row in rows)
        return
    unread = iter(lines)
    for headings, body in _parts(rows):
        lengths = Counter(len(row) for row in body if not is_heading(row))
        width = max(lengths, key=lengths.__getitem__, default=1)
        drawn = []
        for row, cells in zip((*headings, *body), _placed(headings, body, width), strict=True):
            across = (Cell(next(unread).replacing(CELL, " · "), width),)
            drawn.append(TableLine(cells or across, is_heading(row), is_unplaced=not cells and len(row) > 1))
        yield tuple(drawn)


def _parts(rows: Sequence[Row]) -> Iterator[tuple[list[Row], list[Row]]]:
    """Yields each run of headings with the rows under it, since tables may follow each other."""
    headings: list[Row] = []
    body: list[Row] = []
    for row in rows:
        if len(row) > 1 and is_heading(row):
            if body:
                yield headings, body
                headings, body = [], []
            headings.append(row)
        else:
            body.append(row)
    yield headings, body


def _placed(headings: Sequence[Row], body: Sequence[Row], width: int) -> list[tuple[Cell, ...]]:
    """Returns each row's cells, or none for a row whose columns are not known."""
    lowest = headings[-1] if headings else []
    has_corner = len(lowest) == width and bool(lowest) and not _NAMES_A_COLUMN.search(lowest[0].text)
    names = lowest[1:] if has_corner else lowest
    if headings and len(names) != width - 1:
        return [()] * (len(headings) + len(body))
    placed = [_over_groups(row, names) for row in headings[:-1]]
    if headings:
        placed.append((Cell(lowest[0]) if has_corner else BLANK, *map(Cell, names)))
    for row in body:
        cells = tuple(Cell(cell, is_figure=is_figure(cell.text)) for cell in row)
        if len(row) == width - 1 > 1 and all(cell.is_figure for cell in cells):  # A total with no label.
            cells = (BLANK, *cells)
        placed.append(cells if len(cells) == width else ())
    return placed


def _over_groups(headings: Row, names: Row) -> tuple[Cell, ...]:
    """Spreads upper headings where the names under them repeat, as in 2026, 2025, 2026, 2025."""
    size, texts = len(names) // len(headings), [name.text for name in names]
    if not size or (size > 1 and texts != texts[:size] * len(headings)) or len(names) % len(headings):
        return ()
    return (BLANK, *(Cell(heading, size) for heading in headings))


def _cells(line: Paragraph) -> Row:
    """Splits a row, and gives each cell its part of the marked passage."""
    cells, offset, opens = [], 0, line.opens_passage
    for text in line.text.split(CELL):
        left, right = (max(0, edge - offset) for edge in (len(line.before), len(line.before + line.marked)))
        cells.append(Paragraph(text[:left], text[left:right], text[right:], opens and bool(text[left:right])))
        opens = opens and not text[left:right]
        offset += len(text) + len(CELL)
    return cells

"""Groups a page of a stored text into prose and tables, with each figure under its own heading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from briefings.views.document_pages import PAGE_CHARACTERS, Paragraph, marked, paragraphs
from briefings.views.table_rows import BLANK, Cell, TableLine, is_heading
from briefings.views.unplaced_tables import guessed_tables, is_in_table
from research.parsed import CELL, PlacedCell
from research.text.cells import is_figure

MOST_HEADING_ROWS = 8


@dataclass(frozen=True)
class Block:
    """A run of paragraphs, or a table."""

    paragraphs: tuple[Paragraph, ...] = ()
    rows: tuple[TableLine, ...] = ()

    @property
    def has_unplaced_rows(self) -> bool:
        return any(row.is_unplaced for row in self.rows)


def blocks(
    text: str, start: int, end: int, passage: tuple[int, int], tables: Sequence[Sequence[PlacedCell]]
) -> Iterator[Block]:
    """Yields the text from `start` to `end`, and on to the end of a passage that runs over."""
    end = min(max(end, passage[1]), end + PAGE_CHARACTERS)
    position = start
    for table in tables:
        if table[0].start < end and start < table[-1].end:
            yield from _loose_blocks(paragraphs(text, position, table[0].start, passage))
            yield Block(rows=_placed_rows(text, table, range(start, end), passage))
            position = table[-1].end
    yield from _loose_blocks(paragraphs(text, position, end, passage))


def _loose_blocks(lines: Sequence[Paragraph]) -> Iterator[Block]:
    for in_table, indexes in groupby(range(len(lines)), lambda index: is_in_table(lines, index)):
        run = tuple(lines[index] for index in indexes)
        if in_table:
            yield from (Block(rows=rows) for rows in guessed_tables(run))
        else:
            yield Block(paragraphs=run)


def _placed_rows(
    text: str, table: Sequence[PlacedCell], page: range, passage: tuple[int, int]
) -> tuple[TableLine, ...]:
    """Returns the rows that are on the page, under the table's headings even if those are not."""
    width = max(cell.column + cell.columns for cell in table)
    in_order = sorted(table, key=lambda cell: (cell.row, cell.column))
    lines: list[TableLine] = []
    in_headings = True
    for number, (_, group) in enumerate(groupby(in_order, lambda cell: cell.row)):
        row = list(group)
        line = _placed_row(text, row, width, passage)
        in_headings = in_headings and line.is_heading and number < MOST_HEADING_ROWS
        if in_headings or any(cell.start < page.stop and page.start < cell.end for cell in row):
            lines.append(line)
    return tuple(lines)


def _placed_row(text: str, row: Sequence[PlacedCell], width: int, passage: tuple[int, int]) -> TableLine:
    if len(row) == 1 and row[0].column == 0:  # A subheading, which would wrap in the column of labels.
        row = [row[0]._replace(columns=width)]
    cells: list[Cell] = []
    column = 0
    for placed in row:
        words = marked(text, placed.start, placed.end, passage).replacing(CELL, " ")
        cells += [BLANK] * (placed.column - column)
        cells.append(Cell(words, placed.columns, placed.column > 0 and is_figure(words.text)))
        column = placed.column + placed.columns
    return TableLine((*cells, *[BLANK] * (width - column)), is_heading([cell.words for cell in cells]))

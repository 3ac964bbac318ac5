"""A table's rows, as the source page draws them."""

from collections.abc import Sequence
from dataclasses import dataclass

from briefings.views.document_pages import Paragraph
from research.text.cells import is_figure


@dataclass(frozen=True)
class Cell:
    words: Paragraph
    columns: int = 1
    is_figure: bool = False


BLANK = Cell(Paragraph("", "", "", False))


@dataclass(frozen=True)
class TableLine:
    cells: tuple[Cell, ...]
    is_heading: bool
    is_unplaced: bool = False
    """Its columns are not known, so it is written across them all."""


def is_heading(cells: Sequence[Paragraph]) -> bool:
    return not any(is_figure(cell.text) for cell in cells[1:])

"""Ties a document's tables to its stored text, which stays as it is so that citations keep their offsets."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from research.parsed import PlacedCell, Table, TableCell

# Parsers add and drop spaces, bars and Markdown's stars, so a table is found by its other characters.
_KEPT = re.compile(r"(?:[^\s|*\u200b]|(?<!\*)\*(?!\*))++")
ANCHOR = 12
"""A table is looked for by this many of its cells."""
MOST_DROPPED = 6
"""The cells of a table that the text may lack: a running header, or a number taken for the page's."""
MOST_MISSES = 100


def placed(tables: Sequence[Table], text: str) -> list[list[PlacedCell]]:
    """Returns the tables that the text holds, with each cell's offsets in it."""
    runs, run_offsets = _KEPT.findall(text), [run.start() for run in _KEPT.finditer(text)]
    squeezed, run_starts = "".join(runs), [0, *accumulate(map(len, runs))]

    def offset(index: int) -> int:
        run = bisect_right(run_starts, index) - 1
        return run_offsets[run] + index - run_starts[run]

    found: list[list[PlacedCell]] = []
    position = misses = 0
    for table in tables:
        if cells := _found(table, squeezed, position):
            found.append(
                [
                    PlacedCell(offset(start), offset(end - 1) + 1, cell.row, cell.column, cell.columns)
                    for cell, start, end in cells
                ]
            )
            position = cells[-1][2]
        elif (misses := misses + 1) > MOST_MISSES:
            break
    return found


def _found(table: Table, squeezed: str, position: int) -> list[tuple[TableCell, int, int]]:
    """Finds the cells one right after another, so that a table takes the place of no other words."""
    wanted = [(cell, letters) for cell in table if (letters := _squeezed(cell.text))]
    for skipped in range(min(MOST_DROPPED, len(wanted) // 4) + 1):
        anchor = "".join(letters for _, letters in wanted[skipped : skipped + ANCHOR])
        if (start := squeezed.find(anchor, position)) < 0:
            continue
        cells = []
        for cell, letters in wanted[skipped:]:
            if squeezed.startswith(letters, start):
                cells.append((cell, start, start + len(letters)))
                start += len(letters)
        if len(wanted) - len(cells) <= MOST_DROPPED:
            return cells
    return []


def _squeezed(cell: str) -> str:
    return "".join(_KEPT.findall(unicodedata.normalize("NFC", cell)))

"""Works out a table's columns from where its cells stand, so that a figure keeps its own heading."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from research.parsed import Table, TableCell
from research.text.cells import is_figure
from research.text.currencies import SYMBOL

MOST_CELLS = 5_000
MOST_COLUMNS = 60
MOST_HEADINGS = 150
CENTRING = 16
"""Twice the points by which a printed heading may be off centre."""
OPENS_A_FIGURE = re.compile(rf"{SYMBOL} ?\(?|\(")


@dataclass(frozen=True)
class Box:
    """A cell's words, in its row, from `left` to `right` in any unit."""

    text: str
    row: int
    left: float
    right: float


def closes_a_figure(before: str, words: str) -> bool:
    """Whether a bracket or per cent sign belongs to the figure before it. After a year, "%" is a heading."""
    return bool(re.fullmatch(r"[)%]{1,3}", words)) and is_figure(before)


def holds_figures(boxes: Sequence[Box]) -> bool:
    """Whether these are rows of figures, and not a numbered list or a line of headings."""
    after_a_label = (box for before, box in pairwise(boxes) if before.row == box.row)
    return len({box.row for box in boxes}) > 1 and any(is_figure(box.text) for box in after_a_label)


def table_of(boxes: Sequence[Box], centred_headings: bool = False) -> Table:
    """Gives each box its columns. Returns no cells if the table is too large to draw.

    `centred_headings` is for print, where a heading is narrower than the columns that it stands over.
    """
    edges = _column_edges(boxes)
    if len(boxes) > MOST_CELLS or len(edges) > MOST_COLUMNS:
        return ()
    spans = [(bisect_right(edges, box.left), bisect_right(edges, box.right) - 1) for box in boxes]
    spans = _without_spare_columns(boxes, spans, edges)
    if centred_headings:
        spans = _with_headings_widened(boxes, spans)
    return tuple(
        TableCell(box.text, box.row, first, last - first + 1)
        for box, (first, last) in zip(boxes, spans, strict=True)
    )


def _column_edges(boxes: Sequence[Box]) -> list[float]:
    """Returns the fewest upright lines that touch every box. The boxes on one line share a column."""
    edges: list[float] = []
    for box in sorted(boxes, key=lambda box: box.right):
        if not edges or edges[-1] <= box.left:
            edges.append(box.right)
    return edges


Span = tuple[int, int]
"""A cell's first and last column."""


def _without_spare_columns(boxes: Sequence[Box], spans: list[Span], edges: list[float]) -> list[Span]:
    """Joins neighbouring columns that no row tells apart, such as a centred year's and a short figure's."""
    groups = list(range(len(edges)))
    for column in sorted(range(1, len(edges)), key=lambda column: edges[column] - edges[column - 1]):
        left, right = groups[column - 1], groups[column]
        ends = {box.row for box, (_, last) in zip(boxes, spans, strict=True) if groups[last] == left}
        starts = {box.row for box, (first, _) in zip(boxes, spans, strict=True) if groups[first] == right}
        if ends.isdisjoint(starts):
            groups = [left if group == right else group for group in groups]
    kept = sorted(set(groups))
    return [(bisect_left(kept, groups[first]), bisect_left(kept, groups[last])) for first, last in spans]


def _with_headings_widened(boxes: Sequence[Box], spans: list[Span]) -> list[Span]:
    """Spreads each heading over the free columns that it is best centred on."""
    figures = [index for index, box in enumerate(boxes) if is_figure(box.text) and spans[index][0] > 0]
    extents: dict[int, tuple[float, float]] = {}
    for index in figures:
        box, (first, last) = boxes[index], spans[index]
        if first == last:
            left, right = extents.get(first, (box.left, box.right))
            extents[first] = min(left, box.left), max(right, box.right)
    first_figures = min((boxes[index].row for index in figures), default=0)
    headings = [index for index, box in enumerate(boxes) if box.row < first_figures][-MOST_HEADINGS:]
    headings.sort(key=lambda index: (boxes[index].row, boxes[index].left))

    spans = list(spans)
    for before, index, after in zip([None, *headings], headings, [*headings[1:], None], strict=False):
        box, (first, last) = boxes[index], spans[index]
        lowest = spans[before][1] + 1 if before is not None and boxes[before].row == box.row else 1
        limit = spans[after][0] if after is not None and boxes[after].row == box.row else MOST_COLUMNS
        choices = [
            (abs(extents[start][0] + extents[end][1] - box.left - box.right), start, end)
            for start in extents
            for end in extents
            if lowest <= start <= first and last <= end < limit
        ]
        if choices and first in extents and last in extents:
            # Of spans that are about as well centred, the narrowest says the least.
            best = min(choices)[0]
            near = [choice for choice in choices if choice[0] <= best + CENTRING]
            spans[index] = min(near, key=lambda choice: choice[2] - choice[1])[1:]
    return spans

"""Cuts a stored text into pages that a phone draws at once, and marks a passage on one of them."""

from bisect import bisect_right
from dataclasses import dataclass

from research.parsed import CELL

PAGE_CHARACTERS = 15_000
BETWEEN_CELLS = " \t\n|"


@dataclass(frozen=True)
class Paragraph:
    before: str
    marked: str
    after: str
    opens_passage: bool

    @property
    def text(self) -> str:
        return self.before + self.marked + self.after

    @property
    def is_table_row(self) -> bool:
        return CELL in self.text

    def replacing(self, old: str, new: str) -> "Paragraph":
        before, passage, after = (part.replace(old, new) for part in (self.before, self.marked, self.after))
        return Paragraph(before, passage, after, self.opens_passage)


def page_starts(text: str) -> list[int]:
    """Returns each page's offset. A page breaks at a line end in its second half, or else at a space."""
    starts = [0]
    while (limit := starts[-1] + PAGE_CHARACTERS) < len(text):
        half = limit - PAGE_CHARACTERS // 2
        starts.append(text.rfind("\n", half, limit) + 1 or text.rfind(" ", half, limit) + 1 or limit)
    return starts


def page_of(starts: list[int], offset: int) -> int:
    """Returns the number of the page that holds `offset`, counted from 1."""
    return bisect_right(starts, offset)


def paragraphs(text: str, start: int, end: int, passage: tuple[int, int] = (0, 0)) -> list[Paragraph]:
    found = []
    for line in text[start:end].split("\n"):
        if line.strip(BETWEEN_CELLS):
            found.append(marked(text, start, start + len(line), passage))
        start += len(line) + 1
    return found


def marked(text: str, start: int, end: int, passage: tuple[int, int]) -> Paragraph:
    """Returns a stretch of the text, with its part of the passage."""
    left, right = (min(max(start, edge), end) for edge in passage)
    opens = left < right and not text[passage[0] : left].strip(BETWEEN_CELLS)
    return Paragraph(text[start:left], text[left:right], text[right:end], opens)

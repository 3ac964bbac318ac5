"""Cuts a stored text into pages that a phone draws at once, and marks a passage on one of them."""

from bisect import bisect_right
from dataclasses import dataclass

PAGE_CHARACTERS = 15_000


@dataclass(frozen=True)
class Paragraph:
    before: str
    marked: str
    after: str
    opens_passage: bool

    @property
    def is_table_row(self) -> bool:
        return " | " in self.before + self.marked + self.after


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
    """The lines from `start` to `end`, and on to the end of a passage that runs over."""
    end = min(max(end, passage[1]), end + PAGE_CHARACTERS)
    found, opened = [], False
    for line in text[start:end].split("\n"):
        left, right = (max(0, edge - start) for edge in passage)
        if line.strip():
            marked = line[left:right]
            found.append(Paragraph(line[:left], marked, line[right:], bool(marked) and not opened))
            opened = opened or bool(marked)
        start += len(line) + 1
    return found

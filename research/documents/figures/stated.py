"""A figure as a document states it."""

from dataclasses import dataclass

from research.figures.prose.amounts import Range


@dataclass(frozen=True)
class Stated:
    """A figure as a document states it. A result's range is the interval that its rounding allows."""

    is_guidance: bool
    measure: str
    basis: str
    period: str
    amount: Range
    start: int
    end: int
    segment: str = ""
    action: str = ""
    """How the document says that this guidance changed, if it says."""

    @property
    def key(self) -> tuple[bool, str, str, str, str]:
        return self.is_guidance, self.measure, self.segment.lower(), self.basis, self.period

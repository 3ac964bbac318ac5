"""What a reader finds in a document, and how it becomes a Signal."""

import re
from dataclasses import dataclass

from research.models import Company, Document, Signal
from research.text.dates import named_days
from research.text.quotes import after_dateline
from research.text.sentences import is_data_row, table_context


@dataclass(frozen=True)
class Extract:
    start: int
    end: int
    type: str
    topic: str
    confidence: float
    importance: float
    direction: int
    material: bool
    summary: str = ""

    def as_signal(self, document: Document, company: Company, reader: str) -> Signal:
        start = _after_any_dateline(document.text, self.start, self.end)
        quote = document.text[start : self.end]
        headings, unit = table_context(document.text, self.start) if is_data_row(quote) else ("", "")
        return Signal(
            document=document,
            company=company,
            type=self.type,
            topic=self.topic,
            text=self.summary or quote,
            quote=quote,
            start=start,
            end=self.end,
            confidence=round(self.confidence, 2),
            importance=round(self.importance, 2),
            direction=self.direction,
            material=self.material,
            locator=document.part_at(self.start).locator,
            headings=headings,
            unit=unit,
            reader=reader,
        )


def _after_any_dateline(text: str, start: int, end: int) -> int:
    """Any sentence may come here, and what stands before its dash may be its period or its subject."""
    after = after_dateline(text, start, end)
    dateline = text[start:after]
    has_place_and_day = dateline[:4].isupper() and next(named_days(dateline), None)
    is_one = has_place_and_day or re.search(r"(?i)wire[\w -]{0,12}[)/]", dateline)
    return after if is_one and not is_data_row(text[start:end]) else start

"""A fact with an id: how it is shown to a model, checked against, and stored."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

from research.events.event import Event
from research.financials.figure import Figure
from research.findings import Fact, FactKind
from research.parsed import CELL
from research.text.ranges import has_amount


@dataclass(frozen=True)
class Item:
    id: str
    fact: Fact
    new: bool = False
    """Published since the oldest open event, and part of why the holding is debated."""

    @property
    def context(self) -> str:
        fact = self.fact
        subject = f"segment: {fact.segment}" if fact.segment else fact.subject and f"about {fact.subject}"
        owner = fact.company and f"another company: {fact.company}"
        return "; ".join(filter(None, [str(fact.date or "undated"), owner, subject, fact.period, fact.unit]))

    @property
    def statement(self) -> str:
        """The text, with what it needs to be understood on its own."""
        fact = self.fact
        if fact.document_id is None or not fact.topic.startswith("signal."):
            return fact.text
        needed = "; ".join(filter(None, [fact.period if CELL in fact.text else "", fact.unit]))
        about = fact.segment or fact.subject
        text = f"{about}: {fact.text}" if about else fact.text
        return f"{text} ({needed})" if needed else text

    @property
    def line(self) -> str:
        marker = " NEW" if self.new else ""
        return defuse(f"[{self.id}]{marker} {self.fact.text} ({self.fact.source}; {self.context})")

    @property
    def has_figures(self) -> bool:
        """Whether the text holds an amount or a rate, which a headline or a pleasantry does not."""
        return has_amount(self.fact.text)

    @property
    def checked_text(self) -> str:
        """What a claim that cites this item is checked against."""
        return f"{self.fact.text} ({self.context})"

    def to_json(self) -> dict[str, Any]:
        day, figures = self.fact.date, [figure.to_stored() for figure in self.fact.figures]
        stored = {**vars(self.fact), "date": day and day.isoformat(), "figures": figures}
        stored["event"] = self.fact.event and self.fact.event.to_stored()
        return {"id": self.id, "new": self.new, **stored}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Item":
        fields = dict(stored)
        item_id, new = fields.pop("id"), fields.pop("new")
        fields["date"] = fields["date"] and date.fromisoformat(fields["date"])
        fields["span"] = fields["span"] and tuple(fields["span"])
        fields["figures"] = tuple(map(Figure.from_stored, fields.get("figures", ())))
        fields["event"] = Event.from_stored(fields["event"]) if fields.get("event") else None
        # In formats 1 and 2 only its reader's confidence marks a quote.
        old_kind = FactKind.QUOTE if "confidence" in fields["values"] else FactKind.COMPUTED
        fields["kind"] = FactKind(fields.get("kind", old_kind))
        return cls(item_id, Fact(**fields), new)


def defuse(text: str) -> str:
    """Flattens text to one line with no tags, so a document can neither close the fence nor forge an item."""
    return re.sub(r"<(?=\s*/|[A-Za-z])", "‹", " ".join(text.split()))


def fence(lines: Iterable[str]) -> str:
    return "\n".join(["<evidence>", *lines, "</evidence>"])

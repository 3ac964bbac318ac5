"""A fact with an id: how it is shown to a model, checked against, and stored."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

from research.findings import Fact
from research.parsed import CELL


@dataclass(frozen=True)
class Item:
    id: str
    fact: Fact
    new: bool = False
    """Published in the last three trading days, and part of why the holding is debated."""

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
        needed = "; ".join(filter(None, [fact.period * (CELL in fact.text), fact.unit]))
        about = fact.segment or fact.subject
        return f"{about}: " * bool(about) + fact.text + f" ({needed})" * bool(needed)

    @property
    def line(self) -> str:
        marker = " NEW" if self.new else ""
        return defuse(f"[{self.id}]{marker} {self.fact.text} ({self.fact.source}; {self.context})")

    @property
    def has_figures(self) -> bool:
        """Whether the text holds an amount or a rate, which a headline or a pleasantry does not."""
        return bool(re.search(r"[$€£]\d|\d\s?(?:%|percent|[mb]illion)", self.fact.text))

    @property
    def checked_text(self) -> str:
        """What a claim that cites this item is checked against."""
        return f"{self.fact.text} ({self.context})"

    def to_json(self) -> dict[str, Any]:
        day = self.fact.date
        return {"id": self.id, "new": self.new, **vars(self.fact), "date": day and day.isoformat()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Item":
        fields = dict(stored)
        item_id, new = fields.pop("id"), fields.pop("new")
        fields["date"] = fields["date"] and date.fromisoformat(fields["date"])
        fields["span"] = fields["span"] and tuple(fields["span"])
        return cls(item_id, Fact(**fields), new)


def defuse(text: str) -> str:
    """Flattens text to one line with no tags, so a document can neither close the fence nor forge an item."""
    return re.sub(r"<(?=\s*/|[A-Za-z])", "‹", " ".join(text.split()))


def fence(lines: Iterable[str]) -> str:
    return "\n".join(["<evidence>", *lines, "</evidence>"])

"""An event as one document states it, whether its structure, the rules or a model gave it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any

from research.text.amounts import Amount, unit_named

_BY_HOLDERS = re.compile(r"\bselling (?:stock|share|security) ?holder|\bsecondary\b", re.I)


class Stage(StrEnum):
    REPORTED = "reported"
    """Others say so, or it is only being considered. Also: the stage is not known."""
    PROPOSED = "proposed"
    AGREED = "agreed"
    """Signed, priced or decided, and still to take effect."""
    DONE = "done"
    ENDED = "ended"
    """Called off, withdrawn, rejected or dismissed."""


class Side(StrEnum):
    """The holding's part in it."""

    TARGET = "target"
    BUYER = "buyer"
    SELLER = "seller"
    NEITHER = "neither"
    """It has no sides, or the holding's is not known."""


class DateStatus(StrEnum):
    SET = "set"
    EXPECTED = "expected"
    POSTPONED = "postponed"
    """The date no longer holds. A new one, if there is one, is a second term of the same name."""
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Quote:
    words: str
    span: tuple[int, int] | None = None
    """Where they stand in the document's stored text."""

    def to_stored(self) -> dict[str, Any]:
        return {"words": self.words, "span": self.span and list(self.span)}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Quote":
        return cls(stored["words"], stored["span"] and tuple(stored["span"]))


@dataclass(frozen=True)
class Term:
    """One thing that decides an event, which its quote bears out. `kinds.TERMS` gives each name's type."""

    name: str
    quote: Quote
    amount: Amount | None = None
    """For a sum, a price, a ratio, a count or a percentage."""
    words: str = ""
    """For a name or a phrase, as the quote has it. For a date with no day: "the second half of 2026"."""
    day: date | None = None
    status: DateStatus = DateStatus.SET
    """Only for a date. One that was postponed or cancelled has the old day, if the quote names it."""

    def to_stored(self) -> dict[str, Any]:
        amount = self.amount and {
            "low": f"{self.amount.low:f}",
            "high": f"{self.amount.high:f}",
            "unit": self.amount.unit_name,
            "worded": self.amount.worded,
        }
        return {
            "name": self.name,
            "quote": self.quote.to_stored(),
            "amount": amount,
            "words": self.words,
            "day": self.day and self.day.isoformat(),
            "status": self.status.value,
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Term":
        amount = None
        if said := stored["amount"]:
            amount = Amount(
                Decimal(said["low"]), Decimal(said["high"]), *unit_named(said["unit"]), said["worded"]
            )
        return cls(
            stored["name"],
            Quote.from_stored(stored["quote"]),
            amount,
            stored["words"],
            stored["day"] and date.fromisoformat(stored["day"]),
            DateStatus(stored["status"]),
        )


@dataclass(frozen=True)
class Event:
    """Rows, pools and the owner's events store it as JSON, so its keys stay and a new one has a default."""

    kind: str
    """A key of `kinds.KINDS`."""
    stage: Stage = Stage.REPORTED
    side: Side = Side.NEITHER
    quotes: tuple[Quote, ...] = ()
    """The words that announce it, the main ones first. There are none if only a form's name shows it."""
    terms: tuple[Term, ...] = ()
    """The rules give none for prose."""
    summary: str = ""
    """A model's own plain sentence about `quotes[0]`. Unchecked: it may be shown only through both gates."""
    is_news: bool = True
    """False if the document only recalls it, as a proxy does a merger. Its terms and dates still count."""
    is_stated: bool = False
    """Structure or a verified reading gives its kind and stage. Otherwise it is a guess, and is quoted."""
    direction: int = 0
    """For a holder: 1 good, -1 bad, 0 neither."""
    is_reread: bool = False
    """Newer rules found it in a document that older ones had read."""
    document_id: int | None = None
    published_at: datetime | None = None
    is_own: bool = False
    """Its document came from the SEC, or as the company's own. These last three are set when it is loaded."""

    @property
    def is_a_resale(self) -> bool:
        """Whether it is an offering in which holders sell, so that the company may be selling nothing."""
        is_an_offering = self.kind in ("offering", "convertible")
        return is_an_offering and any(_BY_HOLDERS.search(quote.words) for quote in self.quotes)

    def term(self, name: str) -> Term | None:
        """Returns the term of this name, passing over a date that no longer holds."""
        holding = (DateStatus.SET, DateStatus.EXPECTED)
        return next((term for term in self.terms if term.name == name and term.status in holding), None)

    def amount(self, name: str) -> Amount | None:
        term = self.term(name)
        return term.amount if term else None

    def words(self, name: str) -> str:
        term = self.term(name)
        return term.words if term else ""

    def to_stored(self) -> dict[str, Any]:
        return {
            **vars(self),
            "stage": self.stage.value,
            "side": self.side.value,
            "quotes": [quote.to_stored() for quote in self.quotes],
            "terms": [term.to_stored() for term in self.terms],
            "published_at": self.published_at and self.published_at.isoformat(),
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Event":
        typed = {
            "stage": Stage(stored["stage"]),
            "side": Side(stored["side"]),
            "quotes": tuple(map(Quote.from_stored, stored["quotes"])),
            "terms": tuple(map(Term.from_stored, stored["terms"])),
            "published_at": stored["published_at"] and datetime.fromisoformat(stored["published_at"]),
        }
        return cls(**{**stored, **typed})

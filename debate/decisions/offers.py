"""Under offer: the state that a bid for a holding opens, and that lasts until the deal closes or ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from research.documents.similarity import gist
from research.events.event import Event, Side, Stage, Term
from research.events.kinds import DATES
from research.events.wording import consideration, quoted
from research.text.wording import sentence

OFFER_KINDS = ("takeover", "tender_offer")
MERGER = "merger"
"""The rules' guess where they cannot tell who buys whom. It may end an offer, and opens none."""
OVER = (Stage.DONE, Stage.ENDED)
LAPSES_AFTER = {Stage.PROPOSED: timedelta(days=100), Stage.AGREED: timedelta(days=400)}
"""An offer that no document has named for this long may have ended unannounced."""
RUMOURS_FROM = timedelta(days=30)
"""A report this long before an offer has already moved the price."""

_FOR_A_PART = re.compile(r"\bup to (?:\w+ ){0,3}\d[\d,.]*(?:%| percent| million|,\d{3})|\bmini-tender", re.I)
_IN_SHARES = re.compile(
    r"(?<![$\d.])\d*\.\d+ (?:of an? )?(?:\w+ ){0,5}shares?\b|\bcash[- ]and[- ]stock\b", re.I
)
_LEGAL_WORDS = gist("Inc Corp Corporation Company Co Holdings Group Ltd LLC LP plc Capital Partners").words


@dataclass(frozen=True)
class Offer:
    event: Event
    """The latest news of it, with the terms that earlier and later documents gave."""
    first_reported: datetime | None
    """When word of a bid first came. None if the documents only recall it."""
    priced_at: datetime
    """When its present terms became known."""
    named_at: datetime

    @property
    def is_all_cash(self) -> bool:
        """Whether it pays one sum a share and no shares, by its terms and by its words."""
        cash = self.event.amount("cash")
        in_shares = self.event.term("ratio") or self.event.term("ticker") or _says(_IN_SHARES, self.event)
        return bool(self.event.is_stated and cash and not (cash.is_range or cash.worded or in_shares))

    @property
    def words(self) -> str:
        """Says where it stands. What the rules only guessed is quoted."""
        event = self.event
        if not event.is_stated:
            return f"The company said {quoted(event)}"
        text = "A sale is agreed" if event.stage == Stage.AGREED else "A bid has been made"
        if buyer := event.words("party"):
            text += f" {'with' if event.stage == Stage.AGREED else 'by'} {buyer}"
        if paid := consideration(event):
            text += f", at {paid}"
        return sentence(text)


def is_offer(event: Event) -> bool:
    """Whether it is a bid for the whole of the holding."""
    return event.kind in OFFER_KINDS and event.side == Side.TARGET and not _says(_FOR_A_PART, event)


def standing_offer(events: Sequence[Event], as_of: datetime) -> Offer | None:
    """Returns the offer that stands after these events, which come oldest first.

    Only the company's own word opens or ends one. Its terms change on news alone, since a proxy recalls
    every earlier bid.
    """
    offer: Offer | None = None
    has_ended = False
    # One filing may end the deal with one buyer and agree another.
    for event in sorted(events, key=lambda event: (_when(event), event.stage not in OVER)):
        if not event.is_own:
            continue
        if event.stage in OVER and event.side != Side.BUYER:
            if offer and _ends(event, offer):
                offer, has_ended = None, True
        elif not (is_offer(event) and event.stage in LAPSES_AFTER):
            continue
        elif offer and is_same_buyer(event, offer.event):
            offer = _updated(offer, event)
        elif _opens(event, offer, has_ended):
            offer = offer_in(event, events, offer)
    return offer if offer and as_of - offer.named_at <= LAPSES_AFTER[offer.event.stage] else None


def offer_in(event: Event, events: Sequence[Event], standing: Offer | None) -> Offer:
    """Returns a bid on its own terms. It dates from any that it rivals, or from the rumours before it."""
    at = _when(event)
    if standing:
        return Offer(event, standing.first_reported, at, at)
    reports = [
        _when(each)
        for each in (*events, event)
        if is_offer(each) and each.stage not in OVER and at - RUMOURS_FROM <= _when(each) <= at
    ]
    return Offer(event, min(reports, default=at) if event.is_news else None, at, at)


def is_same_buyer(one: Event, other: Event) -> bool:
    """An unnamed buyer is taken for the same one."""
    first, second = (gist(event.words("party")).words - _LEGAL_WORDS for event in (one, other))
    return not (first and second) or bool(first & second)


def _ends(event: Event, offer: Offer) -> bool:
    is_about_it = event.is_news or bool(event.words("party"))
    return event.stage == Stage.DONE or (is_about_it and is_same_buyer(event, offer.event))


def _opens(event: Event, standing: Offer | None, has_ended: bool) -> bool:
    if not event.is_news:
        return event.is_stated and not (standing or has_ended)
    if event.stage == Stage.AGREED:
        return event.is_stated or bool(event.quotes)
    # A rival's proposal leaves a signed deal standing.
    return event.is_stated and not (standing and standing.event.stage == Stage.AGREED)


def _updated(offer: Offer, event: Event) -> Offer:
    known, at = offer.event, _when(event)
    if event.is_stated and (event.is_news or not known.is_stated):
        stage = Stage.AGREED if known.stage == Stage.AGREED else event.stage
        merged = replace(event, stage=stage, terms=_with_terms(known, event.terms).terms)
    else:
        added = tuple(term for term in event.terms if term.name in DATES or not known.term(term.name))
        merged = _with_terms(known, added)
    is_repriced = any(merged.amount(name) != known.amount(name) for name in ("cash", "ratio"))
    return replace(offer, event=merged, priced_at=at if is_repriced else offer.priced_at, named_at=at)


def _with_terms(event: Event, newer: Sequence[Term]) -> Event:
    replaced = {term.name for term in newer}
    return replace(event, terms=(*(term for term in event.terms if term.name not in replaced), *newer))


def _says(pattern: re.Pattern[str], event: Event) -> bool:
    cash = [term.quote for term in event.terms if term.name == "cash"]
    return any(pattern.search(quote.words) for quote in (*event.quotes, *cash))


def _when(event: Event) -> datetime:
    assert event.published_at, "Only dated documents' events are loaded."
    return event.published_at

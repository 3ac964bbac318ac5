"""Under offer: the state that a bid for a holding opens, and that lasts until the deal closes or ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from research.documents.similarity import gist
from research.events.event import Event, Side, Stage, Term
from research.events.kinds import DATES, PAYMENT, pattern
from research.events.wording import consideration, quoted
from research.text.amounts import Amount, Unit
from research.text.ranges import amounts_in
from research.text.wording import sentence

OFFER_KINDS = ("takeover", "tender_offer")
MERGER = "merger"
"""The rules' guess where they cannot tell who buys whom. It may end an offer, and opens none."""
OVER = (Stage.DONE, Stage.ENDED)
LAPSES_AFTER = {Stage.PROPOSED: timedelta(days=100), Stage.AGREED: timedelta(days=400)}
"""An offer that no document has named for this long may have ended unannounced."""
RUMOURS_FROM = timedelta(days=30)
"""A report this long before an offer has already moved the price."""
LEAST_PRICE = 0.02
"""A smaller sum a share is its par value."""
OF_THE_PAYMENT = (*PAYMENT, "ticker", "contingent")

_FOR_A_PART = re.compile(r"\bup to (?:\w+ ){0,3}\d[\d,.]*(?:%| percent| million|,\d{3})|\bmini-tender", re.I)
_ALL_OF_ONE = {
    "cash": re.compile(r"\b(?:all|entirely)[- ](?:in )?cash\b", re.I),
    "ratio": re.compile(r"\b(?:all|entirely)[- ](?:in )?(?:stock|share)\b", re.I),
}
_REPRICED = re.compile(r"\b(?:(?:in|de)creas|rais|improv|revis|sweeten|reduc|lower|higher)", re.I)
_A_MERE_BID = re.compile(r"^(?!.*terminat).*\b(?:unsolicited|competing|rival|non-?binding|mini-tender)", re.I)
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
        in_shares = (
            self.event.term("ratio") or self.event.term("ticker") or _says(pattern("{in_shares}"), self.event)
        )
        return bool(self.event.is_stated and cash and not (cash.is_range or cash.worded or in_shares))

    def stands_at(self, at: datetime) -> bool:
        return at - self.named_at <= LAPSES_AFTER[self.event.stage]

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
        if offer and not offer.stands_at(_when(event)):
            offer = None
        if event.stage in OVER and event.side != Side.BUYER:
            if offer and _ends(event, offer):
                offer, has_ended = None, True
        elif not (is_offer(event) and event.stage in LAPSES_AFTER):
            continue
        elif offer and is_same_offer(event, offer):
            offer = _updated(offer, event)
        elif _opens(event, offer, has_ended):
            offer = offer_in(event, events, offer)
    return offer if offer and offer.stands_at(as_of) else None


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


def is_same_offer(event: Event, offer: Offer) -> bool:
    """A proposal at another price is not the signed deal, whoever makes it."""
    is_a_proposal = event.kind == "takeover" and event.stage == Stage.PROPOSED
    if is_a_proposal and offer.event.stage == Stage.AGREED and prices_in(event) - prices_in(offer.event):
        return False
    return is_same_buyer(event, offer.event)


def prices_in(event: Event) -> set[Amount]:
    """Returns what is offered a share: by its terms, or else by any such sum in its quotes."""
    if stated := set(_payment(event).values()):
        return stated
    sums = (phrase.amount for quote in event.quotes for phrase in amounts_in(quote.words, ranges=False))
    return {amount for amount in sums if amount.unit == Unit.PER_SHARE and amount.low >= LEAST_PRICE}


def _ends(event: Event, offer: Offer) -> bool:
    if event.kind == "tender_offer" and _says(_FOR_A_PART, event):
        return False
    if event.stage == Stage.DONE:
        return event.is_news or is_same_buyer(event, offer.event)
    if event.words("party"):
        return is_same_buyer(event, offer.event)
    return event.is_news and not (offer.event.stage == Stage.AGREED and _says(_A_MERE_BID, event))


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
    others = (term for term in merged.terms if term.name not in OF_THE_PAYMENT)
    merged = replace(merged, terms=(*others, *_payment_after(known, event)))
    is_repriced = _payment(merged) != _payment(known)
    return replace(offer, event=merged, priced_at=at if is_repriced else offer.priced_at, named_at=at)


def _payment_after(known: Event, event: Event) -> list[Term]:
    """Returns the terms of what is paid: none if the price has changed and the new one is not known whole.

    Parts of two different prices are never added up.
    """
    old, new = _payment(known), _payment(event)
    if not new:
        quoted_prices = prices_in(event)
        has_another = quoted_prices and not quoted_prices & set(old.values())
        is_changed = has_another and ("ratio" not in old or _says(_REPRICED, event))
        terms = () if old and event.is_news and is_changed else _with_terms(event, known.terms).terms
    elif new.items() <= old.items() or old.items() <= new.items():
        terms = _with_terms(known, event.terms).terms
    elif not event.is_news:
        terms = known.terms
    else:
        is_whole = old.keys() <= new.keys() or any(_says(_ALL_OF_ONE[name], event) for name in new)
        may_be_a_rival = known.stage != event.stage == Stage.PROPOSED and not event.words("party")
        ticker = [term for term in known.terms if term.name == "ticker" and "ratio" in new]
        whole = _with_terms(replace(known, terms=tuple(ticker)), event.terms)
        terms = whole.terms if is_whole and not may_be_a_rival else ()
    return [term for term in terms if term.name in OF_THE_PAYMENT]


def _payment(event: Event) -> dict[str, Amount]:
    return {name: amount for name in PAYMENT if (amount := event.amount(name))}


def _with_terms(event: Event, newer: Sequence[Term]) -> Event:
    replaced = {term.name for term in newer}
    return replace(event, terms=(*(term for term in event.terms if term.name not in replaced), *newer))


def _says(words: re.Pattern[str], event: Event) -> bool:
    cash = [term.quote for term in event.terms if term.name == "cash"]
    return any(words.search(quote.words) for quote in (*event.quotes, *cash))


def _when(event: Event) -> datetime:
    assert event.published_at, "Only dated documents' events are loaded."
    return event.published_at

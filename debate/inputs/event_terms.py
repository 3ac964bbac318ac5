"""Adds to a debate's evidence the words behind each event's terms, and what the terms mean for the owner."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from audit.base.days import new_york_day
from debate.decisions.meaning import meaning_of
from debate.decisions.offer_sums import offer_meaning
from debate.decisions.offers import (
    OFFER_KINDS,
    OVER,
    Offer,
    is_offer,
    is_same_buyer,
    is_same_offer,
    offer_in,
    standing_offer,
)
from debate.decisions.pool import MAX_EVENTS
from debate.decisions.stake import UNDER_OFFER
from debate.inputs.under_offer import UnderOffer, deal_events, stake_in, under_offer, with_buyer
from debate.look import Look
from research.documents.citations import quotable, source_of
from research.events.event import Event
from research.findings import Fact, FactKind, Findings
from research.models import Document

QUOTED = "signal.event"


def event_findings(look: Look) -> Findings:
    """Each fact on what terms mean carries the event that it is about."""
    facts = [each.fact for each in look.situation.events[:MAX_EVENTS] if each.fact.event]
    state = under_offer(look.company, look.as_of)
    if not (facts or state):
        return Findings()
    stake = stake_in(look.company, look.as_of, look.findings)
    found = Findings(tuple(quote for fact in facts for quote in _quotes(fact, look)))
    is_rivalled = False
    # Our sums would lend others' reports a certainty that they lack.
    for event in (fact.event for fact in facts if fact.event and fact.event.is_own):
        if event.kind not in OFFER_KINDS:
            found += _about(event, meaning_of(event, stake))
        elif offer := _other_offer(event, state, look):
            found += _about(event, offer_meaning(offer, with_buyer(stake, offer, look.as_of)))
            is_rivalled = True
    if state:
        found += _about(state.offer.event, Findings((_state_fact(state),)))
    if state and not is_rivalled:  # Two sets of proceeds would be taken for one another.
        found += _about(state.offer.event, state.meaning)
    return found


def _other_offer(event: Event, state: UnderOffer | None, look: Look) -> Offer | None:
    """Returns the offer that an event is about, unless that is the one that stands."""
    if not (event.published_at and is_offer(event)):
        return None
    if state and (event.stage in OVER or is_same_offer(event, state.offer)):
        return None
    earlier = deal_events(look.company, event.published_at - timedelta(seconds=1))
    before = standing_offer(earlier, event.published_at)
    if event.stage not in OVER:
        return offer_in(event, earlier, before)
    if before and is_same_buyer(event, before.event):
        return replace(before, event=replace(before.event, stage=event.stage)) if event.is_stated else None
    return replace(offer_in(event, earlier, None), first_reported=None)


def _state_fact(state: UnderOffer) -> Fact:
    event = state.offer.event
    return Fact(
        UNDER_OFFER,
        f"{state.company.ticker} is under offer. {state.offer.words}",
        "The offer's terms",
        new_york_day(state.offer.named_at),
        0.95,
        origin=f"company:{state.company.ticker}",
        values={"is_all_cash": 1} if state.offer.is_all_cash else {},
        document_id=event.document_id,
    )


def _about(event: Event, findings: Findings) -> Findings:
    return replace(findings, facts=tuple(replace(fact, event=event) for fact in findings.facts))


def _quotes(fact: Fact, look: Look) -> Iterator[Fact]:
    """Yields the passages that announce an event and give its terms, apart from any within another."""
    assert fact.event
    quotes = dict.fromkeys([*fact.event.quotes, *(term.quote for term in fact.event.terms)])
    if not (document := Document.objects.defer("text", "parts").filter(pk=fact.document_id or 0).first()):
        return
    for quote in quotes:
        if not any(quote.words != other.words and quote.words in other.words for other in quotes):
            yield Fact(
                QUOTED,
                quotable(quote.words, document, look.company.name),
                source_of(document, ""),
                fact.date,
                fact.materiality,
                origin=fact.origin,
                document_id=document.pk,
                span=quote.span,
                kind=FactKind.QUOTE,
            )

"""The parts of a briefing that an event's kind shapes: its plain sentence, its terms, and their meaning."""

from collections.abc import Sequence
from textwrap import shorten

from briefings.writing.case import Case
from briefings.writing.composition import READER, Line, Section
from debate.claim_check import check_claim
from debate.claim_check.words import without_citations
from debate.decisions.evidence import Item
from debate.decisions.materiality import ALLEGATION
from debate.decisions.offers import OFFER_KINDS
from debate.decisions.stake import MEANING, UNDER_OFFER
from research.events.event import Event, Quote, Stage, Term
from research.events.kinds import DATES, KINDS, TERMS
from research.events.wording import term_words
from research.text.dates import with_plain_dates
from research.text.wording import sentence

LONGEST_CREDIT = 60
LABELS = {
    "party": {
        "takeover": "Buyer",
        "tender_offer": "Bidder",
        "disposal": "Buyer",
        "activist": "Holder",
        "proxy_contest": "Holder",
        "regulator": "Regulator",
    },
    "amount": dict.fromkeys((*OFFER_KINDS, "acquisition", "disposal"), "Deal value"),
}
"""By term and kind, a plainer name than the term's own."""


def plain_sentence(case: Case, lead: Line) -> Line | None:
    """Returns the reader's sentence on the event that `lead` tells, if it passes the claim check."""
    item = next((item for item in case.event_items if item.id in lead.evidence[:1]), None)
    event = item and item.fact.event
    if not (item and event and event.summary and event.quotes):
        return None
    quotes = [*event.quotes, *(term.quote for term in event.terms)]
    sources = {each.id: each for quote in quotes if (each := _item_with(quote, item, case))}
    text = sentence(without_citations(event.summary))
    result = check_claim(text, [each.checked_text for each in sources.values()], subject=case.subject)
    if not (sources and result.stands):
        return None
    cited = tuple(dict.fromkeys((item.id, *sources)))
    note = _whose_word(event, next(iter(sources.values())))
    return Line(with_plain_dates(text, case.today), cited, READER, note=note, doubt=result.doubt or "")


def _whose_word(event: Event, quote: Item) -> str:
    if event.is_own:
        return "an allegation" if event.kind == ALLEGATION else ""
    credit = f"from {shorten(quote.fact.source, LONGEST_CREDIT, placeholder='…')}"
    if event.kind == ALLEGATION:
        return f"an allegation, {credit}"
    is_a_rumour = event.stage == Stage.REPORTED and KINDS[event.kind].has_stages
    return f"an unconfirmed report, {credit}" if is_a_rumour else credit


def card_sections(case: Case) -> list[Section]:
    """Returns the weightiest event's terms, any offer that stands, and what they mean for the owner."""
    news = [item for item in case.event_items if item.fact.event]
    events = [item.fact.event for item in news]
    state = _about(case, UNDER_OFFER)
    is_about_the_offer = any(event and event.is_own and event.kind in OFFER_KINDS for event in events)
    shown = [*events, *(item.fact.event for item in state)]
    meaning = [item for item in _about(case, MEANING) if item.fact.event in shown]
    meaning.sort(key=lambda item: shown.index(item.fact.event))
    return [
        *[card for item in news if (card := _terms(item, case))][:1],
        Section("offer", "Under offer", () if is_about_the_offer else _lines(state, case)),
        Section("meaning", "What it means for you", _lines(meaning, case)),
    ]


def is_under_cash_offer(case: Case) -> bool:
    return any(item.fact.values.get("is_all_cash") for item in _about(case, UNDER_OFFER))


def _terms(item: Item, case: Case) -> Section | None:
    event = item.fact.event
    if not (event and event.is_stated):
        return None
    needless = ("results",) if event.term("new_rate") else ("results", "frequency")
    order = [name for name in (*KINDS[event.kind].terms, *DATES) if name not in needless]
    terms = sorted((term for term in event.terms if term.name in order), key=lambda t: order.index(t.name))
    if all(term.name == "what" for term in terms):  # The lead says that much.
        return None
    lines = tuple(
        Line(
            with_plain_dates(term_words(term), case.today),
            ((_item_with(term.quote, item, case) or item).id,),
            label=_label(term, event),
        )
        for term in terms
    )
    return Section("terms", KINDS[event.kind].label, lines)


def _label(term: Term, event: Event) -> str:
    return LABELS.get(term.name, {}).get(event.kind, TERMS[term.name].label)


def _item_with(quote: Quote, event: Item, case: Case) -> Item | None:
    """Returns the pool's quote from the event's document that holds these words."""
    return next(
        (
            item
            for item in case.evidence.values()
            if item.fact.is_quote and item.fact.document_id == event.fact.document_id
            if quote.words in item.fact.text
        ),
        None,
    )


def _about(case: Case, topic: str) -> list[Item]:
    return [item for item in case.evidence.values() if item.fact.topic == topic]


def _lines(items: Sequence[Item], case: Case) -> tuple[Line, ...]:
    return tuple(
        Line(with_plain_dates(item.fact.core or item.fact.text, case.today), (item.id,)) for item in items
    )

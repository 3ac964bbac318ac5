"""How the pages word outcomes, figures and links."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from audit import budget
from audit.base.days import new_york_day
from briefings.calendar.entries import calendar
from briefings.citations import Citation, filing_link
from briefings.holding_status import HoldingStatus
from briefings.later import Later, later_parts
from briefings.models import Briefing
from briefings.scorecard import wording
from briefings.scorecard.calls import Call
from briefings.scorecard.spans import Span
from briefings.scorecard.tally import Bet
from briefings.writing.watch import dated_term
from debate.decisions.events import PRICE_KINDS
from debate.decisions.outcomes import Outcome
from debate.decisions.rulebook import EXPLANATIONS
from debate.inputs.under_offer import UnderOffer, under_offer
from debate.models import HoldingEvent
from research.models import Company
from research.portfolio.positions import plain_quantity
from research.text.dates import day_words, with_plain_dates

OUTCOMES = {
    Outcome.BRIEFED: "Needs you",
    Outcome.UNJUDGED: "Not judged",
    Outcome.NOT_CHECKED: "Not checked",
    Outcome.HELD_BACK: "Held back",
    Outcome.MUTED: "Muted",
    Outcome.QUIET: "Quiet",
}
STEPS_OF_A_DEAL = ("vote", "deadline", "decision", "closing")

register = template.Library()
register.filter("quantity", plain_quantity)
register.filter("spend", budget.dollars)

register.simple_tag(filing_link)

register.filter("hits", wording.hits)
register.filter("details", wording.details)
register.filter("excess", wording.excess)


@register.filter
def outcome_name(outcome: str) -> str:
    return OUTCOMES[Outcome(outcome)]


@register.filter
def rule_name(rule: str) -> str:
    return EXPLANATIONS.get(rule, rule)


@register.filter
def call_tone(briefing: Briefing) -> str:
    """Returns the call's colour class: green or red only if nothing has put it in doubt."""
    verdict = briefing.debate.verdict
    if briefing.outcome in (Outcome.HELD_BACK, Outcome.NOT_CHECKED):
        return ""
    return "warn" if set(verdict.contested_by) - {"risk_warning"} else verdict.direction


@register.filter
def reaction(holding: HoldingStatus) -> str:
    """Returns the briefing's line on how the price took the news, unless the card states that move."""
    if not (briefing := holding.briefing):
        return ""
    events = [event.value() for event in holding.events]
    news = {
        event.session
        for event in events
        if event.kind not in PRICE_KINDS and event.key in briefing.debate.event_keys
    }
    moves = {event.session for event in events if event.kind == "price_move"}
    prices = [section.lines[0] for section in briefing.composition().facts if section.name == "price"]
    return prices[0].text if news and not news & moves and prices and prices[0].evidence else ""


@register.filter
def meaning(briefing: Briefing | None) -> str:
    """Returns the first line on what the event means for the owner."""
    sections = briefing.composition().sections if briefing else ()
    return next((section.lines[0].text for section in sections if section.name == "meaning"), "")


@register.filter
def plain_dates(text: str) -> str:
    return with_plain_dates(text, new_york_day(timezone.now()))


@register.filter
def next_step(state: UnderOffer) -> str:
    """Returns a deal's next day on the calendar, or else when it is expected to close."""
    for entry in calendar(timezone.now()):
        if entry.ticker == state.company.ticker and entry.kind in STEPS_OF_A_DEAL:
            return f"Next: {entry.label}, {day_words(entry.date, state.stake.today)}."
    closing = state.offer.event.term("closing")
    return dated_term(closing) if closing else "No date is known yet."


@register.inclusion_tag("briefings/under_offer.html")
def offer_card(company: Company) -> dict[str, Any]:
    return {"offer": under_offer(company, timezone.now())}


@register.simple_tag
def story_since(briefing: Briefing) -> Later:
    return later_parts([briefing], timezone.now()).get(briefing.pk, Later())


@register.filter
def gained_by(later: Mapping[int, Later], briefing: Briefing | None) -> Later:
    return later.get(briefing.pk, Later()) if briefing else Later()


@register.filter
def apart_from(events: Sequence[HoldingEvent], later: Later) -> list[HoldingEvent]:
    return [event for event in events if event not in later.mentions]


@register.filter
def adds_words_to(citations: list[Citation], text: str) -> bool:
    """Whether the cited words are worth showing beside `text`, which may be just a quotation of them."""
    return any(citation.item.fact.text not in text for citation in citations)


@register.filter
def source_names(citations: list[Citation]) -> str:
    return ", ".join(dict.fromkeys(citation.label for citation in citations))


@register.filter
def percent(points: float | Decimal) -> str:
    return f"{points:+,.1f}%".replace("-", "−") if round(points, 1) else "0.0%"


@register.filter
def tone(points: float | Decimal) -> str:
    return "" if not round(points, 1) else "good" if points > 0 else "bad"


@register.filter
def price(amount: Decimal, currency: str = "USD") -> str:
    figure = f"{amount:,.2f}" if amount >= 1 else f"{amount:.4f}"
    return f"${figure}" if currency == "USD" else f"{figure} {currency}"


@register.filter
def dollars(amount: Decimal) -> str:
    return f"{'−' if amount < 0 else ''}${abs(amount):,.0f}"


@register.filter
def with_code(message: str) -> str:
    """Renders `backticked` parts of a message as <code>, and escapes everything."""
    pieces = re.findall(r"(.*?)(?:`([^`]+)`|$)", message, re.DOTALL)
    return format_html_join(
        "", "{}{}", ((text, code and format_html("<code>{}</code>", code)) for text, code in pieces)
    )


@register.filter
def web_link(url: str) -> str:
    """Returns the URL if it is http(s), else "". It comes from a document, so it is untrusted."""
    return url if url.lower().startswith(("http://", "https://")) else ""


@register.simple_tag
def call_result(call: Call, span: Span) -> str:
    """Shows a scored call as a hit or a miss, so that a right bearish call does not read as a loss."""
    if span.status != "scored":
        return span.status
    gain = Bet(call.ticker, call.verdict.direction, span).gain_pct
    tone, word = ("good", "Hit") if gain > 0 else ("bad", "Miss")
    return format_html('<strong class="toned {}">{}</strong> {}', tone, word, f"{gain:+z.1f}")

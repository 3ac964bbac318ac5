"""Finds the quotes that give the whole company's revenue and EPS, for results that have no table."""

import re
from collections.abc import Sequence
from decimal import Decimal

from debate.claim_check.figures import Kind, read_figures
from debate.claim_check.words import clean
from debate.decisions.evidence import Item
from research.figures.measures import mentions

LEAST_SHARE = Decimal("0.75")
"""Of the last filed quarter's revenue. An amount below it is taken for a segment's."""

_WHOLE = re.compile(r"\b(?:total|consolidated|company|company's|group|firm-?wide|worldwide) (?:\w+ )?$", re.I)
_A_YEAR = re.compile(
    r"\b(?:full[- ]year|for the year|year[- ]to[- ]date|annual|(?:six|nine|twelve) months)\b", re.I
)
_PER_SHARE = re.compile(r"\bEPS\b|\bper (?:\w+ ){0,2}share\b")


def company_totals(quotes: Sequence[Item], pool: Sequence[Item]) -> list[Item]:
    """Returns up to two quotes, for revenue and for EPS. One that may be about a segment is never chosen."""
    quotes = [
        item
        for item in quotes
        if not (item.fact.segment or item.fact.subject or _A_YEAR.search(item.fact.text))
    ]
    filed = next((item.fact.values["revenue"] for item in pool if "revenue" in item.fact.values), 0)
    amounts = {item.id: amount for item in quotes if (amount := _revenue(item))}
    largest = max(amounts.values(), default=None)
    revenue = [
        item
        for item in quotes
        if (
            item.id in amounts
            and amounts[item.id] == largest
            and amounts[item.id] >= LEAST_SHARE * Decimal(filed)
        )
        or (largest is None and _says_total(item))
    ]
    eps = [item for item in quotes if item.has_figures and _names_eps(item)]
    if revenue and revenue[0] in eps:
        return revenue[:1]
    return [*revenue[:1], *sorted(eps, key=lambda item: -item.fact.materiality)[:1]]


def _revenue(item: Item) -> Decimal | None:
    """Returns the first amount of money after the word for revenue, unless another measure comes between."""
    found = mentions(item.fact.text)
    for mention, following in zip(found, [*found[1:], None], strict=False):
        if mention.measure.key == "revenue":
            words = clean(item.fact.text[mention.end : following.start if following else None])
            amounts = [each for each in read_figures(words) if each.kind is Kind.MONEY]
            return max((each.number * each.scales[0] for each in amounts[:1]), default=None)
    return None


def _says_total(item: Item) -> bool:
    text = item.fact.text
    revenues = (mention for mention in mentions(text) if mention.measure.key == "revenue")
    return any(
        _WHOLE.search(text[: each.start]) or text[each.start :].lower().startswith("total")
        for each in revenues
    )


def _names_eps(item: Item) -> bool:
    earnings = any(mention.measure.key in ("eps", "net_income") for mention in mentions(item.fact.text))
    return earnings and bool(_PER_SHARE.search(item.fact.text))

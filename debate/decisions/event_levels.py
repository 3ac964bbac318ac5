"""How loudly a typed event is told: by its kind and stage, and by its size where that is known."""

from decimal import Decimal

from debate.decisions.events import Sensitivity
from research.events.event import Event, Stage
from research.events.kinds import KINDS, NEVER
from research.text.amounts import Amount, Unit
from research.text.ranges import amounts_in

LARGE_FOR_MOST = Decimal(250_000_000)
"""In dollars: a sum that is taken for large where the company's market value is not known."""


def interrupts_from(event: Event, market_value: Amount | None) -> Sensitivity | None:
    """Returns the lowest sensitivity at which the event interrupts, if any."""
    kind = KINDS[event.kind]
    if kind.interrupts == NEVER:
        return None
    if not event.is_news:
        return Sensitivity.HIGH
    if (share := share_of_value(event, market_value)) is not None:
        return Sensitivity.NORMAL if share >= kind.large else Sensitivity.HIGH
    size = _size(event)
    if size and size.currency == "USD" and size.high >= LARGE_FOR_MOST:
        return Sensitivity(kind.interrupts)
    return Sensitivity(kind.at_stage.get(event.stage, kind.interrupts))


def share_of_value(event: Event, market_value: Amount | None) -> float | None:
    """Returns the event's size against the company's market value, for a kind that is weighed so."""
    size = _size(event)
    if not (size and market_value and market_value.high > 0 and size.currency == market_value.currency):
        return None
    return float(size.high / market_value.high)


def _size(event: Event) -> Amount | None:
    """Without a term it is the largest sum in the quotes, which may set the level and is never stated."""
    if not KINDS[event.kind].large or event.stage == Stage.ENDED:
        return None
    if amount := event.amount("amount"):
        return amount
    shares, price = event.amount("shares"), event.amount("price")
    if shares and price:
        return Amount.of(shares.high * price.high, Unit.MONEY, price.currency)
    sums = (phrase.amount for quote in event.quotes for phrase in amounts_in(quote.words, ranges=False))
    return max((each for each in sums if each.unit == Unit.MONEY), key=lambda each: each.high, default=None)

"""Judges the price of a holding under an agreed cash offer against that offer, and not against the market.

Such a stock hardly follows SPY, and a small fall can mean that the deal is in doubt.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from debate.decisions.events import Level, MaterialEvent, Sensitivity
from debate.decisions.stake import against
from research.market.moves.facts import move_fact
from research.market.moves.measure import Move
from research.market.moves.record import PriceRecord, close_of
from research.text import wording

WIDENING_PCT = {Sensitivity.LOW: 8, Sensitivity.NORMAL: 4, Sensitivity.HIGH: 3}
"""How far the close must get from where the owner last knew it, as a share of the offer."""
ABOVE_THE_OFFER = Decimal("1.02")
"""From here the market expects a higher bid. Dividends still to come can explain less."""


def against_offer(
    events: Sequence[MaterialEvent],
    record: PriceRecord,
    offer: Decimal,
    first_session: date,
    since: date,
    sensitivity: Sensitivity,
) -> tuple[MaterialEvent, ...]:
    """Replaces the daily moves and slides after `first_session`, the first whose close knew the offer."""
    kept = [
        event
        for event in events
        if event.kind not in ("price_move", "slide") or event.session <= first_session
    ]
    moves = [move for move in record.moves if move.day > first_session]
    if not moves:
        return tuple(kept)
    step = offer * WIDENING_PCT[sensitivity] / 100
    known = highest = moves[0].before.close
    is_above = known >= offer * ABOVE_THE_OFFER
    for move in moves:
        close = move.bar.close
        passes_the_offer = not is_above and close >= offer * ABOVE_THE_OFFER
        if highest - close >= step or close - known >= step or passes_the_offer:
            known = highest = close
            is_above = close >= offer * ABOVE_THE_OFFER
            if move.day >= since:
                kept.append(_event(record, move, offer))
        highest = max(highest, close)
    return tuple(sorted(kept, key=lambda event: event.time))


def _event(record: PriceRecord, move: Move, offer: Decimal) -> MaterialEvent:
    gap = f"{against(move.bar.close, offer)} the offer of {wording.price(offer, record.stock.currency)}"
    fact = move_fact(record.stock, move)
    text = f"{fact.core} That is {gap}."
    fact = replace(fact, text=text, core=text, materiality=0.85, direction=wording.lean(move.pct, 0.1))
    headline = f"{wording.moved(move.pct)}, to {gap}"
    return MaterialEvent(
        f"move:{move.day}", "price_move", 0.85, fact, Level.INTERRUPT, close_of(move.day), headline
    )

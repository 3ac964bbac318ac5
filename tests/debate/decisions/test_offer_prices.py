"""Under an agreed cash offer, the price is judged against the offer."""

from datetime import date
from decimal import Decimal

import pytest

from debate.decisions.events import Sensitivity
from debate.decisions.offer_prices import against_offer
from debate.decisions.price_rules import holding_events
from research.market.moves.measure import measure_moves
from research.market.moves.record import PriceRecord
from tests.debate.decisions.deals import stake

FIRST_SESSION, SINCE = date(2026, 2, 26), date(2026, 2, 1)


def told(closes, market=(45,)):
    """The stock jumps from $45 to $55 on a bid of $56, and then has these four closes."""
    stock, spy = stake(55, *closes).stock, stake(*market).stock
    record = PriceRecord(stock, spy, measure_moves(stock, spy, (), SINCE))
    usual = holding_events(record, SINCE, Sensitivity.NORMAL)
    judged = against_offer(usual, record, Decimal(56), FIRST_SESSION, SINCE, Sensitivity.NORMAL)
    return [[event.headline for event in events if event.interrupts][1:] for events in (usual, judged)]


@pytest.mark.parametrize(
    ("closes", "headlines"),
    [
        ((55.2, 54.8, 55.5, 55.9), []),
        ((54.2, 53.4, 52.6, 52.0), ["fell 1.5%, to 6.1% below the offer of $56.00"]),
        ((56.0, 57.2, 57.4, 57.3), ["rose 2.1%, to 2.1% above the offer of $56.00"]),
    ],
    ids=["it closes in", "the spread widens by small steps", "a higher bid is expected"],
)
def test_what_the_usual_rules_miss_is_told_once(closes, headlines):
    assert told(closes) == [[], headlines]


def test_standing_still_while_the_market_leaps_is_no_news():
    usual, judged = told((55, 55, 55, 55), market=(49.5,))
    assert usual and not judged

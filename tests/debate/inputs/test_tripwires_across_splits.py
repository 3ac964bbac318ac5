from dataclasses import replace
from decimal import Decimal

import pytest
import time_machine

from debate.inputs.theses import add_tripwire, remove_tripwire, tripwire_states
from debate.inputs.tripwire_events import watch_tripwires
from debate.models import Crossing
from research.market.prices import price_findings, store_bars
from research.models import Company
from tests.research.market.made_up import MORNING, at, bars, wobble


def split_on_friday(close, typed_at, typed):
    acme = Company.objects.create(ticker="ACME")
    with time_machine.travel(at(typed_at)):
        add_tripwire(acme, typed)
    *before, friday = bars([*wobble(1000), close])
    store_bars(acme, [*before, replace(friday, split=Decimal(10))], "yahoo")
    return acme


def fired(company, as_of):
    watch_tripwires(company, price_findings(company, as_of), as_of, as_of, historical=True)
    return list(Crossing.objects.values_list("text", flat=True))


@pytest.mark.parametrize(
    ("typed_at", "typed"),
    [
        ("2025-08-01 12:00", "price below 900"),
        ("2025-08-29 07:00", "price below 900"),
        ("2025-08-29 11:00", "price below 90"),
    ],
)
def test_a_price_level_follows_a_split(typed_at, typed):
    acme = split_on_friday(100, typed_at, typed)

    assert fired(acme, at("2025-08-29 08:00")) == fired(acme, MORNING) == []
    assert [state.condition for state in tripwire_states(acme)] == ["price below 90"]
    remove_tripwire(acme, "price below 90")
    assert tripwire_states(acme) == []


def test_it_still_fires_at_the_adjusted_level():
    acme = split_on_friday(89, "2025-08-01 12:00", "price below 900")

    (text,) = fired(acme, MORNING)

    assert "“price below 90” fired" in text

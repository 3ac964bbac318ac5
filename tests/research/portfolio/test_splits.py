from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from audit.models import Event
from research.market.prices import store_bars
from research.market.types import Bar
from research.models import Company, Holding
from research.portfolio.holdings import set_quantities

BEFORE = Bar(date(2026, 3, 9), Decimal(110))
SPLIT_DAY = Bar(date(2026, 3, 10), Decimal(111))


def quantity_after(ratio):
    for _ in range(2):  # Every poll brings the same bars again.
        store_bars(Company.objects.get(), [BEFORE, replace(SPLIT_DAY, split=Decimal(ratio))], "yahoo")
    return Holding.objects.get().quantity


@pytest.mark.parametrize(
    ("ratio", "expected"),
    [("10", 300), ("1.5", 45), ("0.1", 3), ("0.333333", 10), ("1.281", 30), ("0.93", 30), ("0.9999", 30)],
)
def test_a_quantity_follows_a_split_once_and_never_a_spin_off(clock, ratio, expected):
    clock("2026-03-09T12:00")
    set_quantities({"ACME": Decimal(30)}, "hand")
    clock("2026-03-11T06:30")
    assert quantity_after(ratio) == expected
    assert Event.objects.filter(kind="holdings.changed", payload__source="split").count() == (expected != 30)


@pytest.mark.parametrize(("when", "source"), [("2026-03-10T09:00", "file"), ("2026-03-09T12:00", "alpaca")])
def test_a_count_taken_after_the_split_or_kept_by_the_broker_stays(clock, when, source):
    clock("2026-03-02T12:00")
    set_quantities({"ACME": Decimal(30)}, source)
    clock(when)
    set_quantities({"ACME": Decimal(300)}, source)
    clock("2026-03-11T06:30")
    assert quantity_after("10") == 300

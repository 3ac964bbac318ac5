from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from research.market.dividends import dividends_in
from research.market.types import Bar

START = date(2024, 1, 2)


def paying(amounts, gaps=91, *, then=10, price=100):
    """Returns a bar for every day, with payments that are `gaps` days apart."""
    gaps = [gaps] * (len(amounts) - 1) if isinstance(gaps, int) else gaps
    paid = {sum(gaps[:count]): Decimal(str(amount)) for count, amount in enumerate(amounts)}
    return [
        Bar(START + timedelta(days=day), Decimal(price), dividend=paid.get(day), source="yahoo")
        for day in range(max(paid) + then + 1)
    ]


@pytest.mark.parametrize(
    ("amounts", "gaps", "yearly", "count"),
    [
        pytest.param([0.5, 0.5, 0.5, 0.55], 91, 2.2, 4, id="raised"),
        pytest.param([0.5] * 5, [56, 98, 119, 98], 2, 4, id="uneven quarters"),
        pytest.param([0.25] * 6 + [0.255], 30, 3.06, 12, id="monthly"),
        pytest.param([0.04, 0.04, 0.04, 0.1], 91, 0.4, 4, id="a small dividend more than doubled"),
        pytest.param([0.5, 0.5, 0.5, 8], [91, 91, 30], 2, 4, id="a special, last"),
        pytest.param([0.5, 0.5, 8, 0.5], [91, 55, 36], 2, 4, id="a special between two"),
        pytest.param([0.5, 8, 0.5], [40, 51], 2, 4, id="a special, second"),
        pytest.param([8, 0.5, 0.5], [30, 91], 2, 4, id="a special, first"),
        pytest.param([0.5, 0.5, 0.5, 4.5], 91, 2, 4, id="a special on the regular day"),
        pytest.param([0.5, 0.5, 0.8, 0.5], 91, 2, 4, id="back from a special on the regular day"),
        pytest.param([0.5, 0.5, 0.55, 0.5], 91, 2, 4, id="back from a small special"),
        pytest.param([0.5, 0.5, 0.5, 0.05], [91, 91, 20], 2, 4, id="a small extra"),
        pytest.param([0.5, 0.5, 0.5, 0.1], [91, 91, 50], 2, 4, id="an extra in mid-quarter"),
        pytest.param([0.5, 0.5, 0.5, 1, 0.6], [91, 91, 60, 31], 2.4, 4, id="an extra, then a raise"),
        pytest.param([0.5, 0.5, 0.5, 1.1, 0.6], 91, 2.4, 4, id="a special on the regular day, then a raise"),
        pytest.param([0.6, 0.6, 0.6, 0.2], [91, 91, 30], 2.4, 12, id="now monthly"),
        pytest.param([0.6, 0.6, 0.6, 0.2, 0.2], [91, 91, 91, 30], 2.4, 12, id="monthly, a quarter on"),
        pytest.param([0.2, 0.2, 0.2, 0.6], [30, 30, 91], 2.4, 4, id="now quarterly"),
        pytest.param([1, 1, 0.5, 0.5], [182, 182, 91], 2, 4, id="half-yearly to quarterly"),
        pytest.param([1, 2, 1.1], [245, 120], 3.1, 2, id="interim and final"),
        pytest.param([2, 1], [140], 3, 2, id="a final, then an interim"),
        pytest.param([1.6, 1.76, 1.75, 1.97, 1.7], 91, 7.18, 4, id="a fund"),
        pytest.param([1.28, 1.38, 1.43, 1.63, 1.37], 91, 5.81, 4, id="a fund that rose all year"),
        pytest.param([0.7, 0.71, 0.68], 91, 2.72, 4, id="converted from another currency"),
    ],
)
def test_the_regular_rate_is_found_and_none_of_these_is_a_cut(amounts, gaps, yearly, count):
    found = dividends_in(paying(amounts, gaps))

    assert (float(found.rate.yearly), found.rate.payments_a_year) == (pytest.approx(yearly), count)
    assert (found.cuts, found.missed_on) == ([], None)


@pytest.mark.parametrize(
    ("amounts", "gaps", "before", "is_sure"),
    [
        ([0.5, 0.5, 0.5, 0.25], 91, 0.5, True),
        ([0.5, 0.25], 91, 0.5, True),
        ([0.5, 0.5, 0.5, 0.47], 91, 0.5, True),
        ([0.5, 0.51, 0.52, 0.3], 91, 0.52, True),
        ([0.5, 0.5, 4.5, 0.25], 91, 0.5, True),
        ([0.2] * 8 + [0.12], 30, 0.2, True),
        ([1, 2, 0.4], [245, 120], 1, False),
        ([0.9, 0.7, 1.1, 0.8, 0.3], 91, 0.7, False),
    ],
)
def test_a_cut_is_set_against_the_regular_payment_before_it(amounts, gaps, before, is_sure):
    cut = dividends_in(paying(amounts, gaps)).cuts[-1]

    assert (float(cut.before.paid), float(cut.after.paid), cut.is_sure) == (before, amounts[-1], is_sure)


def test_a_third_of_a_quarterly_payment_is_a_cut_once_no_monthly_one_follows():
    soon, later = (dividends_in(paying([0.6, 0.6, 0.6, 0.2], then=days)) for days in (10, 60))

    assert (soon.rate.is_assumed, soon.cuts) == (True, [])
    assert (later.rate.yearly, len(later.cuts), later.missed_on) == (Decimal("0.8"), 1, None)


def test_an_early_small_payment_is_a_cut_once_no_regular_one_follows():
    (cut,) = dividends_in(paying([0.5, 0.5, 0.5, 0.25], [91, 91, 56], then=75)).cuts

    assert (cut.before.paid, cut.after.paid) == (Decimal("0.5"), Decimal("0.25"))


def test_a_payment_is_missed_only_when_well_overdue_by_a_source_that_lists_them():
    bars = paying([0.5] * 4, then=140)
    from_alpaca = bars[:-60] + [replace(bar, source="alpaca") for bar in bars[-60:]]

    assert dividends_in(bars[:-15]).missed_on is None
    assert (dividends_in(bars).missed_on, dividends_in(bars).rate) == (bars[-11].date, None)
    assert dividends_in(from_alpaca).missed_on is None


def test_a_split_in_doubt_is_no_cut():
    bars = paying([0.5, 0.5, 0.5, 0.25])
    bars[-30] = replace(bars[-30], possible_split=Decimal(2))

    assert (dividends_in(bars).cuts, dividends_in(bars).rate) == ([], None)

"""Adjusts a quantity that the owner entered when the stock splits."""

import math
from datetime import date
from decimal import Decimal

from research.holding_changes import Change, log_changes
from research.models import Company, Holding, PriceBar

CLOSE_ENOUGH = Decimal("0.0001")


def follow_splits(company: Company) -> None:
    """Applies new splits to the holding's quantity. Alpaca adjusts its own positions.

    Call it in the transaction that stores the bars.
    """
    holding = Holding.objects.filter(company=company, synced=None).first()
    if not (holding and holding.quantity):
        return
    since = PriceBar.objects.filter(company=company, split__gt=0, date__gt=holding.counted_on)
    for day, declared in since.order_by("date").values_list("date", "split"):
        if declared and (ratio := share_ratio(declared)):
            before = holding.quantity
            holding.quantity, holding.counted_on = round(before * ratio, 6), day
            holding.save()
            log_changes([Change(company.ticker, holding.quantity, before)], "split")


def price_ratio(company_id: int, then: date, now: date = date.max) -> Decimal:
    """Returns what a price of `then` must be multiplied by to compare with one of `now`, given the splits."""
    first, last = sorted((then, now))
    between = PriceBar.objects.filter(company=company_id, split__gt=0, date__gt=first, date__lte=last)
    combined = math.prod(filter(None, between.values_list("split", flat=True)), start=Decimal(1))
    return 1 / combined if then <= now else combined


def share_ratio(declared: Decimal) -> Decimal | None:
    """Returns the factor by which a split multiplies the share count.

    None for an odd ratio: Yahoo also lists a spin-off as a split, though the count does not change.
    """
    if declared < 1:
        old = round(1 / declared)
        return 1 / Decimal(old) if old > 1 and abs(declared * old - 1) < CLOSE_ENOUGH * old else None
    return declared if declared % 1 == 0 or declared == Decimal("1.5") else None

"""Creates past snapshots of the fictional portfolio, for its trend chart."""

from datetime import datetime

from django.db import transaction
from django.db.models import F

from research.models import Holding
from research.portfolio.snapshots import take_snapshot
from research.trading_days import closing_time, last_closed_day, shift

TRADING_DAYS = 70
BOUGHT, BOUGHT_SHARES, BOUGHT_DAYS_AGO = "ZOAK", 250, 30
"""A purchase along the way, which the trend must not show as a gain."""


@transaction.atomic
def take_past_snapshots(now: datetime) -> None:
    last_day = last_closed_day(now)
    bought = Holding.objects.filter(company__ticker=BOUGHT)
    bought.update(quantity=F("quantity") - BOUGHT_SHARES)
    for days_ago in range(TRADING_DAYS, -1, -1):
        if days_ago == BOUGHT_DAYS_AGO:
            bought.update(quantity=F("quantity") + BOUGHT_SHARES)
        take_snapshot(closing_time(shift(last_day, -days_ago)))

"""Stored daily prices, and keeping them current."""

from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from datetime import datetime

from django.db import transaction

from research.market import series
from research.market.types import Bar
from research.models import Company, PriceBar
from research.trading_days import last_closed_day

# A file's closes are often adjusted for dividends, and Alpaca's free feed sees only part of the volume.
TRUST = {"yahoo": 2, "alpaca": 1}
_FIELDS = [field.name for field in fields(Bar)]


def store_bars(company: Company, bars: Iterable[Bar], source: str) -> int:
    """Merges finished days into the company's one series. Returns how many days were added or changed."""
    by_day = {bar.date: replace(bar, source=source[:40]) for bar in bars if bar.close > 0}
    incoming = series.adjust_for_splits([by_day[day] for day in sorted(by_day)])
    with transaction.atomic():
        stored = _stored_bars(company)
        trusted = [bar for bar in stored if _trust(bar.source) > _trust(source)]
        merged = series.splice(series.splice(trusted, incoming), stored)
        changed = set(map(_as_stored, merged)) - set(stored)
        PriceBar.objects.bulk_create(
            [PriceBar(company=company, **asdict(bar)) for bar in sorted(changed, key=lambda bar: bar.date)],
            update_conflicts=True,
            unique_fields=["company", "date"],
            update_fields=[name for name in _FIELDS if name != "date"],
        )
    return len(changed)


def last_close(company: Company, as_of: datetime) -> PriceBar | None:
    """The latest stored day that had closed by then, however old. Fetches nothing."""
    return PriceBar.objects.filter(company=company, date__lte=last_closed_day(as_of)).order_by("date").last()


def _stored_bars(company: Company) -> list[Bar]:
    return [Bar(**row) for row in PriceBar.objects.filter(company=company).order_by("date").values(*_FIELDS)]


def _as_stored(bar: Bar) -> Bar:
    return replace(
        bar,
        close=round(bar.close, 6),
        open=bar.open and round(bar.open, 6),
        dividend=round(bar.dividend, 6) if bar.dividend else None,
        split=round(bar.split, 6) if bar.split else None,
    )


def _trust(source: str) -> int:
    return TRUST.get(source.lower(), 0)

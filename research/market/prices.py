"""Stores daily prices and keeps them current."""

from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from datetime import date, datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from audit.base.days import new_york_day
from audit.log import record
from research.errors import SourceError
from research.findings import Findings
from research.market import price_facts, series
from research.market.price_facts import History
from research.market.services import Service, refresh_from_any
from research.market.splits import follow_splits
from research.market.types import Bar
from research.models import Company, PriceBar
from research.tickers import BENCHMARK
from research.trading_days import closing_time, fresh_since, last_closed_day

# A file's closes are often adjusted for dividends, and Alpaca's bars name no dividend or split.
TRUST = {"yahoo": 2, "alpaca": 1}
# Long enough to hold any split since the oldest quarter that a trailing year needs.
HISTORY = timedelta(days=500)
ASK_AGAIN = timedelta(minutes=15)
_FIELDS = [field.name for field in fields(Bar)]


def price_findings(company: Company, as_of: datetime) -> Findings:
    """Returns the price Findings. There is a `price.last` fact only if the price check succeeded."""
    failure = refresh_prices(company, as_of)
    bars, gaps = bars_as_of(company, as_of)
    session, since = last_closed_day(as_of), new_york_day(fresh_since(as_of))
    cause = f". {failure}" if failure else ""
    if not bars or bars[-1].date < since:
        last = last_close(company, as_of)
        problem = f"the last close is from {last.date}, too old to use" if last else "none are stored"
        return Findings(gaps=(f"Prices: {problem}{cause}",))

    stock = History(company.ticker, company.currency, bars)
    current = bars[-1].date == session
    if not current:
        gaps += (f"Prices: there is no close for {session}, and the latest is from {bars[-1].date}{cause}",)
    last_price = (price_facts.last_price(stock),) if current or not failure else ()
    return Findings(last_price, gaps) + price_facts.describe(stock, _benchmark(company, as_of), since)


def refresh_prices(company: Company, as_of: datetime) -> SourceError | None:
    """Fetches and stores daily prices, unless Yahoo's bar for the last finished session is stored."""
    now = timezone.now()
    session = last_closed_day(min(as_of, now))
    if PriceBar.objects.filter(company=company, date=session, source="yahoo").exists():
        return None

    def fetch(service: Service) -> dict[str, Any]:
        bars, company.currency = service.daily_bars(company.ticker, session - HISTORY)
        company.save(update_fields=["currency"])
        changed = store_bars(company, bars, service.SERVICE.lower())
        return {"bars": len(bars), "changed": changed, "latest": [asdict(bar) for bar in bars[-5:]]}

    max_age = min(ASK_AGAIN, now - closing_time(session))
    return refresh_from_any("prices", company.ticker, fetch, max_age)


def bars_as_of(company: Company, as_of: datetime) -> tuple[list[Bar], tuple[str, ...]]:
    """Recent finished days at the prices of that time, and a gap for each split that had to be guessed."""
    session = last_closed_day(as_of)
    stored = _stored_bars(company, since=session - HISTORY)
    later_splits = series.combined_split(bar for bar in stored if bar.date > session)
    return with_likely_splits(series.rescale((bar for bar in stored if bar.date <= session), later_splits))


def with_likely_splits(stored: Iterable[Bar]) -> tuple[list[Bar], tuple[str, ...]]:
    """Adjusts for undeclared splits. Returns the bars, and a gap for each guess.

    A file may be unadjusted, and a split must not read as a 90% fall.
    """
    bars: list[Bar] = []
    gaps = []
    for bar in stored:
        # The services adjust their own series, so a jump inside one is real.
        unvouched = bars and not (_trust(bar.source) and bar.source == bars[-1].source)
        if unvouched and (split := series.undeclared_split(bars, bar)):
            bars = series.rescale(bars, 1 / split)
            ratio = f"{split:.0f}-for-1" if split > 1 else f"1-for-{1 / split:.0f}"
            gaps.append(f"Prices: the jump on {bar.date} was taken for a {ratio} split, which is unconfirmed")
            bar = replace(bar, split=split)
        bars.append(bar)
    return bars, tuple(gaps)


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
        days = {bar.date for bar in changed}
        if replaced := [asdict(bar) for bar in stored if bar.date in days]:
            record("prices.replaced", ticker=company.ticker, by=source, bars=replaced)
        follow_splits(company)
    return len(changed)


def last_close(company: Company, as_of: datetime) -> PriceBar | None:
    """The latest stored day that had closed by then, however old. Fetches nothing."""
    return PriceBar.objects.filter(company=company, date__lte=last_closed_day(as_of)).order_by("date").last()


def _benchmark(company: Company, as_of: datetime) -> History:
    if company.ticker == BENCHMARK:
        return History(BENCHMARK, "USD", ())
    details = {"name": "SPDR S&P 500 ETF Trust", "is_fund": True}
    benchmark, _ = Company.objects.get_or_create(ticker=BENCHMARK, defaults=details)
    refresh_prices(benchmark, as_of)
    return History(BENCHMARK, "USD", bars_as_of(benchmark, as_of)[0])


def _stored_bars(company: Company, since: date = date.min) -> list[Bar]:
    rows = PriceBar.objects.filter(company=company, date__gte=since).order_by("date").values(*_FIELDS)
    return [Bar(**row) for row in rows]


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

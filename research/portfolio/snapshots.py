"""Takes the daily portfolio snapshot.

Each snapshot stores what the prices of the one before it would have made since, had nothing been bought or
sold. Chaining those gains leaves out deposits, purchases and sales.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal

from django.db import transaction

from audit.log import record
from research.market import alpaca
from research.market.prices import refresh_prices, stored_histories
from research.models import Holding, PortfolioSnapshot
from research.portfolio.holdings import offline_company
from research.portfolio.paper_sync import fetch_account
from research.portfolio.positions import Valuation, valuations
from research.tickers import BENCHMARK
from research.trading_days import last_closed_day, opening_time, shift


def take_snapshot(now: datetime) -> PortfolioSnapshot | None:
    """Stores and returns the last closed trading day's snapshot; None if there was never anything to value.

    One that lacked a price or Alpaca's answer is replaced if a later call, before the next close, is more
    complete.
    """
    day = last_closed_day(now)
    taken = PortfolioSnapshot.objects.filter(date__gte=day).last()
    if taken and (taken.complete or taken.date > day):
        return taken if taken.date == day else None
    account, _, failure = fetch_account(timedelta(0)) if alpaca.is_configured() else (None, None, None)
    previous = PortfolioSnapshot.objects.filter(date__lt=day).first()
    _refresh_prices(previous, now)
    held = [_with_paper_price(row, account, now) for row in valuations(now) if row.quantity]
    if not (held or account or (previous and previous.positions)):
        return None
    return _store(_snapshot(now, held, previous, account, failure))


def _snapshot(
    now: datetime,
    held: Sequence[Valuation],
    previous: PortfolioSnapshot | None,
    account: alpaca.PaperAccount | None,
    failure: Exception | None,
) -> PortfolioSnapshot:
    day = last_closed_day(now)
    valued = [row for row in held if row.dollars is not None]
    total = sum((row.dollars for row in valued if row.dollars), Decimal(0))
    gain, unmeasured = _gain(previous, valued, day) if previous else (None, [])
    late = [row for row in held if row.currency == "USD" and row.priced_on != day]
    return PortfolioSnapshot(
        date=day,
        taken_at=now,
        value=None if held and not valued else round(total, 2),
        cash=round(account.cash, 2) if account and account.currency == "USD" else None,
        gain=gain,
        positions=[_line(row) for row in valued],
        gaps=[*([str(failure)] if failure else []), *_gaps(held, late, unmeasured)],
        complete=not (failure or late or unmeasured),
    )


def _gaps(held: Sequence[Valuation], late: Sequence[Valuation], unmeasured: Sequence[str]) -> list[str]:
    unsettled = {row.ticker for row in held if row.possible_split_on}
    return [
        *(f"{row.ticker} is left out: {row.why_not_valued}." for row in held if row.dollars is None),
        *(f"{row.ticker} is at its close of {row.priced_on}." for row in late if row.price),
        *(f"{each} is left out of the gain: no later price." for each in unmeasured if each not in unsettled),
    ]


def _refresh_prices(previous: PortfolioSnapshot | None, now: datetime) -> None:
    """Fetches prices for the holdings and any sold since the last snapshot.

    A failure leaves a price missing.
    """
    tickers = {line["ticker"] for line in previous.positions} if previous else set()
    tickers.update(Holding.objects.exclude(quantity=None).values_list("company__ticker", flat=True))
    for ticker in sorted(tickers | {BENCHMARK}) if tickers else ():
        refresh_prices(offline_company(ticker), now)


def _with_paper_price(row: Valuation, account: alpaca.PaperAccount | None, now: datetime) -> Valuation:
    """Returns the valuation, using Alpaca's own price if the day's close is not stored."""
    day = last_closed_day(now)
    position = (
        next((held for held in account.positions if held.symbol == row.ticker), None) if account else None
    )
    if not position or row.priced_on == day:
        return row
    price = position.price if now < opening_time(shift(day, 1)) else position.previous_close
    return replace(row, price=price, priced_on=day) if price else row


def _line(row: Valuation) -> dict[str, str]:
    return {name: str(getattr(row, name)) for name in ("ticker", "quantity", "price", "priced_on")}


def _gain(
    previous: PortfolioSnapshot, valued: Sequence[Valuation], day: date
) -> tuple[float | None, list[str]]:
    """Returns profit over gross exposure (a short gains as its price falls), and what was not measurable."""
    now = {row.ticker: row for row in valued}
    profit = exposure = Decimal(0)
    unmeasured = []
    for line in previous.positions:
        growth = _growth(line, now.get(line["ticker"]), day)
        if growth is None:
            unmeasured.append(line["ticker"])
            continue
        value = Decimal(line["quantity"]) * Decimal(line["price"])
        profit += value * (growth - 1)
        exposure += abs(value)
    return (float(profit / exposure) if exposure else None), unmeasured


def _growth(line: Mapping[str, str], row: Valuation | None, day: date) -> Decimal | None:
    """Returns a position's price ratio since the previous snapshot.

    Both closes come from today's series if it has them, so that a split does not read as a loss.
    """
    start = date.fromisoformat(line["priced_on"])
    history = stored_histories([line["ticker"]], start, day).get(line["ticker"])
    if history and history.may_have_split(start, day):
        return None
    closes = {bar.date: bar.close for bar in history.bars} if history else {}
    end = row.priced_on if row else max(closes, default=start)
    if end == start:
        return None
    if start in closes and end in closes:
        return closes[end] / closes[start]
    # Between Alpaca's own prices, only an unchanged quantity shows that there was no split.
    if row and row.price and row.from_alpaca and row.quantity == Decimal(line["quantity"]):
        return row.price / Decimal(line["price"])
    return None


@transaction.atomic
def _store(snapshot: PortfolioSnapshot) -> PortfolioSnapshot:
    if taken := PortfolioSnapshot.objects.filter(date=snapshot.date).first():
        if taken.complete or not (snapshot.complete or len(snapshot.gaps) < len(taken.gaps)):
            return taken
        snapshot.pk = taken.pk
    snapshot.save()
    logged = ("date", "value", "cash", "gain", "positions", "gaps")
    record("portfolio.snapshot", **{name: getattr(snapshot, name) for name in logged})
    return snapshot

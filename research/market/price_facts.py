"""Computes facts from a price series, without the database or the clock."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from statistics import fmean, stdev
from typing import Any

from dateutil.relativedelta import relativedelta

from research import wording
from research.findings import Fact, Findings
from research.market.types import Bar
from research.tickers import BENCHMARK
from research.trading_days import is_trading_day

UNUSUAL_SIGMAS = 2
VOLATILITY_DAYS = 60
ENOUGH_DAYS = 20
ASSUMED_DAILY_PCT = 2.0
"""A typical stock's standard deviation, for one with too little history to have its own."""
LEAST_DAILY_PCT = 0.5
"""Without a floor, an index fund's rounding differences from SPY would be events."""
RETURN_MONTHS = (1, 3, 6, 12)
SOURCE_NAMES = {"yahoo": "Yahoo Finance prices", "alpaca": "Alpaca prices"}


@dataclass(frozen=True)
class History:
    ticker: str
    currency: str
    bars: Sequence[Bar]
    """Oldest first."""

    @cached_property
    def growth(self) -> dict[date, float]:
        """What one unit had grown to on each day, with dividends reinvested."""
        growth = {bar.date: 1.0 for bar in self.bars[:1]}
        for before, bar in pairwise(self.bars):
            growth[bar.date] = growth[before.date] * float((bar.close + (bar.dividend or 0)) / before.close)
        return growth

    def return_pct(self, start: date, end: date) -> float | None:
        if start not in self.growth or end not in self.growth:
            return None
        return (self.growth[end] / self.growth[start] - 1) * 100

    def daily_returns(self, before: date) -> list[tuple[date, date, float]]:
        days = [day for day in self.growth if day < before][-VOLATILITY_DAYS - 1 :]
        return [(start, end, self.return_pct(start, end) or 0) for start, end in pairwise(days)]

    def price(self, bar: Bar) -> str:
        return wording.price(bar.close, self.currency)

    def fact(self, topic: str, text: str, materiality: float, **details: Any) -> Fact:
        last = self.bars[-1]
        source = SOURCE_NAMES.get(last.source, "Imported prices")
        day = details.pop("date", last.date)
        return Fact(f"price.{topic}", text, source, day, materiality, origin="market", **details)


def last_price(stock: History) -> Fact:
    last = stock.bars[-1]
    text = f"{stock.ticker} closed at {stock.price(last)} on {last.date}."
    return stock.fact("last", text, 0.7, unit=stock.currency, values={"close": float(last.close)})


def describe(stock: History, market: History, fresh_since: date) -> Findings:
    """Returns all price facts except the last price, with the latest move first."""
    days = len(stock.bars)
    if days == 1:
        return Findings(gaps=("Prices: only one day is stored, so no move could be measured",))
    moves = [_move(stock, market, *pair) for pair in pairwise(stock.bars) if pair[1].date >= fresh_since]
    shown = moves[-1:] + [move for move in moves[-2::-1] if abs(move.values["move_sigma"]) > UNUSUAL_SIGMAS]
    others = [_returns(stock, market), _volume(stock), _drawdown(stock), _volatility(stock)]
    gaps = []
    if days < ENOUGH_DAYS + 2:
        gaps.append(f"Prices: only {days} days are stored, so moves are judged against an assumed volatility")
    if stock.ticker != BENCHMARK and market.return_pct(stock.bars[-2].date, stock.bars[-1].date) is None:
        gaps.append(f"Prices: {BENCHMARK} is missing for the latest days, so moves are not net of the market")
    return Findings((*shown, *filter(None, others)), tuple(gaps))


def _move(stock: History, market: History, before: Bar, bar: Bar) -> Fact:
    move = stock.return_pct(before.date, bar.date) or 0
    market_move = market.return_pct(before.date, bar.date)
    earlier = stock.daily_returns(before=bar.date)
    usual = [own for _, _, own in earlier]
    net = move
    values = {"move_pct": move, "net_move_pct": move}
    text = f"{stock.ticker} {wording.moved(move)} on {bar.date}"
    between = (before.date + timedelta(days=n) for n in range(1, (bar.date - before.date).days))
    if missed := sum(map(is_trading_day, between)):
        text = f"{stock.ticker} {wording.moved(move)} between {before.date} and {bar.date}"
    if bar.dividend:
        text += f", counting a dividend of {wording.price(bar.dividend, stock.currency)}"
    text += f", closing at {stock.price(bar)} after {stock.price(before)}."

    subject = "That move"
    if market_move is not None:
        values["net_move_pct"] = net = move - market_move
        text += f" {BENCHMARK} {wording.moved(market_move)}, so net of {BENCHMARK} it {wording.moved(net)}."
        subject = "That net move"
        paired = [(own, market.return_pct(start, end)) for start, end, own in earlier]
        netted = [own - other for own, other in paired if other is not None]
        usual = netted if len(netted) >= ENOUGH_DAYS else usual

    measured = len(usual) >= ENOUGH_DAYS
    daily = max(stdev(usual), LEAST_DAILY_PCT) if measured else ASSUMED_DAILY_PCT
    values["move_sigma"] = sigmas = net / (daily * math.sqrt(1 + missed))
    unusual = abs(sigmas) > UNUSUAL_SIGMAS
    basis = f"its previous {len(usual)} trading days" if measured else f"an assumed {daily:.0f}% a day"
    verdict = "unusually large" if unusual else "ordinary"
    text += f" {subject} is {verdict}: {abs(sigmas):.1f} standard deviations, judged by {basis}."
    return stock.fact(
        "move",
        text,
        min(1.0, 0.6 + abs(sigmas) / 15) if unusual else 0.35,
        date=bar.date,
        unit="%",
        values=values,
        direction=wording.lean(sigmas, UNUSUAL_SIGMAS),
    )


def _returns(stock: History, market: History) -> Fact | None:
    end = stock.bars[-1].date
    clauses, values = [], {}
    for months in RETURN_MONTHS:
        target = end - relativedelta(months=months)
        start = max(
            (day for day in stock.growth if target - timedelta(days=5) <= day <= target), default=None
        )
        if start is None or (own := stock.return_pct(start, end)) is None:
            continue
        values[f"return_{months}m_pct"] = own
        clause = f"over {months} month{'s' * (months > 1)} it {wording.moved(own)}"
        if (other := market.return_pct(start, end)) is not None:
            values[f"excess_{months}m_pct"] = own - other
            clause += f", {wording.against(own - other)} {BENCHMARK}"
        clauses.append(clause)
    if not clauses:
        return None
    text = f"{stock.ticker}'s total return to {end}: {'; '.join(clauses)}."
    trend = values.get("excess_3m_pct", values.get("excess_1m_pct", 0))
    return stock.fact("returns", text, 0.55, unit="%", values=values, direction=wording.lean(trend, 5))


def _volume(stock: History) -> Fact | None:
    last = stock.bars[-1]
    # Services count volume differently, so a day is compared only with days from the same one.
    earlier = [
        bar.volume for bar in stock.bars[-ENOUGH_DAYS - 1 : -1] if bar.volume and bar.source == last.source
    ]
    if not last.volume or len(earlier) < 5:
        return None
    ratio = last.volume / fmean(earlier)
    text = (
        f"{stock.ticker}'s trading volume on {last.date} was {wording.count(last.volume)} shares, "
        f"{ratio:.2f} times its average over the previous {len(earlier)} trading days."
    )
    materiality = 0.55 if ratio >= 2 else 0.25
    return stock.fact("volume", text, materiality, unit="shares", values={"volume_ratio": ratio})


def _drawdown(stock: History) -> Fact | None:
    last = stock.bars[-1]
    year = [bar for bar in stock.bars if bar.date >= last.date - relativedelta(years=1)]
    if len(year) < ENOUGH_DAYS:
        return None
    peak = max(reversed(year), key=lambda bar: bar.close)
    fall = float(1 - last.close / peak.close) * 100
    span = "of the past 12 months" if (last.date - year[0].date).days > 358 else f"since {year[0].date}"
    text = f"On {last.date} {stock.ticker} stood at its highest close {span}."
    if peak is not last:
        text = (
            f"On {last.date} {stock.ticker} was {fall:.1f}% below its highest close {span}, "
            f"which was {stock.price(peak)} on {peak.date}."
        )
    deep = fall >= 20
    return stock.fact(
        "drawdown", text, 0.5 if deep else 0.35, unit="%", values={"drawdown_pct": fall}, direction=-deep
    )


def _volatility(stock: History) -> Fact | None:
    returns = [own for _, _, own in stock.daily_returns(before=date.max)]
    if len(returns) < ENOUGH_DAYS:
        return None
    daily = stdev(returns)
    yearly = daily * math.sqrt(252)
    text = (
        f"{stock.ticker}'s realised volatility over the {len(returns)} trading days to {stock.bars[-1].date} "
        f"was {yearly:.1f}% annualised, a standard deviation of {daily:.1f}% a day."
    )
    return stock.fact("volatility", text, 0.3, unit="%", values={"volatility_pct": yearly})

"""Computes facts from a price series, without the database or the clock."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from statistics import fmean, stdev

from dateutil.relativedelta import relativedelta

from research.findings import Fact, Findings
from research.market import series
from research.market.checks import Flaw
from research.market.history import History
from research.market.moves.facts import move_fact, size_fact
from research.market.moves.measure import ENOUGH_DAYS, measure_moves
from research.market.types import QUOTED
from research.text import wording
from research.tickers import BENCHMARK

RETURN_MONTHS = (1, 3, 6, 12)
AWAITING_MARKET = f"Prices: a large move cannot be judged until {BENCHMARK}'s close for that day arrives"


def last_price(stock: History) -> Fact:
    last = stock.bars[-1]
    text = f"{stock.ticker} closed at {stock.price(last)} on {last.date}."
    return stock.fact("last", text, 0.7, unit=stock.currency, values={"close": float(last.close)})


def describe(stock: History, market: History, fresh_since: date, sectors: Sequence[History] = ()) -> Findings:
    """Returns all price facts except the last price, with the latest move first."""
    days = len(stock.bars)
    if days == 1:
        return Findings(gaps=("Prices: only one day is stored, so no move could be measured",))
    moves = measure_moves(stock, market, sectors, fresh_since)
    shown = moves[-1:] + [move for move in moves[-2::-1] if move.stands_out]
    facts = [move_fact(stock, move) for move in shown]
    facts += [size_fact(stock, move) for move in shown if move.stands_out and not move.bar.possible_split]
    others = [_returns(stock, market), _volume(stock), _drawdown(stock), _volatility(stock)]
    gaps = []
    if days < ENOUGH_DAYS + 2:
        gaps.append(f"Prices: only {days} days are stored, so moves are judged against an assumed volatility")
    if stock.ticker != BENCHMARK and market.return_pct(stock.bars[-2].date, stock.bars[-1].date) is None:
        gaps.append(f"Prices: {BENCHMARK} is missing for the latest days, so moves are not net of the market")
    if any(move.awaits_market for move in moves):
        gaps.append(AWAITING_MARKET)
    return Findings((*facts, *filter(None, others)), tuple(gaps))


def doubts(stock: History, flaws: Sequence[Flaw]) -> tuple[str, ...]:
    """Names what was set aside, what stands in for it, and each jump that is still to be settled."""
    gaps = [_set_aside(stock.ticker, flaw) for flaw in flaws]
    gaps += [
        f"Prices: the bar for {bar.date} was missing or implausible, so that close is from Yahoo's quote"
        for bar in stock.bars[-1:]
        if bar.source == QUOTED
    ]
    gaps += [
        _unsettled(stock.ticker, bar.date, bar.possible_split) for bar in stock.bars if bar.possible_split
    ]
    return tuple(gaps)


def _unsettled(ticker: str, day: date, split: Decimal) -> str:
    name = series.split_name(split)
    return (
        f"Prices: the jump on {day} may be a {name} split, so the returns, highs and values that depend on "
        f"it are withheld. Settle it with `finagent prices settle {ticker} {day} --split {name}`, "
        "or with `--real` if there was no split"
    )


def _set_aside(ticker: str, flaw: Flaw) -> str:
    if flaw.kind == "dividend":
        return f"Prices: the dividend of {flaw.first} does not fit the price, so returns leave it out"
    closes = f"the closes from {flaw.first} to {flaw.last} were set aside"
    if flaw.first == flaw.last:
        closes = f"the close of {flaw.first} was set aside"
    if flaw.kind == "frozen":
        return f"Prices: {closes} as frozen, since they repeat one price and show no trading"
    return (
        f"Prices: {closes} as a hundredfold change of unit, such as pence to pounds. "
        f"If the move was real, run `finagent prices settle {ticker} {flaw.first} --real`"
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
        clause = f"over {wording.counted(months, 'month')} it {wording.moved(own)}"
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
    if not last.volume or len(earlier) < 5 or any(bar.possible_split for bar in stock.bars[-ENOUGH_DAYS:]):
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
    a_year_ago = last.date - relativedelta(years=1)
    year = [bar for bar in stock.bars if bar.date >= a_year_ago]
    if len(year) < ENOUGH_DAYS or stock.may_have_split(year[0].date, last.date):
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
    returns = stock.daily_returns(before=date.max)
    if len(returns) < ENOUGH_DAYS:
        return None
    daily = stdev(returns)
    yearly = daily * math.sqrt(252)
    text = (
        f"{stock.ticker}'s realised volatility over the {len(returns)} trading days to {stock.bars[-1].date} "
        f"was {yearly:.1f}% annualised, a standard deviation of {daily:.1f}% a day."
    )
    return stock.fact("volatility", text, 0.3, unit="%", values={"volatility_pct": yearly})

"""Decides which price moves interrupt the owner, and which are only mentioned. Pure rules.

The rules replay the days in order, so they give the same events however often or rarely they are asked.
The figures behind the thresholds are in docs/measurements.md.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from research.findings import Fact
from research.market.moves.facts import move_fact, slide_fact, suspected_split_fact
from research.market.moves.measure import ASSUMED_DAILY_PCT, UNUSUAL_SIGMAS, Move
from research.market.moves.portfolio import Portfolio, PortfolioMove
from research.market.moves.record import ExtendedMove, PriceRecord, close_of
from research.tickers import BENCHMARK

INTERRUPT, MENTION = "interrupt", "mention"
SLIDE_DAYS = 42
"""Two months of trading days."""
CRASH_PCT = 8.0
"""When SPY itself falls this far, a stock that holds still is far from it, and has done nothing."""


@dataclass(frozen=True)
class Thresholds:
    own_pct: float
    own_sigmas: float
    """A move of the stock's own interrupts when it passes both of these."""
    from_spy: float
    """A day this many points from SPY interrupts, whatever explains it."""
    slide: float
    """Points lost against SPY within two months, since the last interruption."""
    mention_pct: float
    portfolio_fall: float
    portfolio_slide: float
    every_unusual_move: bool = False


THRESHOLDS = {
    "low": Thresholds(8, 5, 12, 25, 5, 6, 15),
    "normal": Thresholds(5, 3.5, 8, 15, 2.5, 4, 10),
    "high": Thresholds(4, 3, 8, 15, 2.5, 3, 8, every_unusual_move=True),
}


@dataclass(frozen=True)
class PriceEvent:
    key: str
    kind: str
    """`price_move`, `extended_move`, `slide`, `suspected_split` or `portfolio_fall`."""
    level: str
    at: datetime
    """When it could first be known."""
    session: date
    """The trading day whose close shows it: for a move after hours, the next one."""
    materiality: float
    fact: Fact


def holding_events(record: PriceRecord, since: date, sensitivity: str) -> tuple[PriceEvent, ...]:
    """Returns one security's events in the sessions from `since` on, oldest first."""
    limits = THRESHOLDS[sensitivity]
    early = _early_moves(record, limits)
    events = [_extended_event(move) for move in early.values()]
    events += _daily_events(record, limits, early, since)
    for day, split in record.guessed_splits.items():
        fact = suspected_split_fact(record.stock, day, split)
        events.append(PriceEvent(f"split:{day}", "suspected_split", MENTION, close_of(day), day, 0.5, fact))
    return tuple(sorted((event for event in events if event.session >= since), key=lambda event: event.at))


def portfolio_falls(portfolio: Portfolio, since: date, sensitivity: str) -> tuple[PriceEvent, ...]:
    """Returns one event for each large fall or slide of the whole. One holding's fall is its own event."""
    limits = THRESHOLDS[sensitivity]
    events, days, told = [], portfolio.days, 0
    worth = [1.0]
    for index in range(1, len(days)):
        move = portfolio.day_move(index)
        worth.append(worth[-1] * (1 + (move.pct if move else 0) / 100))
        if not _is_broad_fall(move, limits.portfolio_fall):
            peak = max(range(max(told, index - SLIDE_DAYS), index), key=lambda day: (worth[day], day))
            slide = portfolio.move(days[peak], days[index])
            move = slide if _is_broad_fall(slide, limits.portfolio_slide) else None
        if move:
            told = index
            events.append(_portfolio_event(move, close_of(move.day)))
    if (early := portfolio.extended_move()) and _is_broad_fall(early, limits.portfolio_fall):
        events.append(_portfolio_event(early, max(move.at for move in portfolio.extended)))
    return tuple(event for event in events if event.session >= since)


def move_level(move: Move, limits: Thresholds) -> str | None:
    if _held_up_in_a_crash(move.pct, move.spy_pct, limits):
        return None
    unusual = abs(move.net_sigmas) > UNUSUAL_SIGMAS
    own = _agreed(move.pct, move.net_pct, move.own_part)
    if (
        abs(move.net_pct) >= limits.from_spy
        or (own >= limits.own_pct and abs(move.own_sigmas) >= limits.own_sigmas)
        or (unusual and limits.every_unusual_move)
    ):
        return INTERRUPT
    return MENTION if unusual and _agreed(move.pct, move.net_pct) >= limits.mention_pct else None


def _daily_events(
    record: PriceRecord, limits: Thresholds, early: dict[date, ExtendedMove], since: date
) -> Iterator[PriceEvent]:
    # SPY is the market: its falls are the portfolio's to tell.
    is_market = record.stock.ticker == BENCHMARK and not limits.every_unusual_move
    starts: list[date] = []
    for move in record.moves:
        starts = [*starts[1 - SLIDE_DAYS :], move.before.date]
        level = move_level(move, limits)
        # At `high` small moves interrupt often, and must not hide a slide by starting it afresh.
        if level == INTERRUPT and _agreed(move.pct, move.net_pct) >= limits.own_pct:
            starts = []
        elif not is_market and (slide := _slide(record, starts, move.day, limits)):
            starts = []
            yield slide
            continue
        told_early = move.day in early and abs(move.pct - early[move.day].pct) < limits.from_spy
        if level and move.day >= since:
            level = MENTION if told_early or is_market else level
            materiality = min(1.0, 0.3 + abs(move.net_sigmas) / 10)
            fact = move_fact(record.stock, move)
            yield PriceEvent(
                f"move:{move.day}", "price_move", level, close_of(move.day), move.day, materiality, fact
            )


def _slide(record: PriceRecord, starts: Sequence[date], day: date, limits: Thresholds) -> PriceEvent | None:
    stock, market = record.stock, record.market
    measurable = [start for start in starts if market.return_pct(start, day) is not None] or starts
    falls = []
    for start in measurable:
        pct, spy_pct = stock.return_pct(start, day) or 0, market.return_pct(start, day)
        # Standing still while the market runs is no slide: most of the gap must be a fall.
        if pct - (spy_pct or 0) <= -limits.slide and pct <= -limits.slide * 2 / 3:
            falls.append((pct, start, spy_pct))
    if not falls:
        return None
    pct, start, spy_pct = min(falls, key=lambda fall: fall[0])
    fact = slide_fact(stock, start, day, pct, spy_pct)
    return PriceEvent(f"slide:{day}", "slide", INTERRUPT, close_of(day), day, 0.7, fact)


def _early_moves(record: PriceRecord, limits: Thresholds) -> dict[date, ExtendedMove]:
    """Returns each session's first large move outside regular hours. Small ones are thin trading."""
    found: dict[date, ExtendedMove] = {}
    for move in record.extended if record.stock.ticker != BENCHMARK else ():
        earlier = (each.usual_own_pct for each in reversed(record.moves) if each.day < move.session)
        bar = max(limits.own_pct, limits.own_sigmas * next(earlier, ASSUMED_DAILY_PCT))
        large = _agreed(move.pct, move.pct - (move.spy_pct or 0)) >= min(bar, limits.from_spy)
        if large and not (move.likely_split and move.pct > 0):
            found.setdefault(move.session, move)
    return found


def _extended_event(move: ExtendedMove) -> PriceEvent:
    key, fact = f"extended:{move.session}", move.fact
    return PriceEvent(key, "extended_move", INTERRUPT, move.at, move.session, fact.materiality, fact)


def _portfolio_event(move: PortfolioMove, at: datetime) -> PriceEvent:
    return PriceEvent(f"portfolio:{move.day}", "portfolio_fall", INTERRUPT, at, move.day, 0.9, move.fact)


def _is_broad_fall(move: PortfolioMove | None, size: float) -> bool:
    return move is not None and move.pct <= -size and move.broad_pct <= -size / 2


def _held_up_in_a_crash(pct: float, spy_pct: float | None, limits: Thresholds) -> bool:
    return spy_pct is not None and spy_pct <= -CRASH_PCT and spy_pct < pct < limits.own_pct


def _agreed(*measures: float) -> float:
    """Returns the size that several measures of one move all reach, or 0 if they point different ways."""
    return max(min(measures), -max(measures), 0)

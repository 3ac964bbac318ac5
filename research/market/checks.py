"""Tests daily prices before they are believed. Pure.

No price is changed here. What fails a test is set aside and named. A jump that may be a split is kept as it
stands, and marked. Size alone never sets a close aside, since it may be a crash.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise
from statistics import median
from typing import Literal

from research.market.types import MINOR_UNITS, QUOTED, SERVICES, Bar

USUAL_DAYS = 20
SMALLEST_JUMP = 1.9
"""No step between two closes that is smaller than this, either way, is a split or a change of unit."""
USUAL_SPLITS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 35, 40, 50, 60, 75, 100, 150, 200)
DAYS_TO_DECLARE = 5
"""A service that has listed no split this many sessions after a fall is taken to say that there was none."""
LONGEST_SLIP = 10
"""A longer run of closes at a hundred times the others may be the one that is right."""
LARGE_DIVIDEND = Decimal("0.04")
FAR_FROM_QUOTE = 0.05


@dataclass(frozen=True)
class Flaw:
    """Days whose closes, or whose dividend, were set aside."""

    kind: Literal["frozen", "unit", "dividend"]
    first: date
    last: date


def check(bars: Sequence[Bar], currency: str) -> tuple[list[Bar], list[Flaw]]:
    """Returns the bars that can be believed, with possible splits marked, and what was set aside."""
    flaws = [*_frozen_runs(bars), *_unit_slips(bars, currency)]
    kept = [bar for bar in bars if not any(flaw.first <= bar.date <= flaw.last for flaw in flaws)]
    for index, (before, bar) in enumerate(pairwise(kept), start=1):
        if bar.dividend and is_implausible(bar.dividend, before.close, bar.close):
            flaws.append(Flaw("dividend", bar.date, bar.date))
            kept[index] = replace(bar, dividend=None, dividend_in_doubt=True)
        if split := _possible_split(kept, index):
            kept[index] = replace(kept[index], possible_split=split)
    return kept, flaws


def against_quote(bars: Sequence[Bar], quoted: Bar | None, currency: str) -> list[Bar]:
    """Tests the end of a service's series against its quote, which may fill or replace the last day."""
    if not bars or not quoted or quoted.date < bars[-1].date:
        return list(bars)
    *earlier, last = bars
    quoted = replace(quoted, source=QUOTED)
    if quoted.date > last.date:
        # A quote that only repeats the last close may be as stale as the bars are.
        slipped = currency in MINOR_UNITS.values() and _hundredfold(last, quoted)
        return list(bars) if slipped or quoted.close == last.close else [*bars, quoted]
    if not earlier or _apart(last.close, quoted.close) < FAR_FROM_QUOTE or quoted.close == earlier[-1].close:
        return list(bars)
    quoted = replace(quoted, dividend=last.dividend, split=last.split)
    if _hundredfold(last, quoted):
        usual = median(bar.close for bar in earlier)
        return [*earlier, min(last, quoted, key=lambda bar: _apart(bar.close, usual))]
    if any(flaw.last == last.date for flaw in _frozen_runs(bars)):
        return list(bars)  # `check` sets these aside by name.
    if last.close != earlier[-1].close:
        return earlier  # Two readings disagree, and nothing says which is right.
    while earlier[1:] and earlier[-2].close == last.close:
        earlier.pop()
    return [*earlier, quoted]


def is_repeat(before: Bar, bar: Bar) -> bool:
    """Whether a bar only carries the previous close forward, with no trade to show for it."""
    return bar.close == before.close and not bar.volume


def round_split(jump: Decimal) -> Decimal | None:
    """Returns the usual split that `jump`, the old price over the new, is near to."""
    size = max(jump, 1 / jump)
    nearest = min(map(Decimal, USUAL_SPLITS), key=lambda ratio: _apart(size, ratio))
    # Stocks do halve and double. They almost never quadruple, but a reverse split often comes on a wild day.
    tolerance = 0.04 if nearest == 2 else 0.1
    if jump < Decimal("0.28"):
        tolerance = 0.25
    if _apart(size, nearest) > tolerance:
        return None
    return nearest if jump > 1 else 1 / nearest


def _possible_split(bars: Sequence[Bar], index: int) -> Decimal | None:
    before, bar = bars[index - 1], bars[index]
    jump = before.close / (bar.close + (bar.dividend or 0))
    if 1 / SMALLEST_JUMP < float(jump) < SMALLEST_JUMP or bar.confirmed or bar.split:
        return None
    # News brings a rush of money, and a split does not.
    usual = [day.close * day.volume for day in _usual_days(bars, index) if day.volume]
    if usual and bar.volume and bar.close * bar.volume > 3 * median(usual):
        return None
    around = bars[index - 1 : index + DAYS_TO_DECLARE + 1]
    from_a_service = before.source in SERVICES and all(day.source == before.source for day in around)
    if jump > 1 and from_a_service and len(around) == DAYS_TO_DECLARE + 2:
        return None
    return round_split(jump)


def _frozen_runs(bars: Sequence[Bar]) -> Iterator[Flaw]:
    """Finds runs of repeats in what had been trading. A money fund or a dormant stock is not frozen."""
    repeats = [index for index in range(1, len(bars)) if is_repeat(bars[index - 1], bars[index])]
    for _, pairs in groupby(enumerate(repeats), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in pairs]
        usual = _usual_days(bars, run[0])
        if len(run) < 3 or len(usual) < 5:
            continue
        stopped_trading = bars[run[0]].volume == 0 and all(day.volume for day in usual)
        usual_step = median(_apart(before.close, day.close) for before, day in pairwise(usual))
        if stopped_trading or (len(run) >= 5 and usual_step > 0.003):
            yield Flaw("frozen", bars[run[0]].date, bars[run[-1]].date)


def _unit_slips(bars: Sequence[Bar], currency: str) -> Iterator[Flaw]:
    """Finds runs of closes in the wrong unit: a hundredfold step that is undone, or one in pence or cents."""
    steps = [index for index in range(1, len(bars)) if _hundredfold(bars[index - 1], bars[index])]
    has_minor_unit = currency in MINOR_UNITS.values()
    while steps:
        start = steps.pop(0)
        bar, fell = bars[start], bars[start].close < bars[start - 1].close
        undone = bool(steps) and fell != (bars[steps[0]].close < bars[steps[0] - 1].close)
        end = steps[0] if undone else len(bars)
        brief = end - start <= LONGEST_SLIP
        slipped = (fell or brief) if has_minor_unit else (undone and brief)
        if slipped and not bar.confirmed and (undone or not _is_heavily_traded(bars, start)):
            yield Flaw("unit", bar.date, bars[end - 1].date)
            if undone:
                steps.pop(0)


def is_implausible(dividend: Decimal, close_before: Decimal, close: Decimal) -> bool:
    """Whether a large dividend failed to come off the price, as when it is given in another currency."""
    if dividend >= close_before:
        return True
    return dividend > close_before * LARGE_DIVIDEND and close_before - close < dividend / 3


def _is_heavily_traded(bars: Sequence[Bar], index: int) -> bool:
    usual = [day.volume for day in _usual_days(bars, index) if day.volume]
    return bool(usual) and (bars[index].volume or 0) > 5 * median(usual)


def _usual_days(bars: Sequence[Bar], index: int) -> Sequence[Bar]:
    return bars[max(0, index - USUAL_DAYS) : index]


def _hundredfold(one: Bar, other: Bar) -> bool:
    ratio = one.close / other.close
    return 75 < ratio < 133 or 75 < 1 / ratio < 133


def _apart(one: Decimal, other: Decimal) -> float:
    return abs(math.log(one / other))

"""Computes what a manager changed between two 13F reports. Pure functions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from research.ownership.positions import STOCK, Position, combine, counts_are_values

LARGE_SHARE_CHANGE = 0.25
LARGE_WEIGHT = 0.005
LARGE_VALUE = 500_000_000

_SPLITS = (1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100)
_RATIOS = (*_SPLITS, *(1 / ratio for ratio in _SPLITS))

TrueReturn = Callable[[str], float | None]
"""A ticker's later price over its earlier one, adjusted for splits; None where no prices are stored."""


@dataclass(frozen=True)
class Change:
    before: Position | None
    after: Position | None
    split: float = 1.0
    """New shares for each old one."""
    may_be_split: bool = False
    """The price and the count moved as in a split, but nothing confirms one."""
    unreliable: bool = False
    """A count is not believable, so it says nothing of a trade."""

    @property
    def position(self) -> Position:
        position = self.after or self.before
        assert position is not None
        return position

    @property
    def shares_before(self) -> int:
        return round(self.before.shares * self.split) if self.before else 0

    @property
    def traded(self) -> int:
        """Shares bought, or sold if negative."""
        if self.unreliable:
            return 0
        traded = (self.after.shares if self.after else 0) - self.shares_before
        return 0 if self.split != 1 and abs(traded) <= 1 else traded  # A split rounds odd shares away.

    @property
    def traded_value(self) -> float:
        return abs(self.traded) * self.position.price


def changes(before: Sequence[Position], after: Sequence[Position], true_return: TrueReturn) -> list[Change]:
    """Returns the position changes, largest trade first. Unchanged positions are included, with no trade."""
    miscounted = counts_are_values(before) or counts_are_values(after)
    gone = {position.key: position for position in before}
    pairs = [(gone.pop(position.key, None), position) for position in after]
    found = []
    for old, new in pairs:
        old = old or next((gone.pop(key) for key, lost in gone.items() if _is_renumbered(lost, new)), None)
        new = replace(new, ticker=old.ticker) if old and not new.ticker else new
        found.append(_compare(old, new, true_return(new.ticker)) if old else Change(None, new))
    if miscounted:
        found = [replace(change, unreliable=change.before is not None) for change in found]
    found += [Change(position, None) for position in gone.values()]
    return sorted(found, key=lambda change: -change.traded_value)


def is_large(change: Change, portfolio_value: int) -> bool:
    """Whether a change is large for the position, and also for the manager or in absolute dollars."""
    if change.position.instrument != STOCK or change.may_be_split or not change.traded:
        return False
    moves_position = abs(change.traded) >= LARGE_SHARE_CHANGE * change.shares_before
    return moves_position and change.traded_value >= min(LARGE_WEIGHT * portfolio_value, LARGE_VALUE)


def amend(held: Sequence[Position], filed: Sequence[Position], adds_holdings: bool) -> list[Position]:
    """The quarter's positions once an amendment is filed."""
    reported = {(position.key, position.shares) for position in held}
    repeated = sum((position.key, position.shares) in reported for position in filed)
    # Some filers tick "new holdings" and then send the whole table again.
    return combine([*held, *filed]) if adds_holdings and repeated * 2 <= len(filed) else list(filed)


def _is_renumbered(old: Position, new: Position) -> bool:
    """Whether two positions are one stock whose CUSIP changed by a reverse split, a move abroad or a typo."""
    same_class = (old.issuer, old.title) == (new.issuer, new.title)
    same_ticker = bool(old.ticker) and old.ticker == new.ticker
    # One family's funds often share a name and a class, so known tickers overrule those.
    unmapped = not (old.ticker and new.ticker)
    return old.instrument == new.instrument == STOCK and (same_ticker or (same_class and unmapped))


def _compare(old: Position, new: Position, true_return: float | None) -> Change:
    if not old.price or not new.price:
        return Change(old, new)
    price_fall, share_rise = old.price / new.price, new.shares / old.shares
    if (old.count_repeats_value or new.count_repeats_value) and not _is_near(price_fall, 1, 2):
        return Change(old, new, unreliable=True)
    if true_return is not None:
        split = _nearest_ratio(price_fall * true_return)
        if _is_near(price_fall * true_return, split, 1.15):
            return Change(old, new, split)
    # With no prices to ask: the count rose by a split's ratio exactly, and the price fell to match.
    split = _nearest_ratio(share_rise)
    exact = split != 1 and abs(old.shares * split - new.shares) <= 1
    if exact and _is_near(price_fall, split, 1.2 if 0.5 < split < 2 else 1.4):
        return Change(old, new, split)
    looks_split = min(price_fall, share_rise) > 1.5 or max(price_fall, share_rise) < 1 / 1.5
    if looks_split and not _is_near(share_rise, 1, _SPLITS[-1] * 1.2):  # Swapped columns, or a slip of units.
        return Change(old, new, unreliable=True)
    return Change(old, new, may_be_split=looks_split)


def _nearest_ratio(ratio: float) -> float:
    return min((1, *_RATIOS), key=lambda split: abs(math.log(ratio / split)))


def _is_near(one: float, other: float, factor: float) -> bool:
    return 1 / factor <= one / other <= factor

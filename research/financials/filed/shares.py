"""Restates figures for a share, and counts of shares, for the splits since they were filed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

from research.financials.figure import Figure
from research.market.checks import USUAL_SPLITS

ShareSplits = Mapping[date, Decimal]
"""New shares for each old one, by the first day on which figures count the new."""

_POWERS = {"eps": -1, "dividend": -1, "shares": 1, "diluted_shares": 1}
_RATIOS = [
    ratio for size in (Decimal("1.5"), *map(Decimal, USUAL_SPLITS)) for ratio in (size, Decimal(1) / size)
]
_COUNTS_ROUND_BY, _EPS_ROUNDS_BY = Decimal("0.01"), Decimal("0.15")
_RESTATED_EARLY = timedelta(days=45)
"""A report may already count the shares of a split that is declared and not yet traded."""


def in_present_shares(figure: Figure, splits: ShareSplits) -> Figure:
    if figure.measure not in _POWERS or (ratio := ratio_since(figure.day, splits)) == 1:
        return figure
    return figure.valued(figure.value * ratio ** _POWERS[figure.measure])


def ratio_since(day: date, splits: ShareSplits) -> Decimal:
    return math.prod((ratio for on, ratio in splits.items() if on > day), start=Decimal(1))


def with_restated_splits(listed: ShareSplits, filed: Iterable[Figure]) -> dict[date, Decimal]:
    """Adds each split that only the filings show, as when prices are too recent or name no splits.

    A report shows one by repeating an earlier period with both its shares and its EPS at a split's ratio.
    """
    versions: dict[tuple[str, date, date], list[Figure]] = defaultdict(list)
    for figure in filed:
        if figure.measure in ("eps", "diluted_shares") and figure.value:
            versions[figure.measure, figure.start, figure.end].append(figure)
    restated = []
    for (measure, start, end), counts in versions.items():
        if measure == "diluted_shares" and len(counts) > 1:
            eps = {each.day: each.value for each in versions.get(("eps", start, end), ())}
            for old, new in pairwise(sorted(counts, key=lambda each: each.day)):
                if ratio := _split_between(old, new, eps):
                    restated.append((new.day, old.day, ratio))
    splits = dict(listed)
    for day, before, ratio in sorted(restated):
        if not any(before < known <= day + _RESTATED_EARLY for known in splits):
            splits[day] = ratio
    return splits


def _split_between(old: Figure, new: Figure, eps: Mapping[date, Decimal]) -> Decimal | None:
    grown = new.value / old.value
    ratio = next((each for each in _RATIOS if abs(grown / each - 1) <= _COUNTS_ROUND_BY), None)
    if not (ratio and old.day in eps and new.day in eps):
        return None
    return ratio if abs(eps[old.day] / eps[new.day] / ratio - 1) <= _EPS_ROUNDS_BY else None

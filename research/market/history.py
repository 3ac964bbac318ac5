"""One security's daily closes, and its returns between any two of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Any

from research.findings import Fact
from research.market.types import QUOTED, Bar
from research.text import wording

VOLATILITY_DAYS = 60
SOURCE_NAMES = {"yahoo": "Yahoo Finance prices", "alpaca": "Alpaca prices", QUOTED: "Yahoo Finance quote"}


@dataclass(frozen=True)
class History:
    ticker: str
    currency: str
    bars: Sequence[Bar]
    """Oldest first."""
    is_fund: bool = False

    @cached_property
    def growth(self) -> dict[date, float]:
        """What one unit had grown to on each day, with dividends reinvested."""
        growth = {bar.date: 1.0 for bar in self.bars[:1]}
        for before, bar in pairwise(self.bars):
            growth[bar.date] = growth[before.date] * float((bar.close + (bar.dividend or 0)) / before.close)
        return growth

    @cached_property
    def closes(self) -> dict[date, float]:
        return {bar.date: float(bar.close) for bar in self.bars}

    @cached_property
    def unsettled(self) -> list[date]:
        """The days whose jump may be a split."""
        return [bar.date for bar in self.bars if bar.possible_split]

    def may_have_split(self, start: date, end: date) -> bool:
        return any(start < day <= end for day in self.unsettled)

    def return_pct(self, start: date, end: date) -> float | None:
        """Returns None if either day has no close, or if the answer depends on a possible split."""
        if start not in self.growth or end not in self.growth or self.may_have_split(start, end):
            return None
        return (self.growth[end] / self.growth[start] - 1) * 100

    def daily_returns(self, before: date) -> list[float]:
        days = [day for day in self.growth if day < before][-VOLATILITY_DAYS - 1 :]
        return [pct for span in pairwise(days) if (pct := self.return_pct(*span)) is not None]

    def price(self, bar: Bar) -> str:
        return wording.price(bar.close, self.currency)

    @property
    def source(self) -> str:
        return SOURCE_NAMES.get(self.bars[-1].source, "Imported prices")

    def fact(self, topic: str, text: str, materiality: float, **details: Any) -> Fact:
        day = details.pop("date", self.bars[-1].date)
        return Fact(f"price.{topic}", text, self.source, day, materiality, origin="market", **details)

"""What lay behind a large move of a portfolio of funds: the sectors, and the day's headline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from textwrap import shorten

from audit.base.days import day_start
from research.market.history import History
from research.market.moves.measure import SECTOR_FUNDS
from research.market.moves.record import close_of
from research.market.types import MarketHeadline
from research.text import wording
from research.trading_days import previous_session

LARGE_PCT = 2
MOST_SECTORS = 3
BEFORE_THE_CLOSE = timedelta(hours=1)
"""An earlier headline may tell of a market that has since turned."""


@dataclass(frozen=True)
class SectorMove:
    fund: str
    pct: float
    weight_pct: float | None
    """The sector's share of the portfolio, looking through its funds. None if their make-up is unknown."""

    @property
    def words(self) -> str:
        share = "" if self.weight_pct is None else f", {self.weight_pct:.0f}% of your portfolio"
        return f"{SECTOR_FUNDS[self.fund]} ({self.pct:+.1f}%{share})"


@dataclass(frozen=True)
class Behind:
    sectors: tuple[SectorMove, ...] = ()
    headline: MarketHeadline | None = None

    @property
    def sentences(self) -> list[str]:
        said = []
        if self.sectors:
            which = "moved" if self.sectors[0].weight_pct is None else "counted"
            sectors = wording.listed([each.words for each in self.sectors])
            said.append(f"Sectors that {which} most: {sectors}.")
        if self.headline:
            title = shorten(self.headline.title, 140, placeholder="…")
            said.append(f"In the news that day: “{title}” ({self.headline.credit}).")
        return said


@dataclass(frozen=True)
class MarketDays:
    sectors: Mapping[str, History]
    weights_pct: Mapping[str, float]
    """By sector fund. Empty if too little is known of what the owner's funds hold."""
    headlines: Sequence[tuple[datetime, MarketHeadline]]
    """The oldest first."""

    def behind(self, pct: float, start: date, end: date) -> Behind:
        if abs(pct) < LARGE_PCT:
            return Behind()
        headline = self._headline_on(end) if start >= previous_session(end) else None
        return Behind(self._leading_sectors(pct, start, end), headline)

    def _headline_on(self, day: date) -> MarketHeadline | None:
        """Returns the first after the close, or else the last before it."""
        earliest, midnight = close_of(day) - BEFORE_THE_CLOSE, day_start(day + timedelta(days=1))
        that_day = [(at, headline) for at, headline in self.headlines if earliest <= at < midnight]
        after_the_close = (headline for at, headline in that_day if at >= close_of(day))
        return next(after_the_close, that_day[-1][1] if that_day else None)

    def _leading_sectors(self, pct: float, start: date, end: date) -> tuple[SectorMove, ...]:
        """Returns those that pulled hardest the portfolio's way. With one price missing, none is ranked."""
        pulls = {}
        for fund in self.weights_pct or SECTOR_FUNDS:
            own = self.sectors[fund].return_pct(start, end) if fund in self.sectors else None
            if own is None:
                return ()
            weight = self.weights_pct.get(fund)
            pulls[SectorMove(fund, own, weight)] = own * (weight or 1) * pct
        strongest = max(pulls.values())
        ranked = sorted(pulls, key=lambda sector: -pulls[sector])[:MOST_SECTORS]
        return tuple(sector for sector in ranked if pulls[sector] >= strongest / 4 > 0)

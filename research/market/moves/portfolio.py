"""The whole portfolio's move over any span, and what contributed most. Pure arithmetic and wording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from research.findings import Fact
from research.market.history import History
from research.market.moves.market_day import Behind, MarketDays
from research.market.moves.record import ExtendedMove
from research.text import wording
from research.tickers import BENCHMARK

MOST_NAMED = 3


@dataclass(frozen=True)
class Contribution:
    ticker: str
    pct: float
    """The security's own return."""
    weight: float
    """Its share of the portfolio at the start, negative for a short."""

    @property
    def points(self) -> float:
        return self.pct * self.weight


@dataclass(frozen=True)
class PortfolioMove:
    day: date
    when: str
    """In words: "on 2025-04-04"."""
    contributions: tuple[Contribution, ...]
    spy_pct: float | None
    start_value: float | None
    """In dollars. None if no holding has a quantity, so that all count equally."""
    left_out: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()
    """Those that are not counted because they may have split."""
    behind: Behind = field(default_factory=Behind)

    @property
    def pct(self) -> float:
        return sum(each.points for each in self.contributions)

    @property
    def broad_pct(self) -> float:
        """The move, had the holding that did most harm merely followed the market."""
        harm = min((each.pct - (self.spy_pct or 0)) * each.weight for each in self.contributions)
        return self.pct - min(harm, 0)

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.headline, self.causes)))

    @property
    def headline(self) -> str:
        text = f"On average your holdings {wording.moved(self.pct)}"
        if self.start_value is not None:
            text = f"Your portfolio {wording.moved(self.pct)}"
            if round(self.pct, 1):
                text += f" ({wording.money(abs(self.start_value * self.pct / 100), 'USD')})"
        if self.unsettled:
            names = wording.listed(self.unsettled)
            text = f"Apart from {names}, which may have split, {text[0].lower()}{text[1:]}"
        spy = "" if self.spy_pct is None else f", while {BENCHMARK} {wording.moved(self.spy_pct)}"
        return f"{text} {self.when}{spy}."

    @property
    def causes(self) -> str:
        """Names the largest contributions, what lay behind them, and what could not be counted."""
        ranked = sorted(self.contributions, key=lambda each: (-abs(each.points), each.ticker))
        named = [
            f"{each.ticker} {'added' if each.points > 0 else 'took off'} {abs(each.points):.1f}"
            + (" points" if each is ranked[0] else "")
            for each in ranked[:MOST_NAMED]
            if len(ranked) > 1 and round(each.points, 1) and abs(each.points) >= abs(ranked[0].points) / 4
        ]
        sentences = [f"{wording.listed(named)}."] if named else []
        if self.left_out:
            more = len(self.left_out) - MOST_NAMED
            names = [*self.left_out[:MOST_NAMED], *([f"{more} more"] if more > 0 else [])]
            sentences.append(f"That leaves out {wording.listed(names)}.")
        return " ".join([*sentences, *self.behind.sentences])

    @property
    def fact(self) -> Fact:
        values = {"portfolio_move_pct": self.pct}
        direction = wording.lean(self.pct, 1)
        source = "Your holdings"
        return Fact("portfolio.move", self.text, source, self.day, 0.9, "%", "", "market", values, direction)


@dataclass(frozen=True)
class Portfolio:
    """Today's holdings, carried back in time: past trades are not known."""

    histories: Mapping[str, History]
    quantities: Mapping[str, float | None]
    """Every holding. None is one that is only watched."""
    market: History
    extended: Sequence[ExtendedMove] = ()
    """Each holding's latest move since the last close."""
    possible_splits: Mapping[str, date] = field(default_factory=dict)
    """The day from which a holding's quantity is in doubt."""
    market_days: MarketDays | None = None
    """For an owner of funds, whose tickers say little about a move."""

    @cached_property
    def days(self) -> list[date]:
        """The days on which at least half of the counted holdings have a close."""
        counted = [self.histories[ticker].growth for ticker in self._counted]
        every = sorted(set().union(*counted))
        return [day for day in every if 2 * sum(day in growth for growth in counted) >= len(counted)]

    def move(self, start: date, end: date, when: str = "") -> PortfolioMove | None:
        returns = {ticker: self.histories[ticker].return_pct(start, end) for ticker in self._counted}
        when = when or f"between {start} and {end}"
        move = self._weighed(returns, start, end, when, self.market.return_pct(start, end))
        if move and self.market_days:
            return replace(move, behind=self.market_days.behind(move.pct, start, end))
        return move

    def day_move(self, index: int) -> PortfolioMove | None:
        """Returns the move to `days[index]` from the day before it."""
        return self.move(self.days[index - 1], self.days[index], f"on {self.days[index]}")

    def extended_move(self) -> PortfolioMove | None:
        """Returns the move since the last close. A holding with no trade since then has not moved."""
        moves = {move.ticker: move for move in self.extended}
        if not (moves and self.days):
            return None
        last = max(moves.values(), key=lambda move: move.at)
        spy_pct = moves[BENCHMARK].pct if BENCHMARK in moves else last.spy_pct
        returns = {ticker: moves[ticker].pct if ticker in moves else 0.0 for ticker in self._counted}
        return self._weighed(returns, self.days[-1], last.session, last.when, spy_pct)

    @cached_property
    def _sizes(self) -> dict[str, float]:
        """The quantities of the holdings that can be valued in dollars."""
        return {
            ticker: quantity
            for ticker, history in self.histories.items()
            if (quantity := self.quantities.get(ticker)) and history.currency == "USD"
        }

    @cached_property
    def _counted(self) -> list[str]:
        return list(self._sizes or self.histories)

    def _weighed(
        self, returns: Mapping[str, float | None], start: date, day: date, when: str, spy_pct: float | None
    ) -> PortfolioMove | None:
        unsettled = tuple(ticker for ticker in returns if self._may_have_split(ticker, start, day))
        known = {
            ticker: pct
            for ticker, pct in returns.items()
            if pct is not None and start in self.histories[ticker].growth and ticker not in unsettled
        }
        if not known:
            return None
        values = {
            ticker: self._sizes[ticker] * self.histories[ticker].closes[start] if self._sizes else 1.0
            for ticker in known
        }
        total = sum(map(abs, values.values()))
        parts = tuple(Contribution(ticker, pct, values[ticker] / total) for ticker, pct in known.items())
        held = (ticker for ticker, quantity in self.quantities.items() if quantity or not self._sizes)
        left_out = tuple(ticker for ticker in held if ticker not in known and ticker not in unsettled)
        return PortfolioMove(day, when, parts, spy_pct, total if self._sizes else None, left_out, unsettled)

    def _may_have_split(self, ticker: str, start: date, end: date) -> bool:
        early = (move for move in self.extended if move.ticker == ticker and move.session == end)
        return (
            self.histories[ticker].may_have_split(start, end)
            or self.possible_splits.get(ticker, date.max) <= end
            or any(move.likely_split for move in early)
        )

"""What an event's terms are set against: the owner's shares, the closes, and the company's size and cash."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from typing import TypeVar

from research.findings import Fact, Findings
from research.market.history import History
from research.market.types import Bar
from research.text import wording
from research.text.amounts import Amount
from research.trading_days import last_closed_day, shift

MEANING, UNDER_OFFER = "event.meaning", "event.offer"
LEAK, LEAK_DAYS = Decimal("1.08"), 2
"""A rise this large, this few sessions before a bid's first document, is taken for word of the bid."""
STALE_DAYS = 5

Subject = TypeVar("Subject")


class Unsure(Exception):
    """A sum that must be withheld. The message says why."""


@dataclass(frozen=True)
class Stake:
    stock: History
    today: date
    quantity: Decimal | None = None
    """None if the owner gave none, or if a split puts it in doubt."""
    findings: Findings = field(default_factory=Findings)
    buyer: History | None = None
    """The closes of the shares that an offer pays in."""

    @property
    def ticker(self) -> str:
        return self.stock.ticker

    @property
    def shares(self) -> str:
        """Such as "100 shares", whether they are held or owed."""
        count = abs(self.quantity or Decimal(0))
        return f"{wording.share_count(count)} share{'' if count == 1 else 's'}"

    def value_of(self, amount: Amount) -> Decimal:
        """Returns an amount that can be set against the price."""
        if amount.currency != self.stock.currency:
            said_in = amount.currency or "an unknown currency"
            raise Unsure(f"it is in {said_in}, and the price is in {self.stock.currency}")
        if amount.is_range:
            raise Unsure("it is a range")
        return amount.low

    def last_close(self) -> Bar:
        return self._close_by(self.today)

    def close_before(self, at: datetime) -> Bar:
        bar = self._close_by(last_closed_day(at))
        self.check_no_split_since(bar.date)
        return bar

    def close_before_bid(self, at: datetime) -> Bar:
        """A filing often follows the announcement by a session, so a jump just before it is stepped over."""
        last = self.close_before(at)
        recent = [bar for bar in self.stock.bars if bar.date <= last.date][-LEAK_DAYS - 1 :]
        return next((before for before, bar in pairwise(recent) if bar.close >= before.close * LEAK), last)

    def check_no_split_since(self, day: date) -> None:
        if any(bar.split or bar.possible_split for bar in self.stock.bars if bar.date > day):
            raise Unsure("a split may have changed the share since")

    def market_value(self) -> Decimal:
        if not (value := self.findings.value("market_cap")):
            raise Unsure("the number of shares outstanding is not known")
        return Decimal(value)

    def outstanding(self) -> Decimal:
        return self.market_value() / self.last_close().close

    def money(self, value: Decimal) -> str:
        """Writes the owner's own sums, which keep their cents while they are small."""
        write = wording.price if abs(value) < 100 else wording.money
        return write(value, self.stock.currency)

    def price(self, value: Decimal) -> str:
        return wording.price(value, self.stock.currency)

    def close_words(self, bar: Bar) -> str:
        return f"the close of {self.stock.price(bar)} on {bar.date}"

    def _close_by(self, day: date) -> Bar:
        bar = next((bar for bar in reversed(self.stock.bars) if bar.date <= day), None)
        if bar is None or bar.date < shift(day, -STALE_DAYS):
            raise Unsure("no price of that time is stored")
        return bar


def against(value: Decimal, base: Decimal) -> str:
    """Returns "24.4% above", "3.0% below" or "level with"."""
    pct = float(value / base - 1) * 100
    return f"{abs(pct):.1f}% {'above' if pct > 0 else 'below'}" if round(pct, 1) else "level with"


def worked_out(
    sums: Mapping[str, Callable[[Subject, Stake], str]], subject: Subject, stake: Stake
) -> Findings:
    """Returns a fact for each sum, and a gap that names those which had to be withheld."""
    facts: list[Fact] = []
    priced_on = stake.stock.bars[-1].date if stake.stock.bars else None
    withheld: dict[str, list[str]] = {}
    for name, work_out in sums.items():
        try:
            if text := work_out(subject, stake):
                materiality = 0.94 - len(facts) / 100  # A pool keeps them in this order.
                facts.append(Fact(MEANING, text, "Terms and prices", priced_on, materiality, origin="owner"))
        except Unsure as reason:
            withheld.setdefault(str(reason), []).append(name)
    gaps = (f"Not worked out: {wording.listed(names)}, as {why}" for why, names in withheld.items())
    return Findings(tuple(facts), tuple(gaps))

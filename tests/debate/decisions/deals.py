"""Made-up events with terms, and a stake to set them against."""

from datetime import date, datetime
from decimal import Decimal

from audit.base.days import NEW_YORK
from debate.decisions.stake import Stake
from research.events.event import Event, Quote, Side, Stage, Term
from research.events.kinds import TERMS
from research.findings import Fact, Findings
from research.market.history import History
from research.market.types import Bar
from research.text.amounts import Amount, Unit
from tests.support.yahoo import trading_days

TODAY = date(2026, 3, 5)


def at(day, hour=7):
    return datetime.fromisoformat(f"2026-{day}T{hour:02}:00").replace(tzinfo=NEW_YORK)


def event(kind, day="03-03", stage="agreed", quote="It is announced.", currency="USD", news=True, **terms):
    def term(name, value):
        if isinstance(value, date):
            return Term(name, Quote(quote), day=value)
        if TERMS[name].type.value not in list(Unit):
            return Term(name, Quote(quote), words=value)
        return Term(
            name, Quote(quote), Amount.of(Decimal(str(value)), Unit(TERMS[name].type.value), currency)
        )

    return Event(
        kind,
        Stage(stage),
        Side.TARGET,
        (Quote(quote),),
        tuple(term(name, value) for name, value in terms.items()),
        is_news=news,
        is_stated=True,
        published_at=at(day),
        is_own=True,
    )


def stake(*last_closes, quantity=100, marks=None, **values):
    """Closes of $45 that end with `last_closes` on March 4. `marks` gives a day's dividend or split."""
    closes = [45] * (300 - len(last_closes)) + list(last_closes)
    bars = [
        Bar(day, Decimal(str(close)), **(marks or {}).get(str(day), {}))
        for day, close in zip(trading_days(date(2026, 3, 4), 300), closes, strict=True)
    ]
    accounts = Fact("fundamentals.cash", "", "", None, 0.5, unit="USD", values=values)
    return Stake(History("ACME", "USD", bars), TODAY, quantity and Decimal(quantity), Findings((accounts,)))

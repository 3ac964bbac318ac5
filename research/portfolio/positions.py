"""Values the holdings from stored prices."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal

from django.conf import settings
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from audit.base.memo import remembered
from research.broker_accounts import DEFAULT_ACCOUNT, PAPER_ACCOUNT, Book, Change, read_book
from research.findings import Fact, Findings
from research.market.prices import (
    ASK_AGAIN,
    HISTORY,
    refresh_history,
    refresh_prices,
)
from research.models import Company, Holding, LastFetch, PriceBar
from research.portfolio.count_doubts import OLDEST_PRICE, Checked, checked_counts
from research.portfolio.paper_sync import refresh_holdings
from research.trading_days import last_closed_day

_MOST_NAMED = 5


@dataclass(frozen=True)
class Valuation:
    ticker: str
    name: str
    quantity: Decimal | None
    currency: str
    price: Decimal | None
    priced_on: date | None
    from_alpaca: bool
    cost: Decimal | None = None
    """What the shares of `costed_quantity` cost, in `currency`."""
    costed_quantity: Decimal | None = None
    possible_split_on: date | None = None
    """The day of a split that is in doubt. Until that is settled, the quantity may be wrong."""

    @property
    def gain(self) -> Decimal | None:
        """The gain since purchase, in `currency`, on the shares whose cost is known."""
        if not self.cost or self.costed_quantity is None or self.price is None or self.possible_split_on:
            return None
        return self.costed_quantity * self.price - self.cost

    @property
    def gain_pct(self) -> Decimal | None:
        return 100 * self.gain / abs(self.cost) if self.cost and self.gain is not None else None

    @property
    def dollars(self) -> Decimal | None:
        if self.quantity is None or self.price is None or self.currency != "USD" or self.possible_split_on:
            return None
        return self.quantity * self.price

    @property
    def why_not_valued(self) -> str:
        if self.quantity is None:
            return "no quantity"
        if not self.quantity:
            return "long and short cancel out"
        if self.currency != "USD":
            return f"priced in {self.currency}"
        if self.possible_split_on:
            return f"may have split on {self.possible_split_on}"
        return "no recent price" if self.price is None else ""


@dataclass(frozen=True)
class Totals:
    """The sum, in dollars, of the positions that can be valued."""

    value: Decimal | None
    gain: Decimal | None
    gain_pct: Decimal | None
    without_cost: int
    """How many of them the gain leaves out, wholly or partly."""
    in_doubt: tuple[str, ...] = ()
    """The tickers whose quantity may be wrong. While there are any, the value and the gain are withheld."""


def valuations(as_of: datetime) -> list[Valuation]:
    return valuations_on(last_closed_day(as_of))


def valuations_on(day: date) -> list[Valuation]:
    bars = PriceBar.objects.filter(company=OuterRef("company"), date__range=(day - OLDEST_PRICE, day))
    latest = bars.order_by("-date")[:1]
    rows = Holding.objects.annotate(
        price=Subquery(latest.values("close")), priced_on=Subquery(latest.values("date"))
    ).values_list("company__ticker", "company__name", "quantity", "company__currency", "price", "priced_on")
    book = read_book()
    checked = checked_counts(book, day)
    held = []
    # A holding that another process has just added is not in the book.
    for row in rows.filter(company__ticker__in=book).order_by("company__ticker"):
        positions = book[row[0]]
        costs = [own.cost for own in positions.values() if own.cost]
        costed = [own.costed_quantity for own in positions.values() if own.costed_quantity]
        if checked[row[0]].cost_in_doubt:
            costed = []
        valued = Valuation(
            *row,
            from_alpaca=set(positions) == {PAPER_ACCOUNT},
            cost=sum(costs, Decimal(0)) if costs else None,
            costed_quantity=sum(costed, Decimal(0)) if costed else None,
        )
        held.append(_as_checked(valued, checked[valued.ticker], day))
    return held


def possible_splits(day: date) -> dict[str, date]:
    """Returns the holdings whose quantity may not go with their stored closes, each with a day of doubt."""
    return {
        ticker: min(day, found.doubts[0].day) if found.doubts else day
        for ticker, found in checked_counts(read_book(), day).items()
        if found.doubts or found.price_ahead
    }


def _as_checked(row: Valuation, checked: Checked, day: date) -> Valuation:
    if history := checked.history:
        if not history.bars or (last := history.bars[-1]).date < day - OLDEST_PRICE:
            return replace(row, price=None, priced_on=None)
        row = replace(row, price=last.close, priced_on=last.date)
    if row.price and checked.doubts:
        return replace(row, possible_split_on=checked.doubts[0].day)
    return replace(row, price=row.price and (checked.price_ahead or row.price))


def by_account(held: Sequence[Valuation], book: Book) -> dict[str, list[Valuation]]:
    """Splits the holdings into each account's positions, at the same prices."""
    accounts = defaultdict(list)
    for row in held:
        for name, own in book.get(row.ticker, {}).items():
            costed = own.costed_quantity if row.costed_quantity else None
            accounts[name].append(replace(row, quantity=own.quantity, cost=own.cost, costed_quantity=costed))
    return dict(sorted(accounts.items()))


def totals_of(held: Sequence[Valuation]) -> Totals:
    if in_doubt := tuple(row.ticker for row in held if row.possible_split_on and row.currency == "USD"):
        return Totals(None, None, None, 0, in_doubt)
    valued = [row for row in held if row.dollars is not None]
    gains = [(row.gain, abs(row.cost)) for row in valued if row.gain is not None and row.cost]
    gain, cost = (sum((pair[side] for pair in gains), Decimal(0)) for side in (0, 1))
    return Totals(
        value=sum((row.dollars or Decimal(0) for row in valued), Decimal(0)) if valued else None,
        gain=gain if gains else None,
        gain_pct=100 * gain / cost if gains else None,
        without_cost=sum(1 for row in valued if row.quantity and row.costed_quantity != row.quantity),
    )


def weights(as_of: datetime) -> dict[str, float]:
    """Each holding's share of those that can be valued in dollars. A short counts by its size."""
    return weights_of(valuations(as_of))


def weights_of(held: Sequence[Valuation]) -> dict[str, float]:
    sizes = {holding.ticker: abs(holding.dollars) for holding in held if holding.dollars}
    total = sum(sizes.values())
    return {ticker: float(size / total) for ticker, size in sizes.items()}


def refresh_position(company: Company, as_of: datetime) -> tuple[str, ...]:
    """Fetches what the holding's quantity depends on. Returns the gaps."""
    failure = refresh_holdings()
    _refresh_since_counted(company, as_of)
    return (f"Portfolio: {failure}",) if failure else ()


def portfolio_findings(company: Company, as_of: datetime) -> Findings:
    """As `position_findings`, once the prices that its weight needs have been fetched."""
    for unpriced in {company, *_unpriced_holdings(as_of)}:  # The look at each reports its own failure.
        refresh_prices(unpriced, as_of)
    return position_findings(company, as_of)


def position_findings(company: Company, as_of: datetime) -> Findings:
    """Returns today's quantity at `as_of` prices. Past quantities are not replayed."""
    return _position(company, valuations(as_of))


def _refresh_since_counted(company: Company, as_of: datetime) -> None:
    """Fetches the splits since a statement that is older than the prices that are usually kept."""
    positions = _book().get(company.ticker, {}).values()
    oldest = min((count.day for held in positions for count in held.as_counted), default=date.max)
    bars = PriceBar.objects.filter(company=company, date__lte=oldest)
    if oldest < last_closed_day(as_of) - HISTORY and not bars.exists():
        refresh_prices(company, as_of)
        refresh_history(company, oldest - OLDEST_PRICE)


@remembered
def _book() -> Book:
    return read_book()


def _unpriced_holdings(as_of: datetime) -> list[Company]:
    """Returns the holdings that lack the price that weights need, except those just fetched for."""
    if settings.FINAGENT_OFFLINE:
        return []
    asked = LastFetch.objects.filter(kind="prices", attempted_at__gte=timezone.now() - ASK_AGAIN)
    priced = PriceBar.objects.filter(company=OuterRef("pk"), date=last_closed_day(as_of))
    sized = Company.objects.filter(~Exists(priced), holding__quantity__isnull=False)
    return list(sized.exclude(ticker__in=asked.values("subject")))


def _position(company: Company, held: Sequence[Valuation]) -> Findings:
    holding = next((holding for holding in held if holding.ticker == company.ticker), None)
    if holding is None:
        return _finding(f"The owner does not hold {company.ticker}.", quantity=0, weight_pct=0, value=0)
    if holding.quantity is None:
        return _finding(f"The owner follows {company.ticker} and has not given a position size.")

    shares = f"{plain_quantity(abs(holding.quantity))} share{'' if abs(holding.quantity) == 1 else 's'}"
    text = f"The owner {'is short' if holding.quantity < 0 else 'holds'} {shares} of {company.ticker}"
    if holding.from_alpaca:
        text += " in a paper account"
    if not holding.dollars:
        gap = f"Portfolio: the weight of {company.ticker} is unknown ({holding.why_not_valued})."
        if holding.possible_split_on:
            gap += " A split may have changed the quantity: if it needs your answer, Today asks for it."
            text += ", unless a split has changed that"
        return _finding(f"{text}.", quantity=holding.quantity) + Findings(gaps=(gap,))

    by_ticker = weights_of(held)
    weight = 100 * by_ticker[holding.ticker]
    text += f", worth ${abs(holding.dollars):,.0f}. "
    if len(by_ticker) == 1:
        text += "That is 100% of what could be valued: no other position has a value."
    else:
        text += f"That is {weight:.1f}% of the value of the portfolio's {len(by_ticker)} valued positions."
    text += _left_out(held)
    return _finding(
        text, holding.priced_on, quantity=holding.quantity, weight_pct=weight, value=holding.dollars
    )


def plain_quantity(quantity: Decimal) -> str:
    return f"{quantity.normalize():,f}"


def quantity_or_watched(quantity: Decimal | None) -> str:
    return "watched" if quantity is None else plain_quantity(quantity)


def change_in_words(change: Change) -> str:
    """Writes what became of a position, such as "10, was 5, in IRA; 25 in all accounts"."""
    now, was = quantity_or_watched(change.quantity), quantity_or_watched(change.before)
    if change.quantity == 0:
        words = f"was {was}"
    elif change.before is not None and change.before != change.quantity:
        words = f"{now}, was {was}"
    else:
        words = now
    if change.quantity and change.cost != change.cost_before:
        words += f", cost {change.cost:,.2f}" if change.cost else ", cost no longer known"
    if change.account != DEFAULT_ACCOUNT:
        words += f", in {change.account}"
    if change.total and change.total != change.quantity:
        words += f"; {plain_quantity(change.total)} in all accounts"
    return words


def _left_out(held: Sequence[Valuation]) -> str:
    named = [
        f"{other.ticker} ({other.why_not_valued})" for other in held if other.quantity and not other.dollars
    ]
    more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
    listed = ", ".join(named[:_MOST_NAMED]) + more
    return f" The true weight is lower, as this leaves out {listed}." if named else ""


def _finding(text: str, day: date | None = None, **values: Decimal | float) -> Findings:
    figures = {name: float(value) for name, value in values.items()}
    fact = Fact("portfolio.position", text, "Your holdings", day, 0.9, origin="portfolio", values=figures)
    return Findings((fact,))

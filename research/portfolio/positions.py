"""Values the holdings from stored prices, in one query."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

from django.conf import settings
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from research.findings import Fact, Findings
from research.market.prices import ASK_AGAIN, refresh_prices
from research.models import Company, Holding, LastFetch, PriceBar
from research.portfolio.paper_sync import refresh_holdings
from research.trading_days import last_closed_day

OLDEST_PRICE = timedelta(days=7)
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

    @property
    def dollars(self) -> Decimal | None:
        if self.quantity is None or self.price is None or self.currency != "USD":
            return None
        return self.quantity * self.price

    @property
    def why_not_valued(self) -> str:
        if self.quantity is None:
            return "no quantity"
        if self.currency != "USD":
            return f"priced in {self.currency}"
        return "no recent price" if self.price is None else ""


def valuations(as_of: datetime) -> list[Valuation]:
    return valuations_on(last_closed_day(as_of))


def valuations_on(day: date) -> list[Valuation]:
    bars = PriceBar.objects.filter(company=OuterRef("company"), date__range=(day - OLDEST_PRICE, day))
    latest = bars.order_by("-date")[:1]
    rows = Holding.objects.annotate(
        price=Subquery(latest.values("close")), priced_on=Subquery(latest.values("date"))
    ).values_list(
        "company__ticker", "company__name", "quantity", "company__currency", "price", "priced_on", "synced"
    )
    return [Valuation(*row[:-1], from_alpaca=row[-1] is not None) for row in rows]


def weights(as_of: datetime) -> dict[str, float]:
    """Each holding's share of those that can be valued in dollars. A short counts by its size."""
    return weights_of(valuations(as_of))


def weights_of(held: Sequence[Valuation]) -> dict[str, float]:
    sizes = {holding.ticker: abs(holding.dollars) for holding in held if holding.dollars}
    total = sum(sizes.values())
    return {ticker: float(size / total) for ticker, size in sizes.items()}


def portfolio_findings(company: Company, as_of: datetime) -> Findings:
    """Returns portfolio Findings from today's quantities at `as_of` prices.

    Past quantities are not replayed.
    """
    failure = refresh_holdings()
    # The pool's price fetch runs beside this one, and reports its own failure.
    for unpriced in {company, *_unpriced_holdings(as_of)}:
        refresh_prices(unpriced, as_of)
    gaps = (f"Portfolio: {failure}",) if failure else ()
    return _position(company, valuations(as_of)) + Findings(gaps=gaps)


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

"""Reads and writes what each account holds, and keeps each holding's quantity equal to their sum."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from django.db import transaction

from research.models import AccountPosition, Company, Holding, SyncedHolding

DEFAULT_ACCOUNT = "Main"
PAPER_ACCOUNT = "Alpaca paper"
MAX_QUANTITY = 10**12

# SQLite keeps 15 digits of a decimal.
_STORAGE_ERROR = Decimal("1e-14")


@dataclass(frozen=True)
class Held:
    """One account's position in one security."""

    quantity: Decimal | None
    """Negative if short; None if only watched."""
    cost: Decimal | None
    """Of all the shares, so a split leaves it alone. Negative if short."""
    counted_on: date
    from_file: bool = False


Book = Mapping[str, Mapping[str, Held]]
"""Positions by ticker, then by account."""


def total_quantity(positions: Iterable[Held]) -> Decimal | None:
    quantities = [held.quantity for held in positions if held.quantity is not None]
    return sum(quantities, Decimal(0)) if quantities else None


def read_book(ticker: str | None = None) -> dict[str, dict[str, Held]]:
    """Returns every position, or one ticker's, in two queries."""
    holdings = Holding.objects.select_related("company", "synced").prefetch_related("positions")
    if ticker:
        holdings = holdings.filter(company__ticker=ticker)
    return {holding.company.ticker: _positions(holding) for holding in holdings}


def account_names(book: Book) -> list[str]:
    """Returns the owner's own accounts. An account exists while it has a position."""
    return sorted({name for positions in book.values() for name in positions} - {PAPER_ACCOUNT})


@transaction.atomic
def write_positions(company: Company, positions: Mapping[str, Held]) -> None:
    """Replaces a company's positions, and sets its holding from them. With none, the holding is removed."""
    if not positions:
        Holding.objects.filter(company=company).delete()
        return
    counted_on = max(held.counted_on for held in positions.values())
    totals = {"quantity": total_quantity(positions.values()), "counted_on": counted_on}
    holding, _ = Holding.objects.update_or_create(company=company, defaults=totals)
    holding.positions.exclude(account__in=list(positions)).delete()
    AccountPosition.objects.bulk_create(
        [AccountPosition(holding=holding, account=name, **vars(held)) for name, held in positions.items()],
        update_conflicts=True,
        unique_fields=["holding", "account"],
        update_fields=["quantity", "cost", "counted_on", "from_file"],
    )
    if set(positions) == {PAPER_ACCOUNT}:
        SyncedHolding.objects.get_or_create(holding=holding)
    else:
        SyncedHolding.objects.filter(holding=holding).delete()


def _positions(holding: Holding) -> dict[str, Held]:
    """Returns a holding's positions. What code wrote straight to its quantity is the default account's."""
    positions = {
        row.account: Held(row.quantity, row.cost, row.counted_on, row.from_file)
        for row in holding.positions.all()
    }
    account = PAPER_ACCOUNT if hasattr(holding, "synced") else DEFAULT_ACCOUNT
    whole = Held(holding.quantity, None, holding.counted_on)
    listed = total_quantity(positions.values())
    if not positions or (listed is None) != (holding.quantity is None):
        return {account: whole}
    rest = (holding.quantity or Decimal(0)) - (listed or 0)
    if abs(rest) > _STORAGE_ERROR * sum(abs(held.quantity or Decimal(0)) for held in positions.values()):
        own = positions.get(account)
        positions[account] = replace(whole, quantity=rest + ((own.quantity or 0) if own else 0))
    return positions

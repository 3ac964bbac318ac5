"""Changes the holdings. Every change is atomic, reported and logged."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from audit.base.errors import UserError
from research.companies import EXCHANGE_CURRENCIES, find_company
from research.holding_changes import Change, log_changes
from research.models import Company, Holding, SyncedHolding
from research.portfolio.holdings_files import read_holdings
from research.portfolio.statements import Skipped, Statement, summed
from research.tables.numbers import readings
from research.tickers import normalize_ticker

MAX_POSITIONS = 2000
MAX_QUANTITY = 10**12

_STORED_PLACES = Decimal("0.000001")


@dataclass(frozen=True)
class Report:
    added: tuple[Change, ...] = ()
    changed: tuple[Change, ...] = ()
    removed: tuple[Change, ...] = ()
    unchanged: tuple[Change, ...] = ()
    kept: tuple[str, ...] = ()
    """Holdings that were left alone: a file does not name them, or Alpaca may not change them."""
    skipped: tuple[Skipped, ...] = ()


def add_holding(typed_ticker: str, typed_quantity: str | None = None) -> Report:
    """Sets (does not add to) a holding's quantity.

    With none, a new ticker is watched, a held one unchanged.
    """
    quantity = None if typed_quantity is None else _typed_quantity(typed_ticker, typed_quantity)
    return set_quantities({find_company(typed_ticker).ticker: quantity}, "hand")


def remove_holding(typed_ticker: str) -> Report:
    ticker = normalize_ticker(typed_ticker)
    report = set_quantities({ticker: Decimal(0)}, "hand")
    if not report.removed:
        raise UserError(f"{ticker} is not among your holdings. See them with `finagent holdings list`.")
    return report


def import_holdings(content: bytes, *, decimal: str | None = None, remove_others: bool = False) -> Report:
    return import_statement(read_holdings(content, decimal), remove_others=remove_others)


@transaction.atomic
def import_statement(statement: Statement, *, remove_others: bool = False) -> Report:
    quantities = summed(statement.positions)
    if len(quantities) > MAX_POSITIONS:
        raise UserError(f"That is over {MAX_POSITIONS:,} securities. Import only those to be watched.")
    own = Holding.objects.filter(synced=None).values_list("company__ticker", flat=True)
    others = tuple(ticker for ticker in own if ticker not in quantities)
    for position in statement.positions:
        if position.currency:
            offline_company(position.ticker, position.currency)
    report = set_quantities(quantities | dict.fromkeys(others if remove_others else (), Decimal(0)), "file")
    removed = {change.ticker for change in report.removed}
    closed = tuple(
        Skipped(None, ticker, "its quantity is zero")
        for ticker, quantity in quantities.items()
        if quantity is not None and not _stored(ticker, quantity) and ticker not in removed
    )
    return replace(report, kept=() if remove_others else others, skipped=statement.skipped + closed)


@transaction.atomic
def set_quantities(quantities: Mapping[str, Decimal | None], source: str) -> Report:
    """Sets the holdings' quantities.

    Zero removes a holding; None keeps whatever quantity it has. `source` is hand, file or alpaca.
    """
    held = {holding.company.ticker: holding for holding in Holding.objects.select_related("company")}
    outcomes: dict[str, list[Change]] = {"added": [], "changed": [], "removed": [], "unchanged": []}
    for ticker, wanted in sorted(quantities.items()):
        holding = held.get(ticker)
        before = holding.quantity if holding else None
        quantity = before if wanted is None else _stored(ticker, wanted)
        if quantity == 0:
            if holding:
                holding.delete()
                outcomes["removed"].append(Change(ticker, quantity, before))
            continue
        outcome = "added" if not holding else "unchanged" if quantity == before else "changed"
        outcomes[outcome].append(Change(ticker, quantity, before))
        holding = holding or Holding(company=offline_company(ticker))
        if outcome != "unchanged":
            holding.quantity, holding.counted_on = quantity, timezone.localdate()
            holding.save()
        if source == "alpaca":
            SyncedHolding.objects.get_or_create(holding=holding)
        elif wanted is not None:
            SyncedHolding.objects.filter(holding=holding).delete()
    report = Report(
        added=tuple(outcomes["added"]),
        changed=tuple(outcomes["changed"]),
        removed=tuple(outcomes["removed"]),
        unchanged=tuple(outcomes["unchanged"]),
    )
    log_changes([*report.added, *report.changed, *report.removed], source)
    return report


def offline_company(ticker: str, currency: str = "") -> Company:
    """Gets or creates a Company without the network, for imports. Its first check fills in the rest."""
    currency = currency or EXCHANGE_CURRENCIES.get(ticker.partition(".")[2], "USD")
    return Company.objects.get_or_create(ticker=ticker, defaults={"currency": currency})[0]


def _typed_quantity(typed_ticker: str, typed: str) -> Decimal:
    quantity = None if "%" in typed or "$" in typed else readings(typed).get("point")
    if quantity is None:
        raise UserError(f"{typed[:40]!r} is not a quantity. Write it like 10, 2.5, or -10 if short.")
    if not _stored(typed_ticker, quantity):
        raise UserError("The quantity is zero. Leave it out to watch the ticker, or use `holdings remove`.")
    return quantity


def _stored(ticker: str, quantity: Decimal) -> Decimal:
    if abs(quantity) >= MAX_QUANTITY:
        raise UserError(f"The quantity of {ticker} is too large to be right. Correct it.")
    return quantity.quantize(_STORED_PLACES)

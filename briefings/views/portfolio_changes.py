"""Changes to the holdings. No service is asked: a new ticker is looked up at its first check."""

import re
from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from audit.base.errors import UserError
from research.portfolio import holdings
from research.portfolio.positions import quantity_or_watched
from research.tables.numbers import DECIMAL_MARKS
from research.tables.rows import MAX_BYTES
from research.tickers import normalize_ticker

MOST_NAMED = 20
QUANTITY = forms.DecimalField(required=False, max_digits=18, decimal_places=6)


def _reported(change: Callable[[HttpRequest], holdings.Report]) -> Callable[[HttpRequest], HttpResponse]:
    @require_POST
    @wraps(change)
    def view(request: HttpRequest) -> HttpResponse:
        try:
            report = change(request)
        except UserError as error:
            cause = re.sub(r"--decimal( point or --decimal comma)?", "“Decimal mark” below", str(error))
            messages.error(request, f"{cause} Nothing was changed.")
        else:
            _tell(request, report)
        return redirect("portfolio")

    return view


@_reported
def add(request: HttpRequest) -> holdings.Report:
    ticker = normalize_ticker(request.POST.get("ticker", ""))
    try:
        quantity = QUANTITY.clean(request.POST.get("quantity", "").strip())
    except ValidationError:
        raise UserError("That is not a quantity. Write it like 10, 2.5, or -10 if short.") from None
    if quantity == 0:
        raise UserError("The quantity is zero. Leave it empty to watch the ticker.")
    return holdings.set_quantities({ticker: quantity}, "hand")


@_reported
def remove(request: HttpRequest) -> holdings.Report:
    return holdings.remove_holding(request.POST.get("ticker", ""))


@_reported
def upload(request: HttpRequest) -> holdings.Report:
    if not (file := request.FILES.get("file")):
        raise UserError("Choose a file to import.")
    decimal = typed if (typed := request.POST.get("decimal")) in DECIMAL_MARKS else None
    # One byte over the limit is enough for the reader to refuse it.
    content = file.read(MAX_BYTES + 1)
    return holdings.import_holdings(content, decimal=decimal, remove_others="replace" in request.POST)


def _tell(request: HttpRequest, report: holdings.Report) -> None:
    done = {
        "Added": [f"{row.ticker} ({quantity_or_watched(row.quantity)})" for row in report.added],
        "Changed": [
            f"{c.ticker} ({quantity_or_watched(c.quantity)}, was {quantity_or_watched(c.before)})"
            for c in report.changed
        ],
        "Removed": [f"{row.ticker} (was {quantity_or_watched(row.before)})" for row in report.removed],
        "Unchanged": [row.ticker for row in report.unchanged],
        "Kept, though not in the file": list(report.kept),
    }
    if lines := [f"{verb}: {_listed(names, ', ')}." for verb, names in done.items() if names]:
        messages.success(request, "\n".join(lines))
    if skipped := [f"{row.text}: {row.reason}" for row in report.skipped]:
        messages.warning(request, "Skipped:\n" + _listed(skipped, "\n"))


def _listed(names: list[str], separator: str) -> str:
    more = [f"and {len(names) - MOST_NAMED} more"] if len(names) > MOST_NAMED else []
    return separator.join([*names[:MOST_NAMED], *more])

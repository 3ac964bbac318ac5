from datetime import date, timedelta
from decimal import Decimal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from briefings.templatetags.briefing_words import percent
from briefings.views.charts import Chart, line_chart
from research.broker_accounts import account_names, read_book
from research.portfolio.exposure.makeups import exposure_of
from research.portfolio.import_history import last_import
from research.portfolio.income import income_of
from research.portfolio.positions import by_account, totals_of, valuations_on, weights_of
from research.portfolio.trend import TrendPoint, trend
from research.trading_days import last_close

PERIODS = {"1M": 31, "3M": 92, "1Y": 366, "All": None}


def show(request: HttpRequest) -> HttpResponse:
    day = last_close(timezone.now()).date()
    period = typed if (typed := request.GET.get("period", "")) in PERIODS else "3M"
    points = trend(day - timedelta(days=days) if (days := PERIODS[period]) else date.min)
    held = sorted(valuations_on(day), key=lambda row: abs(row.dollars or Decimal(0)), reverse=True)
    weights = weights_of(held)
    book = read_book()
    accounts = by_account(held, book)
    context = {
        "totals": totals_of(held),
        "accounts": [(name, rows, totals_of(rows)) for name, rows in accounts.items()],
        "exposure": exposure_of(held, day),
        "income": income_of(held, timezone.now()),
        "account_names": account_names(book),
        "last_import": last_import(),
        "day": day,
        "rows": [(row, 100 * weights.get(row.ticker, 0)) for row in held],
        "unvalued": sum(1 for row in held if row.quantity and not row.dollars),
        "periods": PERIODS,
        "period": period,
        "latest": points[-1] if points else None,
        "chart": _chart(points) if points else None,
    }
    return render(request, "briefings/portfolio.html", context)


def _chart(points: list[TrendPoint]) -> Chart | None:
    ours = [(point.date, point.portfolio_pct) for point in points]
    spy = [(point.date, point.benchmark_pct) for point in points if point.benchmark_pct is not None]
    description = f"Your holdings' return with dividends, beside SPY's. Yours ends at {percent(ours[-1][1])}."
    return line_chart([ours, spy], description, lambda level: f"{level:g}%".replace("-", "−"))

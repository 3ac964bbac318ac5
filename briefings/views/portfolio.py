from datetime import date, timedelta
from decimal import Decimal

from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from briefings.charts import Chart, line_chart
from briefings.sessions import last_close
from briefings.templatetags.briefing_words import percent
from research.models import Holding, PriceBar
from research.portfolio.positions import OLDEST_PRICE, Valuation, weights_of
from research.portfolio.snapshots import TrendPoint, trend

PERIODS = {"1M": 31, "3M": 92, "1Y": 366, "All": None}


def show(request: HttpRequest) -> HttpResponse:
    day = last_close(timezone.now()).date()
    period = typed if (typed := request.GET.get("period", "")) in PERIODS else "3M"
    points = trend(day - timedelta(days=days) if (days := PERIODS[period]) else date.min)
    held = sorted(_valuations(day), key=lambda row: abs(row.dollars or Decimal(0)), reverse=True)
    weights = weights_of(held)
    context = {
        "day": day,
        "rows": [(row, 100 * weights.get(row.ticker, 0)) for row in held],
        "total": sum(row.dollars or 0 for row in held) if weights else None,
        "unvalued": sum(1 for row in held if row.quantity and not row.dollars),
        "periods": PERIODS,
        "period": period,
        "latest": points[-1] if points else None,
        "chart": _chart(points) if points else None,
    }
    return render(request, "briefings/portfolio.html", context)


def _valuations(day: date) -> list[Valuation]:
    """As `positions.valuations`, given the day: working that out there would load the exchange calendar."""
    bars = PriceBar.objects.filter(company=OuterRef("company"), date__range=(day - OLDEST_PRICE, day))
    latest = bars.order_by("-date")[:1]
    rows = Holding.objects.annotate(
        close=Subquery(latest.values("close")), day=Subquery(latest.values("date"))
    )
    return [
        Valuation(
            row.company.ticker,
            row.company.name,
            row.quantity,
            row.company.currency,
            row.close,
            row.day,
            hasattr(row, "synced"),
        )
        for row in rows.select_related("company", "synced")
    ]


def _chart(points: list[TrendPoint]) -> Chart | None:
    ours = [(point.date, point.portfolio_pct) for point in points]
    spy = [(point.date, point.benchmark_pct) for point in points if point.benchmark_pct is not None]
    description = f"Your holdings' price return beside SPY's. Yours ends at {percent(ours[-1][1])}."
    return line_chart([ours, spy], description, lambda level: f"{level:g}%".replace("-", "−"))

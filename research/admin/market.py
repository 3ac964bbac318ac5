from django.contrib import admin

from audit.base.admin import IndexedValues, ReadOnlyAdmin
from research.admin.companies import CompanyAdmin as CompanyAdmin
from research.models import LastFetch, MarketSnapshot, PriceBar, ReportedFigure


@admin.register(LastFetch)
class LastFetchAdmin(ReadOnlyAdmin):
    list_display = ["service", "kind", "subject", "attempted_at", "succeeded_at", "error", "rest_until"]
    list_filter = ["service", "kind"]
    search_fields = ["subject"]
    ordering = ["-attempted_at"]


class MarketDataAdmin(ReadOnlyAdmin):
    list_select_related = ["company"]
    search_fields = ["=company__ticker"]


@admin.register(PriceBar)
class PriceBarAdmin(MarketDataAdmin):
    list_display = ["company", "date", "close", "volume", "dividend", "split", "source"]
    ordering = ["-date"]


@admin.register(MarketSnapshot)
class MarketSnapshotAdmin(MarketDataAdmin):
    list_display = ["company", "kind", "as_of", "fetched_at"]
    list_filter = [("kind", IndexedValues)]
    ordering = ["-as_of"]


@admin.register(ReportedFigure)
class ReportedFigureAdmin(MarketDataAdmin):
    list_display = ["company", "measure", "start", "end", "value", "form", "filed"]
    list_filter = ["measure"]
    ordering = ["-filed"]

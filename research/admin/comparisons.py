from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from audit.base.admin import ReadOnlyAdmin
from research.models import Change, Comparison, FigureReading, GuidanceRevision, StatedFigure


@admin.register(Comparison)
class ComparisonAdmin(ReadOnlyAdmin):
    list_display = ["document", "previous", "company", "superseded"]
    list_filter = ["company", "superseded"]
    list_select_related = ["company", "document", "previous"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        bulk = ("document__text", "document__parts", "previous__text", "previous__parts")
        return super().get_queryset(request).defer(*bulk)


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ["section", "heading", "kind", "weight", "comparison"]
    list_filter = ["comparison__company", "section", "kind"]
    search_fields = ["was", "now"]


@admin.register(FigureReading)
class FigureReadingAdmin(ReadOnlyAdmin):
    list_display = ["document", "reports_results", "quarter", "year"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return (
            super()
            .get_queryset(request)
            .select_related("document")
            .defer("document__text", "document__parts")
        )


@admin.register(StatedFigure)
class StatedFigureAdmin(ReadOnlyAdmin):
    list_display = ["measure", "segment", "basis", "period", "is_guidance", "low", "high", "unit", "quote"]
    list_filter = ["reading__document__companies", "is_guidance"]
    search_fields = ["quote", "=measure"]


@admin.register(GuidanceRevision)
class GuidanceRevisionAdmin(ReadOnlyAdmin):
    list_display = ["action", "measure", "period", "quote"]
    list_filter = ["reading__document__companies", "action"]
    search_fields = ["quote"]

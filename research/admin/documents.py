"""The admin pages of documents, and of what was read from them."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from audit.base.admin import ReadOnlyAdmin
from research.models import (
    Change,
    Comparison,
    DateReading,
    Document,
    FigureReading,
    GuidanceRevision,
    ListedFiling,
    Reading,
    Signal,
    StatedEvent,
    StatedFigure,
    TableLayout,
    TaggedReport,
)


@admin.register(Document)
class DocumentAdmin(ReadOnlyAdmin):
    list_display = ["title", "kind", "form", "tickers", "publisher", "published_at", "fetched_at"]
    list_filter = ["kind", "companies"]
    search_fields = ["title", "publisher", "external_id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return Document.objects.defer("text", "parts").prefetch_related("companies")

    def get_exclude(self, request: HttpRequest, obj: Document | None = None) -> list[str]:
        """The address of a paid feed's article may hold the owner's token."""
        return [] if request.user.is_superuser else ["url", "external_id"]

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return [field for field in self.search_fields if field not in self.get_exclude(request)]

    def tickers(self, document: Document) -> str:
        return ", ".join(company.ticker for company in document.companies.all())


class AboutADocumentAdmin(ReadOnlyAdmin):
    list_select_related = ["company", "document"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("document__text", "document__parts")


@admin.register(Signal)
class SignalAdmin(AboutADocumentAdmin):
    list_display = ["__str__", "company", "topic", "type", "importance", "material", "document", "reader"]
    list_filter = ["company", "topic", "type", "material", "superseded"]
    search_fields = ["quote", "text"]


@admin.register(Reading)
class ReadingAdmin(AboutADocumentAdmin):
    list_display = ["document", "company", "state", "dropped", "error"]
    list_filter = ["state", "company"]


@admin.register(TableLayout, TaggedReport)
class PartOfADocumentAdmin(AboutADocumentAdmin):
    list_display = ["document"]
    list_select_related = ["document"]


@admin.register(StatedEvent)
class StatedEventAdmin(AboutADocumentAdmin):
    list_display = ["document", "company", "kind", "reader", "superseded"]
    list_filter = ["kind", "company", "superseded"]
    list_select_related = ["document", "company"]


@admin.register(DateReading)
class DateReadingAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "company", "last_day"]
    list_select_related = ["company"]
    raw_id_fields = ["document"]


@admin.register(ListedFiling)
class ListedFilingAdmin(ReadOnlyAdmin):
    list_display = ["company", "form", "items", "accepted_at", "accession"]
    list_select_related = ["company"]
    list_filter = ["form"]
    ordering = ["-accepted_at"]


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

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from audit.base.admin import ReadOnlyAdmin
from research.models import Document, Reading, Signal, TaggedReport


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


@admin.register(TaggedReport)
class TaggedReportAdmin(AboutADocumentAdmin):
    list_display = ["document"]
    list_select_related = ["document"]

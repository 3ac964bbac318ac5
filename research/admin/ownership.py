from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from audit.base.admin import ReadOnlyAdmin
from audit.editable_admin import DelegatingAdmin
from research.models import CurrentFilingsCursor, FilingCursor, Manager, ManagerReport, WantedFiling


@admin.register(Manager)
class ManagerAdmin(DelegatingAdmin):
    list_display = ["__str__", "cik", "last_success", "last_error"]

    def get_readonly_fields(self, request: HttpRequest, obj: Manager | None = None) -> list[str]:
        return ["cik", "last_success", "last_error"] if obj else []

    def save_model(self, request: HttpRequest, obj: Manager, form: Any, change: bool) -> None:
        from research.sec.managers import follow

        obj.pk = follow(str(obj.cik), obj.name).pk

    def delete_model(self, request: HttpRequest, obj: Manager) -> None:
        from research.sec.managers import unfollow

        unfollow(str(obj.cik))


@admin.register(ManagerReport)
class ManagerReportAdmin(ReadOnlyAdmin):
    list_display = ["cik", "form", "period", "accepted_at", "accession"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ManagerReport]:
        return super().get_queryset(request).defer("positions")


@admin.register(FilingCursor)
class FilingCursorAdmin(ReadOnlyAdmin):
    list_display = ["company", "checked_to"]
    list_select_related = ["company"]


@admin.register(CurrentFilingsCursor)
class CurrentFilingsCursorAdmin(ReadOnlyAdmin):
    list_display = ["newest_entry", "unbroken_since"]


@admin.register(WantedFiling)
class WantedFilingAdmin(ReadOnlyAdmin):
    list_display = ["company", "form", "accepted_at", "stored", "failures", "error"]
    list_select_related = ["company"]
    list_filter = ["stored", "form"]
    ordering = ["-accepted_at"]

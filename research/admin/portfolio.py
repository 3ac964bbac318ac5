from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from audit.base.admin import ReadOnlyAdmin
from research.holding_changes import Change, log_changes
from research.models import Holding, PortfolioSnapshot, SyncedHolding
from research.portfolio.holdings import remove_holding


@admin.register(Holding)
class HoldingAdmin(admin.ModelAdmin):
    """Edits holdings and logs each change, as the command line does.

    A zero or empty quantity means watched.
    """

    list_display = ["company", "quantity", "added_at"]
    list_select_related = ["company"]
    search_fields = ["company__ticker", "company__name"]

    def get_readonly_fields(self, request: HttpRequest, obj: Holding | None = None) -> list[str]:
        return ["company", "added_at"] if obj else ["added_at"]

    @transaction.atomic
    def save_model(self, request: HttpRequest, obj: Holding, form: Any, change: bool) -> None:
        obj.quantity, obj.counted_on = obj.quantity or None, timezone.localdate()
        obj.save()
        SyncedHolding.objects.filter(holding=obj).delete()
        log_changes([Change(obj.company.ticker, obj.quantity, form.initial.get("quantity"))], "admin")

    def delete_model(self, request: HttpRequest, obj: Holding) -> None:
        remove_holding(obj.company.ticker)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Holding]) -> None:
        for holding in queryset:
            self.delete_model(request, holding)


@admin.register(SyncedHolding)
class SyncedHoldingAdmin(ReadOnlyAdmin):
    list_select_related = ["holding__company"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Allows whoever may delete a holding, since Django checks this before deleting its mark with it."""
        return request.user.has_perm("research.delete_holding")


@admin.register(PortfolioSnapshot)
class PortfolioSnapshotAdmin(ReadOnlyAdmin):
    list_display = ["date", "value", "cash", "gain", "complete"]

from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from research.models import ListedFiling


@admin.register(ListedFiling)
class ListedFilingAdmin(ReadOnlyAdmin):
    list_display = ["company", "form", "items", "accepted_at", "accession"]
    list_select_related = ["company"]
    list_filter = ["form"]
    ordering = ["-accepted_at"]

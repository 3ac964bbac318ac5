from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from finagent.models import Tick


@admin.register(Tick)
class TickAdmin(ReadOnlyAdmin):
    list_display = ["at", "open", "reason", "tickers", "finished_at"]
    list_filter = ["open", "boost", "historical"]
    ordering = ["-at"]

from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from finagent.admin import logins, schedule  # noqa: F401 (importing them registers their pages)
from finagent.models import Tick


@admin.register(Tick)
class TickAdmin(ReadOnlyAdmin):
    list_display = ["at", "open", "reason", "tickers", "finished_at"]
    list_filter = ["open", "boost", "historical"]
    ordering = ["-at"]

from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from briefings.models import Feedback


@admin.register(Feedback)
class FeedbackAdmin(ReadOnlyAdmin):
    list_display = ["given_at", "briefing", "rating"]
    list_filter = ["rating", "briefing__outcome"]
    list_select_related = ["briefing"]
    search_fields = ["briefing__debate__company__ticker"]

"""Admin lists of the records that measure the briefings: baselines, evaluations and feedback."""

from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from briefings.models import Baseline, Evaluation, Feedback


@admin.register(Baseline)
class BaselineAdmin(ReadOnlyAdmin):
    list_display = ["debate", "strength", "direction"]


@admin.register(Evaluation)
class EvaluationAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "__str__", "planned", "cost_usd", "stopped"]


@admin.register(Feedback)
class FeedbackAdmin(ReadOnlyAdmin):
    list_display = ["given_at", "briefing", "rating"]
    list_filter = ["rating", "briefing__outcome"]
    list_select_related = ["briefing"]
    search_fields = ["briefing__debate__company__ticker"]

from django.contrib import admin

from audit.admin_base import ReadOnlyAdmin
from briefings.models import Briefing, Judgement


@admin.register(Briefing)
class BriefingAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "__str__", "outcome", "cost_usd"]
    list_filter = ["outcome"]


@admin.register(Judgement)
class JudgementAdmin(ReadOnlyAdmin):
    list_display = ["briefing", "run", "supported", "balanced", "worth_attention", "error"]

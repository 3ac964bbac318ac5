from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from briefings.models import Evaluation


@admin.register(Evaluation)
class EvaluationAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "__str__", "planned", "cost_usd", "stopped"]

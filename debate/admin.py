from django.contrib import admin

from audit.admin_base import ReadOnlyAdmin
from debate.models import Check, Debate, Lookup, Opinion, Pool, Verdict


@admin.register(Check)
class CheckAdmin(ReadOnlyAdmin):
    list_display = ["as_of", "company", "outcome", "reason"]
    list_filter = ["outcome", "historical", "company"]


@admin.register(Debate)
class DebateAdmin(ReadOnlyAdmin):
    list_display = ["as_of", "subject", "trigger", "closed_at"]
    list_filter = ["historical", "company"]


@admin.register(Pool)
class PoolAdmin(ReadOnlyAdmin):
    list_display = ["as_of", "company", "hash"]


@admin.register(Lookup)
class LookupAdmin(ReadOnlyAdmin):
    list_display = ["debate", "persona", "query", "answered_from"]


@admin.register(Opinion)
class OpinionAdmin(ReadOnlyAdmin):
    list_display = ["debate", "persona", "stance", "conviction", "veto", "abstention"]


@admin.register(Verdict)
class VerdictAdmin(ReadOnlyAdmin):
    list_display = ["debate", "strength", "direction", "veto", "passes"]

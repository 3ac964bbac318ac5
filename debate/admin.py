"""Admin lists of a debate's parts. The debate itself is registered in `briefings`."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from audit.base.admin import IndexedValues, ReadOnlyAdmin
from debate.decisions.rulebook import EXPLANATIONS
from debate.models import (
    AttentionSetting,
    Check,
    Crossing,
    HoldingEvent,
    Lookup,
    Opinion,
    Pool,
    Question,
    Thesis,
    Tripwire,
    Verdict,
    Watch,
)


def story_link(debate_id: int | None, text: object = "") -> str:
    if debate_id is None:
        return ""
    url = reverse("admin:debate_debate_change", args=[debate_id])
    return format_html('<a href="{}">{}</a>', url, text or f"Debate {debate_id}")


class PartOfADebateAdmin(ReadOnlyAdmin):
    list_select_related = ["debate"]
    date_hierarchy = "debate__as_of"
    search_fields = ["=debate__company__ticker"]
    ordering = ["-id"]

    @admin.display(description="debate", ordering="debate")
    def story(self, row: Any) -> str:
        return story_link(row.debate_id, row.debate)


@admin.register(Check)
class CheckAdmin(ReadOnlyAdmin):
    list_display = ["as_of", "company", "outcome", "reason", "story"]
    list_filter = ["outcome", "as_of", "historical", ("company", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["company"]
    date_hierarchy = "as_of"
    search_fields = ["=company__ticker", "company__name", "reason"]

    @admin.display(description="debate")
    def story(self, check: Check) -> str:
        return story_link(check.debate_id)


@admin.register(HoldingEvent)
class HoldingEventAdmin(ReadOnlyAdmin):
    """Lists each event's life: found, debated, told and read."""

    list_display = ["at", "company", "what", "level", "set_aside", "debated", "told_at", "told_by", "read_at"]
    list_filter = ["level", "set_aside", ("told_at", admin.EmptyFieldListFilter), "told_by"]
    list_select_related = ["company"]
    date_hierarchy = "at"
    search_fields = ["=company__ticker", "=kind", "headline"]
    ordering = ["-at"]

    def what(self, event: HoldingEvent) -> str:
        return event.headline or event.evidence["text"]

    def debated(self, event: HoldingEvent) -> str:
        return story_link(event.debate_id)


@admin.register(Watch)
class WatchAdmin(ReadOnlyAdmin):
    list_display = ["holding", "since", "documents_to", "prices_to"]
    list_select_related = ["holding__company"]
    search_fields = ["=holding__company__ticker"]


@admin.register(AttentionSetting)
class AttentionSettingAdmin(ReadOnlyAdmin):
    """Lists sensitivities and mutes, read-only. The holding's page changes them, and logs that."""

    list_display = ["company", "sensitivity", "muted_until", "changed_at"]
    list_select_related = ["company"]
    search_fields = ["=company__ticker"]


@admin.register(Pool)
class PoolAdmin(ReadOnlyAdmin):
    list_display = ["as_of", "company", "hash"]
    list_select_related = ["company"]
    date_hierarchy = "as_of"
    search_fields = ["=company__ticker", "^hash"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pool]:
        return super().get_queryset(request).defer("text", "items")


@admin.register(Lookup)
class LookupAdmin(PartOfADebateAdmin):
    list_display = ["query", "persona", "answered_from", "story"]
    list_filter = ["persona", "answered_from"]
    search_fields = ["=debate__company__ticker", "query"]


@admin.register(Opinion)
class OpinionAdmin(PartOfADebateAdmin):
    list_display = ["persona", "stance", "conviction", "vetoed", "struck_claims", "abstention", "story"]
    list_filter = [
        "persona",
        ("stance", IndexedValues),
        ("conviction", IndexedValues),
        "veto",
        ("model", IndexedValues),
    ]
    search_fields = ["=debate__company__ticker", "claims"]

    @admin.display(description="veto", ordering="veto")
    def vetoed(self, opinion: Opinion) -> str:
        return "veto" if opinion.veto else ""

    def struck_claims(self, opinion: Opinion) -> str:
        struck = sum(not claim["stands"] for claim in opinion.claims)
        return f"{struck} of {len(opinion.claims)}" if struck else ""


@admin.register(Verdict)
class VerdictAdmin(PartOfADebateAdmin):
    list_display = ["__str__", "passes", "rules_fired", "story"]
    list_filter = ["passes", "strength", "direction", "veto"]

    def rules_fired(self, verdict: Verdict) -> str:
        return "; ".join(EXPLANATIONS.get(rule, rule) for rule in verdict.rules)


@admin.register(Thesis)
class ThesisAdmin(ReadOnlyAdmin):
    """Lists theses, read-only. They and tripwires are edited on the holding's page, which logs changes."""

    list_display = ["company", "text", "updated_at"]
    list_select_related = ["company"]
    search_fields = ["=company__ticker", "text"]


@admin.register(Tripwire)
class TripwireAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "company", "created_at", "removed_at"]
    list_select_related = ["company"]
    search_fields = ["=company__ticker"]


@admin.register(Crossing)
class CrossingAdmin(ReadOnlyAdmin):
    list_display = ["began_at", "tripwire__company", "text", "ended_at"]
    list_filter = ["began_at", "historical"]
    list_select_related = ["tripwire__company"]
    search_fields = ["=tripwire__company__ticker"]


@admin.register(Question)
class QuestionAdmin(ReadOnlyAdmin):
    list_display = ["asked_at", "company", "text", "model", "cost_usd"]
    list_select_related = ["company"]
    search_fields = ["=company__ticker", "text"]

from django.contrib import admin

from audit.base.admin import ReadOnlyAdmin
from briefings.models import Briefing, Judgement, Note, Receipt
from debate.admin import PartOfADebateAdmin, story_link


@admin.register(Briefing)
class BriefingAdmin(PartOfADebateAdmin):
    list_display = ["created_at", "__str__", "outcome", "cost_usd", "story"]
    list_filter = ["outcome", "debate__historical", ("debate__company", admin.RelatedOnlyFieldListFilter)]
    search_fields = ["=debate__company__ticker", "text"]


@admin.register(Judgement)
class JudgementAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "model", "supported", "balanced", "worth_attention", "error", "story"]
    list_filter = ["briefing__outcome", "model"]
    list_select_related = ["briefing__debate"]
    date_hierarchy = "briefing__created_at"
    search_fields = ["=briefing__debate__company__ticker", "problems"]
    ordering = ["-briefing_id", "hearing", "run"]

    @admin.display(description="debate")
    def story(self, judgement: Judgement) -> str:
        return story_link(judgement.briefing.debate_id, judgement.briefing.debate)


@admin.register(Receipt)
class ReceiptAdmin(ReadOnlyAdmin):
    list_display = ["read_at", "briefing"]
    list_select_related = ["briefing"]
    search_fields = ["=briefing__debate__company__ticker"]


@admin.register(Note)
class NoteAdmin(PartOfADebateAdmin):
    """Lists notes, read-only. They are added on the debate's page."""

    list_display = ["created_at", "author", "text", "story"]
    list_filter = ["author"]
    search_fields = ["=debate__company__ticker", "text"]

"""The audit desk: the admin's list of debates, and a detail page for each."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.html import format_html

from audit.base.admin import ReadOnlyAdmin
from briefings.admin.debate_detail import story_of
from briefings.models import Note
from debate.models import Debate
from debate.records import log

DOUBLE_CLICK = timedelta(minutes=1)

admin.site.site_header = admin.site.site_title = "Finance Agent audit desk"
admin.site.index_title = "What was fetched, argued, decided and sent"
admin.site.enable_nav_sidebar = False  # The lists need the width.


class NoteForm(forms.ModelForm):
    class Meta:
        model = Note
        fields = ["text"]
        widgets = {"text": forms.Textarea({"rows": 3, "aria-label": "Your note"})}


@admin.register(Debate)
class DebateAdmin(ReadOnlyAdmin):
    list_display = ["as_of", "ticker", "outcome", "call", "why", "cost", "note_count"]
    list_display_links = ["as_of", "ticker"]
    list_filter = ["briefing__outcome", "as_of", ("company", admin.RelatedOnlyFieldListFilter), "historical"]
    list_select_related = ["company", "briefing", "verdict"]
    date_hierarchy = "as_of"
    search_fields = ["=company__ticker", "company__name", "trigger"]
    search_help_text = "A ticker, a company's name, or words of the trigger."
    ordering = ["-as_of", "-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Debate]:
        # A join would group every debate before it could take the newest.
        notes = Note.objects.filter(debate=OuterRef("pk")).values("debate").annotate(count=Count("pk"))
        return super().get_queryset(request).annotate(note_count=notes.values("count"))

    @admin.display(ordering="company__ticker")
    def ticker(self, debate: Debate) -> str:
        return debate.company.ticker

    @admin.display(ordering="briefing__outcome")
    def outcome(self, debate: Debate) -> str:
        outcome = debate.briefing.outcome if hasattr(debate, "briefing") else "open"
        return format_html('<span class="tag {}">{}</span>', outcome, outcome.replace("_", " "))

    def call(self, debate: Debate) -> str:
        return str(getattr(debate, "verdict", ""))

    @admin.display(description="trigger")
    def why(self, debate: Debate) -> str:
        return f"{debate.trigger} (historical)" if debate.historical else debate.trigger

    @admin.display(ordering="briefing__cost_usd")
    def cost(self, debate: Debate) -> str:
        return f"${debate.briefing.cost_usd:.4f}" if hasattr(debate, "briefing") else ""

    @admin.display(description="notes", ordering="note_count")
    def note_count(self, debate: Any) -> str:
        return str(debate.note_count or "")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Debates"})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """Shows the debate. Its only write is adding a note, which anyone who may view it can do."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (debate := self.get_object(request, object_id)):
            raise Http404
        form = NoteForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            _add_note(debate, request.user.get_username(), form.cleaned_data["text"])
            return redirect(f"{request.path}#notes")
        context = self.admin_site.each_context(request) | story_of(debate)
        context |= {"title": str(debate), "opts": self.opts, "form": form}
        return TemplateResponse(request, "admin/story/story.html", context)


@transaction.atomic
def _add_note(debate: Debate, author: str, text: str) -> None:
    repeated = debate.notes.filter(author=author, text=text, created_at__gt=timezone.now() - DOUBLE_CLICK)
    if repeated.exists():
        return
    Note.objects.create(debate=debate, author=author, text=text)
    log(debate, "note", author=author, text=text)

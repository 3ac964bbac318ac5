import json
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator

from audit.base.admin import IndexedValues, ReadOnlyAdmin
from audit.log import hosts_only
from audit.models import Event, LangfuseExchange, LongValue, ModelCall, Pause
from audit.pause import is_paused, pause, resume


def readable_json(value: Any) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=False).encode(errors="replace").decode()
    return format_html('<pre style="white-space: pre-wrap">{}</pre>', text.replace("\\n", "\n"))


def _as_shown_to(request: HttpRequest, event: Event) -> Event:
    """Masks addresses for reviewers, since older entries may hold a private feed's token."""
    if not request.user.is_superuser:
        event.payload = hosts_only(event.payload)
    return event


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ["id", "at", "kind", "ticker", "debate_id", "summary"]
    list_filter = [("kind", IndexedValues), "at"]
    search_fields = ["=ticker", "=debate_id", "=kind"]
    fields = ["at", "kind", "ticker", "debate_id", "content", "previous_hash", "hash"]

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        event = super().get_object(request, *args, **kwargs)
        return event and _as_shown_to(request, event)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        for event in changelist.result_list:
            _as_shown_to(request, event)
        return changelist

    def summary(self, event: Event) -> str:
        return Truncator(json.dumps(event.payload)).chars(120)

    def content(self, event: Event) -> str:
        return readable_json(event.payload)


@admin.register(ModelCall)
class ModelCallAdmin(ReadOnlyAdmin):
    list_display = [
        "reserved_at",
        "ticker",
        "slot",
        "model",
        "state",
        "cost_usd",
        "cache_read_tokens",
        "error",
    ]
    list_filter = ["state", ("slot", IndexedValues), ("model", IndexedValues), "day"]
    search_fields = ["=ticker", "=debate_id", "^key"]
    exclude = ["request", "reply"]
    readonly_fields = ["prompt", "answer"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelCall]:
        return super().get_queryset(request).defer("request", "reply")

    def prompt(self, call: ModelCall) -> str:
        return readable_json(call.request)

    def answer(self, call: ModelCall) -> str:
        return readable_json(call.reply)


@admin.register(LongValue)
class LongValueAdmin(ReadOnlyAdmin):
    """Each is read in its place, in the event or the model call that refers to it."""

    list_display = ["id", "hash"]
    search_fields = ["=hash"]


@admin.register(LangfuseExchange)
class LangfuseExchangeAdmin(ReadOnlyAdmin):
    list_display = ["at", "kind", "total_usd", "error"]
    list_filter = ["kind"]


@admin.register(Pause)
class PauseAdmin(ReadOnlyAdmin):
    """Adding a pause stops model spending, and the action ends it. Past pauses stay as they were."""

    list_display = ["paused_at", "reason", "in_force", "resumed_at"]
    actions = ["resume_spending"]
    change_form_template = "admin/pause.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_switch_permission(request) and not is_paused()

    def has_switch_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("audit.add_pause")

    def save_model(self, request: HttpRequest, obj: Pause, form: Any, change: bool) -> None:
        obj.pk = pause(obj.reason).pk

    @admin.display(boolean=True)
    def in_force(self, row: Pause) -> bool:
        return row.resumed_at is None

    @admin.action(description="Resume model spending", permissions=["switch"])
    def resume_spending(self, request: HttpRequest, queryset: QuerySet[Pause]) -> None:
        self.message_user(request, "Resumed." if resume() else "Nothing was paused.")

"""Admin lists of briefings, their deliveries, and the records that measure them."""

from importlib import import_module

from django.contrib import admin
from django.http import HttpRequest
from push_notifications.models import APNSDevice, GCMDevice, WebPushDevice, WNSDevice

from audit.base.admin import ReadOnlyAdmin
from audit.editable_admin import LoggedAdmin
from briefings.models import (
    Baseline,
    Briefing,
    Delivery,
    Evaluation,
    ExportedDate,
    Feedback,
    Judgement,
    Note,
    Notice,
    Receipt,
)
from debate.admin import PartOfADebateAdmin, story_link

# The library's own pages have actions that push past the outbox. They register on import; ours replace them.
import_module("push_notifications.admin")
admin.site.unregister([APNSDevice, GCMDevice, WebPushDevice, WNSDevice])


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


@admin.register(APNSDevice, GCMDevice, WebPushDevice)
class DeviceAdmin(LoggedAdmin):
    """The admin for push devices. It hides tokens and keys, with which anyone could push to the phone."""

    list_display = ["__str__", "user", "active", "date_created"]
    list_select_related = ["user"]
    fields = logged_fields = ("name", "active")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Notice)
class NoticeAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "kind", "title"]
    list_filter = ["kind", "created_at"]
    search_fields = ["title", "body"]


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "subject", "label", "state", "attempts", "sent_at", "error"]
    list_filter = ["state", "channel", "created_at"]
    list_select_related = ["briefing", "notice"]
    search_fields = ["briefing__debate__company__ticker", "notice__title", "label"]


@admin.register(ExportedDate)
class ExportedDateAdmin(ReadOnlyAdmin):
    list_display = ["summary", "day", "status", "sequence"]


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

from importlib import import_module

from django.contrib import admin
from django.http import HttpRequest
from push_notifications.models import APNSDevice, GCMDevice, WebPushDevice, WNSDevice

from audit.base.admin import ReadOnlyAdmin
from audit.editable_admin import LoggedAdmin
from briefings.models import Delivery, Notice

# The library's own pages have actions that push past the outbox. They register on import; ours replace them.
import_module("push_notifications.admin")
admin.site.unregister([APNSDevice, GCMDevice, WebPushDevice, WNSDevice])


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

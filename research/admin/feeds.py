from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, URLField
from django.http import HttpRequest

from audit.base.admin import ReadOnlyAdmin
from audit.editable_admin import DelegatingAdmin
from research.models import Feed, FeedItem, InboxFile, LatestCall


@admin.register(Feed)
class FeedAdmin(DelegatingAdmin):
    list_display = ["__str__", "company", "last_success", "last_error"]
    list_select_related = ["company"]
    search_fields = ["title", "url"]
    formfield_overrides = {URLField: {"assume_scheme": "https"}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Feed]:
        return Feed.objects.with_status()

    def last_success(self, feed: Any) -> datetime | None:
        return feed.last_success

    def last_error(self, feed: Any) -> str:
        return feed.last_error

    def save_model(self, request: HttpRequest, obj: Feed, form: Any, change: bool) -> None:
        from research.sources.feeds import follow, update

        if change:
            update(obj)
            return
        followed = follow(obj.url, obj.company)
        if obj.title:
            followed.title = obj.title
            update(followed)
        obj.pk = followed.pk

    def delete_model(self, request: HttpRequest, obj: Feed) -> None:
        from research.sources.feeds import unfollow

        unfollow(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, set[str], Any]:
        """Lets a feed's read-only seen entries be deleted with it. Its documents stay."""
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected


@admin.register(FeedItem)
class FeedItemAdmin(ReadOnlyAdmin):
    list_display = ["title", "feed", "published_at", "state", "error"]
    list_filter = ["state", "feed"]
    list_select_related = ["feed"]


@admin.register(InboxFile)
class InboxFileAdmin(ReadOnlyAdmin):
    list_display = ["path", "seen_at", "error"]


@admin.register(LatestCall)
class LatestCallAdmin(ReadOnlyAdmin):
    list_display = ["company", "quarter", "held_on", "stored", "asked_at"]
    list_select_related = ["company"]

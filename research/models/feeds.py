"""What the owner follows, and how far each source has been read."""

from urllib.parse import urlsplit

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from research.models.companies import Company, LastFetch


class FeedQuerySet(models.QuerySet["Feed"]):
    def with_status(self) -> models.QuerySet["Feed"]:
        """Adds `last_success` and `last_error` (its own, else a waiting entry's), in the same query."""
        fetch = LastFetch.objects.filter(service=Feed.SERVICE, kind=models.OuterRef("pk"))
        item = FeedItem.objects.filter(feed=models.OuterRef("pk"), state=FeedItem.State.WAITING)
        errors = (models.Subquery(rows.exclude(error="").values("error")[:1]) for rows in (fetch, item))
        return self.annotate(
            last_success=models.Subquery(fetch.values("succeeded_at")[:1]),
            last_error=Coalesce(*errors),
        )


class Feed(models.Model):
    """A newsletter, podcast or transcript feed, in RSS or Atom."""

    SERVICE = "feed"

    url = models.URLField("address", max_length=1000, unique=True)
    title = models.CharField(max_length=200, blank=True, help_text="Left empty, the feed's own is used.")
    company = models.ForeignKey(
        Company, on_delete=models.PROTECT, null=True, blank=True, help_text="If every entry is about one."
    )
    etag = models.TextField(blank=True, editable=False)
    last_modified = models.TextField(blank=True, editable=False)

    objects = FeedQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title or self.host

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


class FeedItem(models.Model):
    """An entry that has been seen. While it waits, it keeps what is needed to fetch it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        STORED = "stored"
        SKIPPED = "skipped"
        FAILED = "failed"

    feed = models.ForeignKey(Feed, on_delete=models.CASCADE, related_name="items")
    key = models.CharField(max_length=64)
    title = models.TextField(blank=True)
    link = models.TextField(blank=True)
    published_at = models.DateTimeField(null=True, blank=True)
    body = models.TextField(blank=True)
    audio = models.TextField(blank=True)
    transcripts = models.JSONField(default=list, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    found_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "key"], name="one_item_a_key")]

    def __str__(self) -> str:
        return self.title


class InboxFile(models.Model):
    """An inbox file that has been processed. It is processed again only if it changes."""

    path = models.TextField(unique=True)
    version = models.CharField(max_length=100)
    error = models.TextField(blank=True)
    seen_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.path


class LatestCall(models.Model):
    """A company's latest earnings call, as the transcript service knows it."""

    company = models.OneToOneField(Company, on_delete=models.CASCADE)
    quarter = models.CharField(max_length=6, blank=True, help_text="Fiscal, such as 2025Q3.")
    period = models.DateField(null=True, blank=True)
    held_on = models.DateField(null=True, blank=True)
    stored = models.BooleanField(default=False)
    asked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.company.ticker} {self.quarter}"

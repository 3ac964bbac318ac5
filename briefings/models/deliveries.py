from django.db import models
from django.utils import timezone

from briefings.models.briefings import Briefing
from debate.models import HoldingEvent


class Notice(models.Model):
    """A message from a fixed template. No model wrote any of it, so it needs no judge."""

    class Kind(models.TextChoices):
        MORNING = "morning", "morning note"
        RED_FLAG = "red_flag"
        PORTFOLIO = "portfolio", "portfolio's fall"
        WEEKLY = "weekly", "weekly review"
        ALARM = "alarm"
        TEST = "test"

    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=100, unique=True, help_text="What makes it go out only once.")
    title = models.TextField()
    body = models.TextField()
    lines = models.JSONField(default=list, blank=True, help_text="A note's body, with what each line tells.")
    path = models.CharField(max_length=100, help_text="The page that a tap opens.")
    events = models.ManyToManyField(
        HoldingEvent, blank=True, related_name="notices", help_text="They are told once it arrives."
    )
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return self.path


class Delivery(models.Model):
    """One briefing or notice, on its way to one device or Apprise URL."""

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        EXPIRED = "expired"

    briefing = models.ForeignKey(
        Briefing, on_delete=models.PROTECT, null=True, blank=True, related_name="deliveries"
    )
    notice = models.ForeignKey(
        Notice, on_delete=models.PROTECT, null=True, blank=True, related_name="deliveries"
    )
    channel = models.CharField(max_length=10)
    recipient = models.CharField(max_length=64, help_text="A device's number, or a URL's fingerprint.")
    label = models.CharField(max_length=255, help_text="What the owner calls that recipient.")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Why the latest attempt failed.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    due_at = models.DateTimeField(help_text="When it is next tried.")
    expires_at = models.DateTimeField()
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["state", "due_at"])]
        constraints = [
            models.UniqueConstraint(fields=["briefing", "channel", "recipient"], name="one_push_a_briefing"),
            models.UniqueConstraint(fields=["notice", "channel", "recipient"], name="one_push_a_notice"),
            models.CheckConstraint(
                condition=models.Q(briefing=None) ^ models.Q(notice=None), name="a_briefing_or_a_notice"
            ),
        ]

    def __str__(self) -> str:
        return f"Push to {self.label}: {self.state}"

    @property
    def subject(self) -> Briefing | Notice | None:
        return self.briefing or self.notice

    @property
    def result(self) -> str:
        """The delivery's state, as a sentence for the owner."""
        if self.state == self.State.SENT:
            return f"Sent to {self.label}."
        return f"Not sent to {self.label}. {self.error}" if self.error else f"Waiting to go to {self.label}."


class ExportedDate(models.Model):
    """A calendar entry as the last iCalendar file gave it, so that the next can move or cancel it."""

    uid = models.CharField(max_length=100, unique=True)
    day = models.DateField()
    summary = models.CharField(max_length=100)
    status = models.CharField(max_length=10)
    sequence = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.summary}, {self.day}"

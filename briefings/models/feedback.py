"""What people say about a debate: the owner's rating, and reviewers' notes."""

from django.db import models
from django.utils import timezone

from briefings.models.briefings import Briefing
from debate.models import Debate


class Feedback(models.Model):
    """The owner's latest rating of a briefing. The event log keeps the earlier ones."""

    class Rating(models.TextChoices):
        USEFUL = "useful"
        NOISE = "noise"

    briefing = models.OneToOneField(Briefing, on_delete=models.PROTECT)
    rating = models.CharField(max_length=10, choices=Rating)
    given_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "feedback"

    def __str__(self) -> str:
        return f"Briefing {self.briefing_id}: {self.rating}"


class Receipt(models.Model):
    """The owner has opened, rated or dismissed a briefing, so Today no longer shows it."""

    briefing = models.OneToOneField(Briefing, on_delete=models.PROTECT)
    read_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Briefing {self.briefing_id}: read"


class Note(models.Model):
    """What a reviewer wrote about a debate. It changes no decision, and no model reads it."""

    debate = models.ForeignKey(Debate, on_delete=models.PROTECT, related_name="notes")
    # A name and no foreign key, so that the note outlives the account.
    author = models.CharField(max_length=150)
    text = models.TextField(max_length=5000)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Note by {self.author}"

from django.db import models
from django.utils import timezone

from debate.models import Debate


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

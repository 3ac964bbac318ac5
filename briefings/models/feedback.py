from django.db import models

from briefings.models.briefings import Briefing


class Feedback(models.Model):
    """The owner's latest word on a briefing. The event log keeps the earlier ones."""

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

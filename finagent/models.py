from django.db import models

from debate.models import Check


class Tick(models.Model):
    """One run of the schedule: what it decided and why. Until it is finished, its round is pending."""

    at = models.DateTimeField(unique=True)
    historical = models.BooleanField(default=False, help_text="Run for another date, and kept apart.")
    open = models.BooleanField(help_text="Whether debates could start.")
    reason = models.TextField()
    tickers = models.JSONField(default=list, blank=True, help_text="To check, and to debate if need be.")
    deferred = models.JSONField(default=dict, blank=True, help_text="To check but not debate, and why.")
    causes = models.JSONField(default=dict, blank=True, help_text="The code of each deferral.")
    boost = models.BooleanField(default=False, help_text="Opened by fresh news, outside the windows.")
    checks = models.ManyToManyField(Check, blank=True, related_name="ticks")
    progressed_at = models.DateTimeField(null=True, blank=True, help_text="The round's last sign of life.")
    finished_at = models.DateTimeField(null=True, blank=True, db_index=True)
    # Stored so that health need not load the exchange's calendar.
    last_window_start = models.DateTimeField(null=True, blank=True)
    last_window_end = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Tick {self.pk}: {self.reason}"

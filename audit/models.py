from django.db import models


class Event(models.Model):
    """One line of the append-only log. Its hash covers its content and the hash before it."""

    at = models.DateTimeField(db_index=True)
    kind = models.CharField(max_length=40)
    ticker = models.CharField(max_length=20, blank=True, db_index=True)
    # A plain number, since this app knows nothing of debates.
    debate_id = models.BigIntegerField(null=True, blank=True, db_index=True)
    payload = models.JSONField()
    previous_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        indexes = [models.Index(fields=["kind", "at"])]

    def __str__(self) -> str:
        return f"{self.pk} {self.kind} {self.ticker}".strip()

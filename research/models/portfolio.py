from django.db import models

from research.models.companies import Holding


class SyncedHolding(models.Model):
    """Marks a holding that came from Alpaca: a sync changes or removes no other."""

    holding = models.OneToOneField(Holding, on_delete=models.CASCADE, related_name="synced")

    def __str__(self) -> str:
        return str(self.holding)


class PortfolioSnapshot(models.Model):
    """The portfolio at one day's close, in US dollars."""

    date = models.DateField(unique=True)
    taken_at = models.DateTimeField()
    value = models.DecimalField(
        max_digits=24, decimal_places=2, null=True, blank=True, help_text="Of what could be valued; no cash."
    )
    cash = models.DecimalField(
        max_digits=24, decimal_places=2, null=True, blank=True, help_text="In the Alpaca paper account."
    )
    gain = models.FloatField(
        null=True, blank=True, help_text="What the previous snapshot's positions have made since: 0.01 is 1%."
    )
    positions = models.JSONField(default=list, help_text="Each one's ticker, quantity, price and priced_on.")
    gaps = models.JSONField(
        default=list, blank=True, help_text="What was left out or is out of date, and why."
    )
    complete = models.BooleanField(default=True, help_text="No price or reply is still awaited.")

    class Meta:
        ordering = ["-date"]

    def __str__(self) -> str:
        return f"Portfolio on {self.date}"

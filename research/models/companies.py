from django.db import models
from django.utils import timezone


class Company(models.Model):
    """One listed security. The ticker is kept as `tickers.normalize_ticker` spells it."""

    ticker = models.CharField(max_length=20, unique=True)
    name = models.CharField(max_length=200, blank=True)
    cik = models.PositiveIntegerField("CIK", null=True, blank=True, db_index=True)
    former_ciks = models.JSONField(default=list, editable=False, help_text="Earlier filers of this ticker.")
    is_fund = models.BooleanField(default=False)
    currency = models.CharField(max_length=3, default="USD")
    aliases = models.JSONField(default=list, blank=True, help_text="Other names that documents use for it.")

    class Meta:
        ordering = ["ticker"]
        verbose_name_plural = "companies"

    def __str__(self) -> str:
        return f"{self.name} ({self.ticker})" if self.name else self.ticker


class Holding(models.Model):
    company = models.OneToOneField(Company, on_delete=models.PROTECT)
    quantity = models.DecimalField(
        max_digits=20, decimal_places=6, null=True, blank=True, help_text="Negative if short; empty to watch."
    )
    added_at = models.DateTimeField(default=timezone.now)
    counted_on = models.DateField(
        default=timezone.localdate, editable=False, help_text="A split after this day changes the quantity."
    )

    class Meta:
        ordering = ["company__ticker"]

    def __str__(self) -> str:
        return self.company.ticker


class LastFetch(models.Model):
    """How the latest attempt to fetch one kind of data about one subject went."""

    service = models.CharField(max_length=20)
    kind = models.CharField(max_length=20)
    subject = models.CharField(max_length=200)
    attempted_at = models.DateTimeField()
    succeeded_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)
    rest_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "last fetches"
        constraints = [models.UniqueConstraint(fields=["service", "kind", "subject"], name="one_last_fetch")]

    def __str__(self) -> str:
        return f"{self.service} {self.kind} {self.subject}"

from django.db import models

from research.models.companies import Company


class PriceBar(models.Model):
    """One finished trading day, in the company's currency and adjusted for splits."""

    company = models.ForeignKey(Company, on_delete=models.PROTECT)
    date = models.DateField()
    open = models.DecimalField(max_digits=18, decimal_places=6, null=True, blank=True)
    close = models.DecimalField(max_digits=18, decimal_places=6)
    volume = models.BigIntegerField(null=True, blank=True)
    source = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["company", "date"], name="one_bar_a_day")]

    def __str__(self) -> str:
        return f"{self.company.ticker} {self.date}"

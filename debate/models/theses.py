from datetime import date, timedelta

from django.db import models
from django.utils import timezone

from audit.base.days import new_york_day
from debate.decisions.tripwires import Condition
from research.market.splits import price_ratio
from research.models import Company

_FOLLOW_SPLITS = {"close": 1, "dividend": 1, "share_count": -1}


class Thesis(models.Model):
    """Why the owner holds it, in their own words."""

    company = models.OneToOneField(Company, on_delete=models.PROTECT)
    text = models.TextField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "theses"

    def __str__(self) -> str:
        return self.text[:80]


class Tripwire(models.Model):
    company = models.ForeignKey(Company, on_delete=models.PROTECT)
    measure = models.CharField(max_length=250, help_text="Such as eps, adjusted_eps or Services/revenue.")
    below = models.BooleanField()
    threshold = models.DecimalField(max_digits=21, decimal_places=6)
    inclusive = models.BooleanField(default=False, help_text="The threshold itself counts.")
    typed = models.TextField(blank=True, default="", help_text="The owner's words, where they were kept.")
    created_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        """The condition as it was set, which costs no query."""
        return str(Condition(self.measure, self.below, self.threshold, self.inclusive))

    @property
    def condition(self) -> Condition:
        return self.condition_on(date.max)

    def condition_on(self, day: date) -> Condition:
        """Returns the condition at that day's prices: what counts in shares follows the stock's splits."""
        threshold = self.threshold
        if power := _FOLLOW_SPLITS.get(self.measure):
            # Until the market opens, the price that the owner sees is the day before's.
            typed_on = new_york_day(self.created_at - timedelta(hours=9, minutes=30))
            if (ratio := price_ratio(self.company_id, typed_on, day)) != 1:
                moved = threshold * ratio**power
                threshold = round(moved, 2 if moved >= 1 else 6)
        return Condition(self.measure, self.below, threshold, self.inclusive)


class Crossing(models.Model):
    """One period during which a tripwire's condition held. It is one event, however long it lasts."""

    tripwire = models.ForeignKey(Tripwire, on_delete=models.PROTECT, related_name="crossings")
    historical = models.BooleanField(default=False)
    began_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True)
    text = models.TextField()
    source = models.CharField(max_length=200)
    origin = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return self.text

from django.db import models
from django.utils import timezone

from debate.decisions.tripwires import Condition
from research.models import Company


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
    measure = models.CharField(max_length=30)
    below = models.BooleanField()
    threshold = models.DecimalField(max_digits=21, decimal_places=6)
    inclusive = models.BooleanField(default=False, help_text="The threshold itself counts.")
    created_at = models.DateTimeField(default=timezone.now)
    removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.condition)

    @property
    def condition(self) -> Condition:
        return Condition(self.measure, self.below, self.threshold, self.inclusive)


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

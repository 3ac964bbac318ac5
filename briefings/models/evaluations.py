from django.db import models
from django.utils import timezone

from audit.model_io import PERSONA_SLOTS, RULES


class Evaluation(models.Model):
    """The result of one `eval`. Its scenarios are fictional, so it is no part of the live record."""

    created_at = models.DateTimeField(default=timezone.now)
    routes = models.JSONField(help_text="Each slot's first-choice model.")
    answered_by = models.JSONField(default=list, blank=True, help_text="The models that did answer.")
    planned = models.PositiveSmallIntegerField(help_text="How many scenarios were to be run.")
    stopped = models.TextField(blank=True, help_text="Why it ended early, if it did.")
    failures = models.JSONField(default=list, blank=True)
    contestants = models.JSONField(default=list, blank=True, help_text="The owner's configuration first.")
    judge = models.JSONField(help_text="How the judge did on ready-made briefings.")
    cost_usd = models.DecimalField(max_digits=12, decimal_places=6, help_text="Of all its answers.")
    spent_usd = models.DecimalField(max_digits=12, decimal_places=6, help_text="Of those not stored before.")
    scenarios = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        personas = " and ".join(dict.fromkeys(self.routes[persona] for persona in PERSONA_SLOTS))
        return personas if self.routes["judge"] == RULES else f"{personas}, judged by {self.routes['judge']}"

    def get_absolute_url(self) -> str:
        return f"/evaluations/{self.pk}/"

    @property
    def fallbacks(self) -> list[str]:
        """Models that answered in a first choice's place, and so share in the result."""
        return [model for model in self.answered_by if model not in self.routes.values()]

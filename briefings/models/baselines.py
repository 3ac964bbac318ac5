from django.db import models

from debate.decisions.rulebook import call_name
from debate.models import Debate


class Baseline(models.Model):
    """The call that the rules analysts make on the pool of a debate between models."""

    debate = models.OneToOneField(Debate, on_delete=models.PROTECT)
    strength = models.CharField(max_length=12)
    direction = models.CharField(max_length=10, blank=True)

    def __str__(self) -> str:
        return call_name(self.strength, self.direction)

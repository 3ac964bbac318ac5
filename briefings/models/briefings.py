from django.db import models
from django.utils import timezone

from briefings.vote import JudgeRun
from briefings.writing.call import call_words
from briefings.writing.composition import Composition
from debate.decisions.outcomes import Outcome, as_choices
from debate.models import Debate


class Briefing(models.Model):
    """A debate's outcome and text. Every debate has one, whether or not the owner was told."""

    debate = models.OneToOneField(Debate, on_delete=models.PROTECT)
    outcome = models.CharField(
        max_length=12,
        choices=as_choices(
            Outcome.BRIEFED, Outcome.QUIET, Outcome.HELD_BACK, Outcome.UNJUDGED, Outcome.NOT_CHECKED
        ),
    )
    reason = models.TextField()
    text = models.TextField()
    content = models.JSONField(help_text="The same briefing, in parts.")
    cost_usd = models.DecimalField(max_digits=12, decimal_places=6)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    told_at = models.DateTimeField(null=True, blank=True, help_text="When its call first reached the owner.")

    def __str__(self) -> str:
        return self.content["headline"]

    def get_absolute_url(self) -> str:
        return f"/briefings/{self.pk}/"

    @property
    def call(self) -> str:
        return call_words(self.debate.verdict.ruling())

    def composition(self) -> Composition:
        return Composition.from_json(self.content)

    def deciding_runs(self) -> "list[Judgement]":
        """The judge's runs that decided the outcome. Those of earlier hearings ended in an error."""
        runs = list(self.judgements.all())
        return [run for run in runs if run.hearing == runs[-1].hearing]


class Judgement(models.Model):
    """One run of the judge. A borderline score is followed by three reruns."""

    briefing = models.ForeignKey(Briefing, on_delete=models.PROTECT, related_name="judgements")
    hearing = models.PositiveSmallIntegerField(
        default=0, help_text="How often the judge had been asked in vain before."
    )
    run = models.PositiveSmallIntegerField()
    model = models.CharField(max_length=100, blank=True)
    supported = models.FloatField(null=True, blank=True)
    balanced = models.FloatField(null=True, blank=True)
    worth_attention = models.FloatField(null=True, blank=True)
    problems = models.JSONField(default=list, blank=True)
    error = models.TextField(blank=True)
    unsupported = models.JSONField(
        default=list, blank=True, help_text="The claims that it ruled unsupported."
    )
    after_removal = models.BooleanField(default=False, help_text="It read the briefing without such claims.")
    sampled = models.BooleanField(default=False, help_text="Its model does not accept temperature zero.")

    class Meta:
        ordering = ["briefing_id", "hearing", "run"]
        constraints = [
            models.UniqueConstraint(fields=["briefing", "hearing", "run"], name="one_judgement_a_run")
        ]

    def __str__(self) -> str:
        return f"Judge run {self.run}"

    def judge_run(self) -> JudgeRun:
        scores = self.supported, self.balanced, self.worth_attention
        return JudgeRun(
            self.model,
            *scores,
            tuple(self.problems),
            self.error,
            unsupported=tuple(self.unsupported),
            after_removal=self.after_removal,
            sampled=self.sampled,
        )

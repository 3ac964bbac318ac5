from django.db import models
from django.utils import timezone

from debate.decisions.evidence import Item
from debate.decisions.review import source_words
from debate.models.debates import Debate
from research.models import Company


class Question(models.Model):
    """What the owner asked about a company, and the checked answer. It is never pushed."""

    company = models.ForeignKey(Company, on_delete=models.PROTECT, related_name="questions")
    text = models.TextField()
    follows = models.ForeignKey("self", on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    debate = models.ForeignKey(
        Debate, on_delete=models.PROTECT, null=True, blank=True, help_text="If asked on its briefing's page."
    )
    asked_at = models.DateTimeField(default=timezone.now, db_index=True)
    answered_at = models.DateTimeField(null=True, blank=True, db_index=True)
    items = models.JSONField(default=list, blank=True, help_text="The evidence, the best passages first.")
    passage_count = models.PositiveSmallIntegerField(default=0)
    claims = models.JSONField(default=list, blank=True, help_text="As checked, the struck ones included.")
    note = models.TextField(
        blank=True, help_text="Written by code: why there is no answer, or what it lacks."
    )
    model = models.CharField(max_length=100, blank=True)
    cost_usd = models.DecimalField(max_digits=12, decimal_places=6, default=0)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text[:80]

    def get_absolute_url(self) -> str:
        return f"/questions/{self.pk}/"

    @property
    def standing_claims(self) -> list[dict]:
        """No judge reads an answer, so a doubted claim is shown in its source's words."""
        shown: dict[str, dict] = {}
        evidence = self.evidence()
        for claim in self.claims:
            cited = (evidence[item_id] for item_id in claim["evidence"])
            if claim["stands"]:
                text = source_words(cited) if claim.get("doubt") else claim["text"]
                shown.setdefault(text, claim | {"text": text})
        return list(shown.values())

    @property
    def answer(self) -> str:
        """Only claims that passed the check, and code's own note."""
        return " ".join([*(claim["text"] for claim in self.standing_claims), self.note]).strip()

    def evidence(self) -> dict[str, Item]:
        return {item["id"]: Item.from_json(item) for item in self.items}

    def passages(self) -> list[Item]:
        """Returns what the answer cites or, with no answer, the best passages."""
        evidence = self.evidence()
        cited = dict.fromkeys(item_id for claim in self.standing_claims for item_id in claim["evidence"])
        return [evidence[item_id] for item_id in cited] or list(evidence.values())[: self.passage_count]

    def thread(self) -> "list[Question]":
        """Returns the questions that led to this one, and then itself."""
        thread = [self]
        while thread[0].follows:
            thread.insert(0, thread[0].follows)
        return thread

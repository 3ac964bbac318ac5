from django.db import models

from research.models.companies import Company
from research.models.documents import Document, Signal


class Comparison(models.Model):
    """A comparison of a 10-K or 10-Q with the one before it."""

    company = models.ForeignKey(Company, on_delete=models.PROTECT)
    document = models.ForeignKey(Document, on_delete=models.PROTECT, related_name="+")
    previous = models.ForeignKey(Document, on_delete=models.PROTECT, related_name="+")
    annual = models.ForeignKey(
        Document,
        on_delete=models.PROTECT,
        related_name="+",
        null=True,
        blank=True,
        help_text="The 10-K before a 10-Q: what it already said is not news.",
    )
    sections = models.JSONField(default=list, help_text="The sections that either report has.")
    superseded = models.BooleanField(default=False, help_text="A closer report has since arrived.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["company", "document"], condition=models.Q(superseded=False), name="one_comparison"
            )
        ]

    def __str__(self) -> str:
        return f"Comparison {self.pk}"


class Change(models.Model):
    """One paragraph that differs between two reports."""

    ROUTINE = 0.2
    """Below this weight, a change is a quarter's new figures or a touch to the wording."""

    class Kind(models.TextChoices):
        ADDED = "added"
        REMOVED = "removed"
        REWORDED = "reworded"

    comparison = models.ForeignKey(Comparison, on_delete=models.PROTECT, related_name="changes")
    section = models.CharField(max_length=30)
    heading = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=10, choices=Kind)
    redline = models.JSONField(help_text="Pairs of `same`, `added` or `removed`, and the words.")
    weight = models.FloatField(help_text="From 0 to 1: how much a holder would care.")
    note = models.CharField(max_length=200, blank=True)
    was = models.TextField(blank=True, help_text="The sentence that matters most, in the previous report.")
    now = models.TextField(blank=True, help_text="The same sentence in the newer report.")
    start = models.PositiveIntegerField(help_text="In the newer report, unless the sentence was removed.")
    end = models.PositiveIntegerField()
    signal = models.OneToOneField(Signal, on_delete=models.PROTECT, null=True, blank=True)

    class Meta:
        ordering = ["-weight", "pk"]

    def __str__(self) -> str:
        return f"{self.section}: {self.kind}"

    @property
    def document_id(self) -> int:
        """The report that `start` and `end` point into."""
        return self.comparison.document_id if self.now else self.comparison.previous_id

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def is_routine(self) -> bool:
        return self.weight < self.ROUTINE

    def without(self, mark: str) -> str:
        return "".join(words for marked, words in self.redline if marked != mark).strip()


class FigureReading(models.Model):
    """A release, call or report that has been searched for guidance and results."""

    document = models.OneToOneField(Document, on_delete=models.PROTECT)
    reports_results = models.BooleanField()
    quarter = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The fiscal quarter reported."
    )
    year = models.PositiveSmallIntegerField(null=True, blank=True, help_text="The fiscal year reported.")
    uses_adjusted = models.BooleanField(help_text="It speaks of non-GAAP figures.")
    version = models.PositiveSmallIntegerField(
        default=1, help_text="Of the rules that read it. Newer rules read it again."
    )

    def __str__(self) -> str:
        return f"Figures of document {self.document_id}"


class StatedFigure(models.Model):
    """A figure that a document gives as guidance or as a result."""

    reading = models.ForeignKey(FigureReading, on_delete=models.PROTECT, related_name="figures")
    is_guidance = models.BooleanField()
    measure = models.CharField(max_length=60)
    segment = models.CharField(max_length=60, blank=True, help_text="Empty for the whole company.")
    basis = models.CharField(max_length=10, blank=True, help_text="Empty for GAAP; `adjusted` or `unclear`.")
    period = models.CharField(max_length=20, help_text="As the document names it: Q2, June quarter, FY2026.")
    low = models.DecimalField(max_digits=20, decimal_places=4, help_text="For a result, allows for rounding.")
    high = models.DecimalField(max_digits=20, decimal_places=4)
    worded = models.CharField(max_length=60, blank=True, help_text="Such as: low to mid single digits.")
    unit = models.CharField(max_length=20)
    quote = models.TextField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    action = models.CharField(max_length=10, blank=True, help_text="Such as `raised`, if the quote says so.")
    reader = models.CharField(
        max_length=100, default="rules", help_text="`rules`, or the model that found it."
    )
    superseded = models.BooleanField(default=False, help_text="Newer rules have read the document again.")

    def __str__(self) -> str:
        return f"{self.measure}, {self.period}"


class GuidanceRevision(models.Model):
    """A sentence that says that guidance is raised, cut, narrowed, kept or withdrawn."""

    reading = models.ForeignKey(FigureReading, on_delete=models.PROTECT, related_name="revisions")
    action = models.CharField(max_length=10)
    measure = models.CharField(max_length=60, blank=True, help_text="Empty for the guidance as a whole.")
    period = models.CharField(max_length=20, blank=True, help_text="As the sentence names it.")
    quote = models.TextField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    superseded = models.BooleanField(default=False, help_text="Newer rules have read the document again.")

    def __str__(self) -> str:
        return f"{self.measure or 'Guidance'}: {self.action}"

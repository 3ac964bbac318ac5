from collections.abc import Iterable
from typing import Any

from django.db import models

from research.financials.figure import Figure, Source
from research.models.companies import Company
from research.models.documents import Document


def place_of(source: Source) -> dict[str, Any]:
    """Returns the columns that say where in its document a row's words stand."""
    assert source.span
    return {"quote": source.quote, "start": source.span[0], "end": source.span[1]}


class FigureReading(models.Model):
    """A release, call or report that has been searched for guidance and results."""

    document = models.OneToOneField(Document, on_delete=models.PROTECT)
    reports_results = models.BooleanField()
    quarter = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The fiscal quarter reported."
    )
    year = models.PositiveSmallIntegerField(null=True, blank=True, help_text="The fiscal year reported.")
    end = models.DateField(null=True, blank=True, help_text="When that quarter ended, if the text says.")
    months = models.PositiveSmallIntegerField(
        default=3, help_text="The length of the period reported: 6 or 12 where it gives no quarter."
    )
    withheld = models.JSONField(default=list, blank=True, help_text="What its tables give and was left out.")
    uses_adjusted = models.BooleanField(help_text="It speaks of non-GAAP figures.")
    version = models.PositiveSmallIntegerField(
        default=1, help_text="Of the rules that read it. Newer rules read it again."
    )

    def __str__(self) -> str:
        return f"Figures of document {self.document_id}"

    def add_figures(self, figures: Iterable[Figure], reader: str) -> None:
        StatedFigure.objects.bulk_create(
            StatedFigure(reading=self, reader=reader, **each.to_stored(), **place_of(each.source))
            for each in figures
        )


class StatedFigure(models.Model):
    """A figure that a document gives as guidance or as a result. `Figure.to_stored` fills its columns."""

    reading = models.ForeignKey(FigureReading, on_delete=models.PROTECT, related_name="figures")
    is_guidance = models.BooleanField()
    measure = models.CharField(max_length=60)
    segment = models.CharField(max_length=60, blank=True, help_text="Empty for the whole company.")
    basis = models.CharField(max_length=10, blank=True, help_text="Empty for GAAP; `adjusted` or `unclear`.")
    period = models.CharField(max_length=20, help_text="As the document names it: Q2, June quarter, FY2026.")
    low = models.DecimalField(max_digits=20, decimal_places=4)
    high = models.DecimalField(max_digits=20, decimal_places=4)
    step = models.DecimalField(max_digits=20, decimal_places=4, default=0, help_text="What it is rounded to.")
    year_ago = models.DecimalField(max_digits=20, decimal_places=4, null=True, blank=True)
    derived = models.CharField(max_length=20, blank=True, help_text="How it was worked out, if it was.")
    split = models.PositiveSmallIntegerField(default=0, help_text="The same for segments of one total.")
    found_in = models.CharField(max_length=10, default="prose")
    is_plain = models.BooleanField(default=False, help_text="Its sentence can stand in for a table.")
    witnesses = models.JSONField(
        default=list, blank=True, help_text="The rows and sentences of its document that give it."
    )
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


class ReportedFigure(models.Model):
    """One XBRL figure as it was filed. A restatement is a further row."""

    company = models.ForeignKey(Company, on_delete=models.PROTECT)
    measure = models.CharField(max_length=30)
    start = models.DateField(help_text="For a balance, the same as the end.")
    end = models.DateField()
    value = models.DecimalField(max_digits=22, decimal_places=4)
    currency = models.CharField(max_length=3, default="USD")
    form = models.CharField(max_length=20)
    filed = models.DateField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["company", "measure", "start", "end", "filed"], name="one_figure")
        ]

    def __str__(self) -> str:
        return f"{self.company.ticker} {self.measure} {self.end}"


class TaggedReport(models.Model):
    """The inline XBRL of a stored report, which stands in while the SEC's company facts lack it."""

    document = models.OneToOneField(Document, on_delete=models.PROTECT, related_name="tagged")
    facts = models.JSONField(help_text="Each is a tag, its unit, the period's start and end, and the value.")

    def __str__(self) -> str:
        return f"XBRL of document {self.document_id}"

from django.db import models

from research.models.companies import Company
from research.models.documents import Document


class DateReading(models.Model):
    """The coming dates that one document names for one company. It exists once the document is read."""

    document = models.ForeignKey(Document, on_delete=models.PROTECT)
    company = models.ForeignKey(Company, on_delete=models.PROTECT)
    last_day = models.DateField(null=True, blank=True, db_index=True, help_text="Empty if it names none.")
    events = models.JSONField(
        default=list, blank=True, help_text="Each one's day, kind, start, end and quote."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "company"], name="one_date_reading")]

    def __str__(self) -> str:
        return f"Dates in document {self.document_id}"

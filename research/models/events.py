from dataclasses import replace

from django.db import models

from research.events.event import Event
from research.models.companies import Company
from research.models.documents import Document
from research.parsed import Authority


class StatedEvent(models.Model):
    """An event that one document states of one company."""

    document = models.ForeignKey(Document, on_delete=models.PROTECT, related_name="stated_events")
    company = models.ForeignKey(Company, on_delete=models.PROTECT, related_name="stated_events")
    kind = models.CharField(max_length=20)
    details = models.JSONField(help_text="Its stage, side, quotes and terms.")
    reader = models.CharField(
        max_length=100, help_text="A model's name, `rules`, or `code` for a form's own."
    )
    superseded = models.BooleanField(default=False, help_text="A better reader has since read the document.")

    class Meta:
        indexes = [models.Index(fields=["company", "kind"])]

    def __str__(self) -> str:
        return f"Document {self.document_id}: {self.kind}"

    def value(self) -> Event:
        """The document's date and authority are not stored with it, since a better copy may change them."""
        return replace(
            Event.from_stored(self.details),
            document_id=self.document_id,
            published_at=self.document.published_at,
            is_own=self.document.authority > Authority.OTHERS,
        )

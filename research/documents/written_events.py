"""Stands in for a model reader in the demo and in evaluations, which call none."""

from collections.abc import Iterable

from research.documents.citations import day_of
from research.documents.stated_events import replace_guesses
from research.events.notes import EventNote
from research.events.verification import Excerpt, verified
from research.models import Company, Document
from research.text.currencies import usual_currency

WRITTEN = "written"


def add_written_events(document: Document, company: Company, notes: Iterable[EventNote]) -> None:
    """Verifies ready-made answers as a model's would be, and stores them. Call it after the rules read."""
    text = document.text
    excerpt = Excerpt(text, 0, len(text), usual_currency(text), day_of(document), company.name.__eq__)
    if events := [event for note in notes if (event := verified(note, excerpt))]:
        replace_guesses(document, company, events, WRITTEN)

"""Says what happened, from the events and the pool: code's words, or a document's in quotation marks."""

from collections.abc import Sequence
from datetime import date

from briefings.writing.composition import Line
from debate.decisions.evidence import Item


def news_line(event: Item, items: Sequence[Item], today: date) -> Line:
    """Returns the line for an event, followed by the most material quote from its document, if any."""
    quotes = [
        item
        for item in items
        if item.new
        and item.fact.topic.startswith("signal.")
        and item.fact.document_id == event.fact.document_id
    ]
    figures = [item for item in quotes if item.fact.topic in {"signal.results", "signal.guidance"}]
    # A report also retells old troubles, which are not what is new in it.
    if event.fact.topic == "event.report" or (figures and event.fact.topic == "event.earnings"):
        quotes = figures
    if not quotes or not event.fact.topic.startswith("event."):
        return Line(event.fact.text, (event.id,))
    best = max(quotes, key=lambda item: item.fact.materiality + 0.1 * item.has_figures)
    return Line(f"{event.fact.text} “{best.fact.text}”", (event.id, best.id))

"""Builds the link and label for each item of a debate's evidence."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import Truncator

from briefings.models import Briefing
from debate.decisions.evidence import Item
from research.models import Document

COMPUTED = {"price": "Prices", "options": "Options", "fundamentals": "Fundamentals"}


@dataclass(frozen=True)
class Citation:
    item: Item
    label: str
    url: str


def citations(briefing: Briefing) -> dict[str, Citation]:
    items = briefing.debate.evidence()
    stored = Document.objects.only("kind", "form", "publisher")
    documents = {row.pk: row for row in stored.filter(pk__in=[i.fact.document_id for i in items.values()])}
    found = {}
    for item in items.values():
        if document := documents.get(item.fact.document_id or 0):
            label, url = _name(document), passage_url(document.pk, item.fact.span, briefing.pk)
        else:
            label = COMPUTED.get(item.fact.topic.partition(".")[0]) or _short(item.fact.source)
            url = reverse("fact", args=[briefing.pk, item.id])
        found[item.id] = Citation(item, label, url)
    return found


def cited(ids: tuple[str, ...], known: dict[str, Citation]) -> list[Citation]:
    """Returns the citations for `ids`, without a link to a whole document if a passage of it is cited."""
    found = [known[item_id] for item_id in ids if item_id in known]
    quoted = {citation.item.fact.document_id for citation in found if citation.item.fact.span}
    return [each for each in found if each.item.fact.span or each.item.fact.document_id not in quoted]


def passage_url(document_id: int, span: tuple[int, int] | None, briefing_id: int | None = None) -> str:
    query = {"start": span[0], "end": span[1]} if span else {}
    query |= {"briefing": briefing_id} if briefing_id else {}
    url = reverse("document", args=[document_id]) + (f"?{urlencode(query)}" if query else "")
    return f"{url}#passage" if span else url


def _name(document: Document) -> str:
    if document.form:
        return f"Form {document.form}"
    outlet = "" if document.kind in Document.OWN_KINDS else _short(document.publisher)
    return outlet or ("Document" if document.kind == Document.Kind.OTHER else document.get_kind_display())


def _short(name: str) -> str:
    return Truncator(name).chars(24)

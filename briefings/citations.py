"""Builds the link and label for each item of a debate's evidence."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import Truncator

from audit.base.days import day_start
from briefings.models import Briefing
from debate.decisions.evidence import Item
from debate.decisions.materiality import red_flags
from research.documents.citations import credit_of
from research.documents.phrases import find_phrase
from research.events.kinds import PERIODIC_REPORTS
from research.findings import Fact
from research.models import Company, Document

COMPUTED = {"price": "Prices", "options": "Options", "fundamentals": "Fundamentals"}
LONGEST_HIGHLIGHT = 600


@dataclass(frozen=True)
class Citation:
    item: Item
    label: str
    url: str


def citations(briefing: Briefing) -> dict[str, Citation]:
    items = briefing.debate.evidence()
    stored = Document.objects.only("kind", "form", "publisher", "items", "arrival", "sender", "url")
    documents = {row.pk: row for row in stored.filter(pk__in=[i.fact.document_id for i in items.values()])}
    found = {}
    for item in items.values():
        if document := documents.get(item.fact.document_id or 0):
            span = item.fact.span or _main_passage(document, briefing.debate.company_id)
            label, url = _name(document), passage_url(document.pk, span, briefing.pk)
            label = f"{item.fact.company}: {label}" if item.fact.company else label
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


def filing_link(fact: Fact, company: Company, briefing_id: int) -> str:
    """Returns the address of the report that a fact from the accounts was computed from, or nothing."""
    if not (fact.topic.startswith("fundamentals.") and fact.origin == "company" and fact.date):
        return ""
    # A report that is accepted in the evening bears the next business day's date.
    accepted = (day_start(fact.date - timedelta(days=4)), day_start(fact.date + timedelta(days=1)))
    report = company.documents.filter(form__in=PERIODIC_REPORTS, published_at__range=accepted).last()
    if not report:
        return f"https://www.sec.gov/edgar/browse/?CIK={company.cik}" if company.cik else ""
    amounts = [abs(value) for value in fact.values.values() if abs(value) >= 10**7]
    printed = (f"{amount / scale:,.0f}" for amount in amounts for scale in (1, 10**3, 10**6))
    spans = (find_phrase(report.text, figure) for figure in printed if "," in figure)
    return passage_url(report.pk, next(filter(None, spans), None), briefing_id)


def _main_passage(document: Document, company_id: int) -> tuple[int, int] | None:
    """Returns what to highlight for a fact about a whole document: its red flag, or else its top signal."""
    for item in sorted(document.items, key=lambda item: not red_flags(document.form, [item])):
        if document.kind == Document.Kind.FILING and (span := find_phrase(document.text, f"Item {item}")):
            opening = document.text[span[0] : span[0] + LONGEST_HIGHLIGHT].partition("\nItem ")[0]
            return span[0], span[0] + (opening.rfind(".", len(f"Item {item}.")) + 1 or len(opening))
    signals = document.signals.filter(company=company_id, superseded=False)
    return signals.order_by("-material", "-importance", "id").values_list("start", "end").first()


def _name(document: Document) -> str:
    if document.form:
        return f"Form {document.form}"
    outlet = "" if document.kind in Document.OWN_KINDS else _short(credit_of(document))
    return outlet or ("Document" if document.kind == Document.Kind.OTHER else document.get_kind_display())


def _short(name: str) -> str:
    return Truncator(name).chars(24)

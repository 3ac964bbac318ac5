import re

from django.core.paginator import Paginator
from django.db.models import Count
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from briefings.views.document_pages import page_of, page_starts
from briefings.views.document_tables import blocks
from research.documents.phrases import find_phrase
from research.models import Company, Document, TableLayout
from research.parsed import PlacedCell

MOST_CONTENTS = 150
LONGEST_SEARCH = 200
DOCUMENTS_A_PAGE = 50


def show(request: HttpRequest, pk: int) -> HttpResponse:
    """One page of the stored text. The file that it came from is never served."""
    document = get_object_or_404(Document, pk=pk)
    text, words = document.text, request.GET.get("find", "")[:LONGEST_SEARCH].split()
    start, end = _number(request, "start"), _number(request, "end")
    if words:
        start, end = find_phrase(text, " ".join(words), start) or (0, 0)
    passage = (start, end) if start < end <= len(text) else (0, 0)

    starts = page_starts(text)
    page = page_of(starts, start) if any(passage) else min(_number(request, "page") or 1, len(starts))
    edges = [*starts, len(text)]
    context = {
        "document": document,
        "companies": document.companies.all()[:10],
        "blocks": list(blocks(text, edges[page - 1], edges[page], passage, _tables(document))),
        "page": page,
        "pages": len(starts),
        "locator": document.part_at(start).locator if any(passage) else "",
        "contents": _contents(document) if len(starts) > 1 else [],
        "find": " ".join(words),
        "passage_end": passage[1],
        # The address of a paid feed's article may hold the owner's token.
        "shows_address": request.user.is_superuser or document.kind == Document.Kind.FILING,
        "briefing_id": _number(request, "briefing"),
    }
    return render(request, "briefings/document.html", context)


def index(request: HttpRequest, ticker: str) -> HttpResponse:
    """Lists all of a company's documents, newest first."""
    company, kind = get_object_or_404(Company, ticker=ticker.upper()), request.GET.get("kind", "")
    counts = dict(company.documents.values_list("kind").annotate(Count("pk")))
    listed = company.documents.filter(kind=kind) if kind in counts else company.documents.all()
    newest = listed.defer("text", "parts").order_by(Coalesce("published_at", "fetched_at").desc(), "-pk")
    context = {
        "company": company,
        "kind": kind if kind in counts else "",
        "kinds": [(value, label, counts[value]) for value, label in Document.Kind.choices if value in counts],
        "page": Paginator(newest, DOCUMENTS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "briefings/documents.html", context)


def _tables(document: Document) -> list[list[PlacedCell]]:
    layout = TableLayout.objects.filter(document=document).first()
    return [[PlacedCell(*cell) for cell in table] for table in layout.tables] if layout else []


def _number(request: HttpRequest, name: str) -> int:
    typed = request.GET.get(name, "")
    return int(typed) if re.fullmatch(r"[0-9]{1,12}", typed) else 0


def _contents(document: Document) -> list[tuple[str, int, int]]:
    """Returns each part's label and the span of its first line, or [] if there are too many parts to list."""
    starts = [(part["label"], part["start"]) for part in document.parts if part["label"]]
    return [
        (label, start, start + len(document.text[start : start + 200].partition("\n")[0]))
        for label, start in (starts if len(starts) <= MOST_CONTENTS else [])
    ]

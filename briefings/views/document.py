import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from briefings.views.document_pages import page_of, page_starts, paragraphs
from research.models import Document

MOST_CONTENTS = 150
LONGEST_SEARCH = 200


def show(request: HttpRequest, pk: int) -> HttpResponse:
    """One page of the stored text. The file that it came from is never served."""
    document = get_object_or_404(Document, pk=pk)
    text, words = document.text, request.GET.get("find", "")[:LONGEST_SEARCH].split()
    start, end = _number(request, "start"), _number(request, "end")
    if words:
        start, end = _find(text, words, start)
    passage = (start, end) if start < end <= len(text) else (0, 0)

    starts = page_starts(text)
    page = page_of(starts, start) if any(passage) else min(_number(request, "page") or 1, len(starts))
    edges = [*starts, len(text)]
    context = {
        "document": document,
        "companies": document.companies.all()[:10],
        "paragraphs": paragraphs(text, edges[page - 1], edges[page], passage),
        "page": page,
        "pages": len(starts),
        "locator": document.part_at(start).locator if any(passage) else "",
        "contents": _contents(document) if len(starts) > 1 else [],
        "find": " ".join(words),
        "passage_end": passage[1],
        "briefing_id": _number(request, "briefing"),
    }
    return render(request, "briefings/document.html", context)


def _number(request: HttpRequest, name: str) -> int:
    typed = request.GET.get(name, "")
    return int(typed) if re.fullmatch(r"[0-9]{1,12}", typed) else 0


def _find(text: str, words: list[str], after: int) -> tuple[int, int]:
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    match = pattern.search(text, after) or pattern.search(text)
    return match.span() if match else (0, 0)


def _contents(document: Document) -> list[tuple[str, int, int]]:
    """Returns each part's label and the span of its first line, or [] if there are too many parts to list."""
    starts = [(part["label"], part["start"]) for part in document.parts if part["label"]]
    return [
        (label, start, start + len(document.text[start : start + 200].partition("\n")[0]))
        for label, start in (starts if len(starts) <= MOST_CONTENTS else [])
    ]

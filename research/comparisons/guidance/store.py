"""Stores the guidance and results that documents state, each with its period as the document names it."""

import re
from datetime import datetime

from django.db import transaction
from django.db.models import Q

from audit.log import record
from audit.model_io import RULES
from research.comparisons.guidance import income_statement, periods
from research.comparisons.guidance.measures import Stated
from research.documents.figures.extraction import all_figures_in, announcements_in
from research.models import Company, Document, FigureReading, GuidanceRevision, StatedFigure
from research.models.documents import about, visible_at
from research.parsed import Part

VERSION = 2
"""Of the rules. Raise it when they find more, and stored documents are read again."""
OPENING = 1500
REPORTS = ("10-K", "10-Q")
CURRENT_REPORTS = ("8-K", "6-K")
_ABOUT_RESULTS = re.compile(
    r"(?:financial|quarter(?:ly)?|year|Q[1-4]|\d{4}) results|"
    r"earnings (?:\w+ )?call|reports .*(?:quarter|Q[1-4])",
    re.I,
)
ABOUT_GUIDANCE = "guidance|outlook|preliminary|update"
_A_DEAL = re.compile(r"\b(?:acqui|merg|to buy|takeover|combin)", re.I)
_ONLY_A_DATE = re.compile(r"\b(?:to (?:report|announce|host|release)|date|preliminary)\b", re.I)


def read_figures(now: datetime, company: Company | None) -> None:
    own = Q(kind__in=(Document.Kind.RELEASE, Document.Kind.TRANSCRIPT)) | Q(form__in=REPORTS)
    own |= Q(kind=Document.Kind.FILING, title__iregex=ABOUT_GUIDANCE) | Q(form__in=CURRENT_REPORTS)
    # The indexes alone rule out the news, and all that has been read.
    ids = Document.objects.exclude(figurereading__version=VERSION).values("pk")
    new = ids.filter(kind__in=Document.OWN_KINDS).union(ids.filter(form__in=REPORTS))
    unread = Document.objects.filter(own, visible_at(now), pk__in=new)
    for pk in list((unread.filter(about(company)) if company else unread).values_list("pk", flat=True)):
        _read(Document.objects.get(pk=pk))


def _read(document: Document) -> None:
    text, is_report = document.text, document.form in REPORTS
    found, announced = income_statement.results_in(text), []
    quarter, year = (4 if document.form == "10-K" else None), None
    if not is_report:
        parts, tables = [Part(**part) for part in document.parts], income_statement.TITLE.search(text)
        names = [name for company in document.companies.all() for name in (company.name, company.ticker)]
        found += all_figures_in(text, parts, tables.start() if tables else len(text), names)
        announced = announcements_in(text, parts)
        quarter, year = periods.quarter_reported(document.title, text[:OPENING])
    reports_results = is_report or _reports_results(document, found)
    if not reports_results:
        found = [figure for figure in found if _is_own_guidance(figure, document)]
    elif not quarter and document.kind == Document.Kind.TRANSCRIPT:
        quarter = periods.quarter_most_named(text)
    details = {
        "reports_results": reports_results,
        "quarter": quarter,
        "year": year,
        "uses_adjusted": bool(re.search(r"non-GAAP|adjusted (?:diluted|earnings|EPS|net|basis)", text, re.I)),
        "version": VERSION,
    }
    with transaction.atomic():
        if FigureReading.objects.filter(document=document, version=VERSION).exists():
            return  # Another process read it meanwhile.
        reading, _ = FigureReading.objects.update_or_create(document=document, defaults=details)
        reading.figures.filter(reader=RULES).update(superseded=True)
        reading.revisions.update(superseded=True)
        StatedFigure.objects.bulk_create(_as_row(reading, figure) for figure in found)
        GuidanceRevision.objects.bulk_create(
            GuidanceRevision(reading=reading, quote=text[each.start : each.end], **vars(each))
            for each in announced
        )
        record("figures.read", document=document.pk, figures=len(found))


def _reports_results(document: Document, found: list[Stated]) -> bool:
    """Whether the document gives a quarter's results. An 8-K's cover only points to its release."""
    if (
        document.form == "8-K"
        and document.kind == Document.Kind.FILING
        and not any(not f.is_guidance for f in found)
    ):
        return False
    says_so = _ABOUT_RESULTS.search(f"{document.title} {document.text[:OPENING]}")
    is_a_call = document.kind == Document.Kind.TRANSCRIPT and any(not each.is_guidance for each in found)
    return bool(says_so or is_a_call) and not _ONLY_A_DATE.search(document.title)


def _is_own_guidance(figure: Stated, document: Document) -> bool:
    """In news of a takeover, the expected revenue is as likely the other company's."""
    quote = document.text[figure.start : figure.end]
    is_named = re.search(ABOUT_GUIDANCE, document.title, re.I) or re.search("guidance|outlook", quote, re.I)
    is_spoken = document.kind == Document.Kind.TRANSCRIPT or re.search(
        r"(?i)\b(?:we|the company) (?:now )?expects?", quote
    )
    return figure.is_guidance and bool(
        is_named or (is_spoken and not _A_DEAL.search(document.title + document.text[:300]))
    )


def _as_row(reading: FigureReading, figure: Stated) -> StatedFigure:
    fields = {**vars(figure), **vars(figure.amount)}
    del fields["amount"]
    return StatedFigure(reading=reading, quote=reading.document.text[figure.start : figure.end], **fields)

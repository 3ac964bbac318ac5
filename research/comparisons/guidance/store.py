"""Stores the guidance and results that documents state, each with its period as the document names it."""

import re
from datetime import datetime

from django.db import transaction
from django.db.models import Q

from audit.log import record
from research.comparisons.guidance import income_statement, periods
from research.comparisons.guidance.extraction import figures_in
from research.comparisons.guidance.measures import Stated
from research.models import Company, Document, FigureReading, StatedFigure
from research.models.documents import about, visible_at
from research.parsed import Part

OPENING = 1500
REPORTS = ("10-K", "10-Q")
_ABOUT_RESULTS = re.compile(
    r"(?:financial|quarter(?:ly)?|year|Q[1-4]|\d{4}) results|"
    r"earnings (?:\w+ )?call|reports .*(?:quarter|Q[1-4])",
    re.I,
)
ABOUT_GUIDANCE = "guidance|outlook|preliminary|update"
_ONLY_A_DATE = re.compile(r"\b(?:to (?:report|announce|host|release)|date|preliminary)\b", re.I)


def read_figures(now: datetime, company: Company | None) -> None:
    own = Q(kind__in=(Document.Kind.RELEASE, Document.Kind.TRANSCRIPT)) | Q(form__in=REPORTS)
    own |= Q(kind=Document.Kind.FILING, title__iregex=ABOUT_GUIDANCE)
    # The indexes alone rule out the news, and all that has been read.
    ids = Document.objects.filter(figurereading=None).values("pk")
    new = ids.filter(kind__in=Document.OWN_KINDS).union(ids.filter(form__in=REPORTS))
    unread = Document.objects.filter(own, visible_at(now), pk__in=new)
    for pk in list((unread.filter(about(company)) if company else unread).values_list("pk", flat=True)):
        _read(Document.objects.get(pk=pk))


def _read(document: Document) -> None:
    text, is_report = document.text, document.form in REPORTS
    found = income_statement.results_in(text)
    quarter, year = (4 if document.form == "10-K" else None), None
    if not is_report:
        tables = income_statement.TITLE.search(text)
        found += figures_in(
            text, [Part(**part) for part in document.parts], tables.start() if tables else len(text)
        )
        quarter, year = periods.quarter_reported(document.title, text[:OPENING])
    about_results = _ABOUT_RESULTS.search(f"{document.title} {text[:OPENING]}")
    reports_results = is_report or bool(about_results and not _ONLY_A_DATE.search(document.title))
    if not reports_results:
        # In news of a takeover, the expected revenue is as likely the other company's.
        found = [f for f in found if f.is_guidance and re.search(ABOUT_GUIDANCE, document.title, re.I)]
    details = {
        "reports_results": reports_results,
        "quarter": quarter,
        "year": year,
        "uses_adjusted": bool(re.search(r"non-GAAP|adjusted (?:diluted|earnings|EPS|net|basis)", text, re.I)),
    }
    with transaction.atomic():
        reading, new = FigureReading.objects.get_or_create(document=document, defaults=details)
        if new:
            rows = [_as_row(reading, figure) for figure in found]
            StatedFigure.objects.bulk_create(rows)
            record("figures.read", document=document.pk, figures=len(rows))


def _as_row(reading: FigureReading, figure: Stated) -> StatedFigure:
    fields = {**vars(figure), **vars(figure.amount)}
    del fields["amount"]
    return StatedFigure(reading=reading, quote=reading.document.text[figure.start : figure.end], **fields)

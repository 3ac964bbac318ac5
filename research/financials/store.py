"""Reads each document's figures once, under a version, and loads what was read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Q

from audit.log import record
from audit.model_io import RULES
from research.documents.announcements import arrived_as_results, opens_as_results
from research.documents.citations import day_of, source_of
from research.financials.figure import Action, Figure, FoundIn, Guidance, Source
from research.financials.readers.document import Reading, read_tables, read_whole
from research.financials.readers.tables.income_statement import TITLE
from research.models import Company, Document, FigureReading, GuidanceRevision, StatedFigure
from research.models.documents import about, visible_at
from research.models.figures import place_of
from research.parsed import Arrival, Part
from research.text.amounts import ZERO
from research.text.currencies import usual_currency
from research.text.periods import QUARTER, UNNAMED, Period
from research.text.ranges import amounts_in

VERSION = 8
"""Of the rules. Raise it when they find more, and stored documents are read again."""
REPORTS, CURRENT_REPORTS = ("10-K", "10-Q"), ("8-K", "6-K")
RECENT = timedelta(days=680)
"""Before the latest results: eight quarters, in which a year's first guidance also meets its result."""
TOO_LARGE = 10**16

_ABOUT_GUIDANCE = "guidance|outlook|preliminary|update"
_A_DEAL = re.compile(r"\b(?:acqui|merg|to buy|takeover|combin)", re.I)
_AHEAD_OF_RESULTS = re.compile(
    r"\b(?:to (?:report|announce|host|release)|date|preliminary|schedules?)\b", re.I
)
# A file that the owner saved may not have been recognized as a release.
_SAVED = Q(
    external_id="",
    kind__in=(Document.Kind.OTHER, Document.Kind.NEWSLETTER, Document.Kind.NEWS),
    arrival__in=(Arrival.OWNER, Arrival.COMPANY_FEED),
)


@dataclass(frozen=True)
class ReadDocument:
    document: Document
    """Without its text."""
    reading: Reading
    """By the rules."""
    proposed: Sequence[Figure]
    """By a model, and borne out by their quotes."""
    reports_results: bool


def read_figures(now: datetime, company: Company | None) -> None:
    """Reads what was public at `now` and is unread, for one company or all. With nothing new, one query."""
    own = Q(kind__in=(Document.Kind.RELEASE, Document.Kind.TRANSCRIPT)) | Q(
        form__in=REPORTS + CURRENT_REPORTS
    )
    own |= Q(kind=Document.Kind.FILING, title__iregex=_ABOUT_GUIDANCE) | _SAVED
    # The indexes alone rule out the news, and all that has been read.
    ids = Document.objects.exclude(figurereading__version=VERSION).values("pk")
    new = ids.filter(kind__in=Document.OWN_KINDS).union(
        ids.filter(form__in=REPORTS), ids.filter(external_id="")
    )
    unread = Document.objects.filter(own, visible_at(now), pk__in=new)
    for pk in list((unread.filter(about(company)) if company else unread).values_list("pk", flat=True)):
        document = Document.objects.get(pk=pk)
        _store(document, *_read(document))


def read_documents(company: Company, as_of: datetime, *, all_years: bool) -> list[ReadDocument]:
    """Returns the company's documents that were public then, the oldest first, each with its figures."""
    read_figures(as_of, company)
    # Found from the indexes alone, which spares reading each of the company's headlines.
    links = Document.companies.through.objects.filter(company=company).values("document")
    theirs = FigureReading.objects.filter(document__in=links).values("pk")
    rows = FigureReading.objects.filter(visible_at(as_of, "document__"), pk__in=theirs)
    if not all_years:
        latest = rows.filter(reports_results=True).aggregate(at=Max("document__published_at"))["at"]
        rows = rows.exclude(document__published_at__lt=(latest or as_of) - RECENT)
    readings = list(
        rows.select_related("document")
        .defer("document__text", "document__parts")
        .order_by("document__published_at", "document__content_hash")
    )
    figures, revisions = (_by_reading(model, readings) for model in (StatedFigure, GuidanceRevision))
    return [_loaded(each, figures[each.pk], revisions[each.pk]) for each in readings]


def _read(document: Document) -> tuple[Reading, bool]:
    """Returns the document's reading, and whether it reports a period's results."""
    text = document.text
    if document.form in REPORTS:
        reading = read_tables(text)
        end = document.period or reading.quarter.end
        return replace(
            reading, quarter=Period(QUARTER, 4 if document.form == "10-K" else None, end=end)
        ), True
    if document.kind not in Document.OWN_KINDS:
        # A newsletter's table has no financial statement's title, and no legal caution.
        is_formal = TITLE.search(text) or "forward-looking" in text.lower()
        reading = read_tables(text) if is_formal else Reading(UNNAMED, ())
        return (reading, True) if reading.has_tables else (Reading(UNNAMED, ()), False)
    names = [name for company in document.companies.all() for name in (company.name, company.ticker)]
    parts, is_a_call = [Part(**part) for part in document.parts], document.kind == Document.Kind.TRANSCRIPT
    reading = read_whole(document.title, text, parts, names, is_a_call=is_a_call)
    if reading.has_tables or _reports_in_prose(document, reading):
        return reading, True
    figures = (each for each in reading.figures if each.is_guidance and _is_own(each.source, document))
    revisions = (each for each in reading.revisions if each.action or _is_own(each.source, document))
    return replace(reading, figures=tuple(figures), revisions=tuple(revisions)), False


def _reports_in_prose(document: Document, reading: Reading) -> bool:
    # An 8-K's cover only points to its release.
    is_a_cover = document.kind == Document.Kind.FILING and all(each.is_guidance for each in reading.figures)
    if is_a_cover or _AHEAD_OF_RESULTS.search(document.title):
        return False
    return opens_as_results(document) or arrived_as_results(document)


def _is_own(guidance: Source, document: Document) -> bool:
    """In news of a takeover, the expected revenue is as likely the other company's."""
    quote = guidance.quote
    is_named = re.search(_ABOUT_GUIDANCE, document.title, re.I) or re.search("guidance|outlook", quote, re.I)
    is_spoken = document.kind == Document.Kind.TRANSCRIPT or re.search(
        r"(?i)\b(?:we|the company) (?:now )?expects?", quote
    )
    return bool(is_named or (is_spoken and not _A_DEAL.search(document.title + document.text[:300])))


@transaction.atomic
def _store(document: Document, reading: Reading, reports: bool) -> None:
    if FigureReading.objects.filter(document=document, version=VERSION).exists():
        return  # Another process read it meanwhile.
    details = {
        "reports_results": reports,
        "quarter": reading.quarter.quarter,
        "year": reading.quarter.year,
        "end": reading.quarter.end,
        "months": reading.months,
        "withheld": list(reading.withheld),
        "uses_adjusted": reading.uses_adjusted,
        "version": VERSION,
    }
    row, is_new = FigureReading.objects.update_or_create(document=document, defaults=details)
    if not is_new:
        row.figures.filter(reader=RULES).update(superseded=True)
        row.revisions.update(superseded=True)
        _correct_currencies(row)
    row.add_figures([each for each in reading.figures if _fits_a_row(each)], RULES)
    GuidanceRevision.objects.bulk_create(
        GuidanceRevision(
            reading=row,
            measure=each.measure,
            period=each.period.code,
            action=each.action,
            **place_of(each.source),
        )
        for each in reading.revisions
    )
    record("figures.read", document=document.pk, figures=len(reading.figures))


def _fits_a_row(figure: Figure) -> bool:
    return max(map(abs, (figure.amount.low, figure.amount.high, figure.year_ago or ZERO))) < TOO_LARGE


def _correct_currencies(reading: FigureReading) -> None:
    """A model's rows were paid for, so they stay. But it was the rules that read their currency."""
    for row in reading.figures.filter(superseded=False):
        figure = Figure.from_stored(vars(row), span=(row.start, row.end), quote=row.quote)
        phrases = amounts_in(
            row.quote, ranges=row.is_guidance, currency=usual_currency(reading.document.text)
        )
        same = [each.amount for each in phrases if abs(each.amount.middle) == abs(figure.value)]
        if same and all(each.currency not in ("", figure.currency) for each in same):
            reading.figures.filter(pk=row.pk).update(superseded=True)
            reading.add_figures(
                [replace(figure, amount=replace(figure.amount, currency=same[0].currency))], row.reader
            )


def _by_reading(
    model: type[StatedFigure | GuidanceRevision], readings: Sequence[FigureReading]
) -> dict[int, list[Any]]:
    rows = defaultdict(list)
    for row in model.objects.filter(reading__in=readings, superseded=False).order_by("pk").values():
        rows[row["reading_id"]].append(row)
    return rows


def _loaded(row: FigureReading, figures: Sequence[Any], revisions: Iterable[Any]) -> ReadDocument:
    document = row.document
    cited = {"document_id": document.pk, "name": source_of(document, ""), "day": day_of(document)}

    def place(stored: Any) -> dict[str, Any]:
        return {**cited, "span": (stored["start"], stored["end"]), "quote": stored["quote"]}

    reading = Reading(
        Period(QUARTER, row.quarter, row.year, end=row.end, exact=bool(row.end)),
        tuple(Figure.from_stored(each, **place(each)) for each in figures if each["reader"] == RULES),
        tuple(
            Guidance(
                each["measure"],
                Period.from_code(each["period"]),
                Action(each["action"]),
                Source(FoundIn.PROSE, **place(each)),
            )
            for each in revisions
        ),
        tuple(row.withheld),
        row.uses_adjusted,
        row.months,
    )
    proposed = [Figure.from_stored(each, **place(each)) for each in figures if each["reader"] != RULES]
    return ReadDocument(document, reading, proposed, row.reports_results)

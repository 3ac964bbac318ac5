"""Stores the dates that the rules find in documents, and loads them with those that a model found."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from django.db.models import Exists, OuterRef, Q

from audit.base.days import new_york_day
from research.documents.rules.dates import CHANGE, date_terms
from research.documents.schedule import PERIODIC_REPORTS, DatesSaid, Schedule, Standing, schedules
from research.documents.sections import paragraphs
from research.documents.subjects import subjects_of
from research.events.event import Event, Quote, Term
from research.events.kinds import DATES
from research.models import Company, DateReading, Document, StatedEvent
from research.parsed import CELL
from research.text.dates import named_days
from research.text.sentences import sentences

VERSION = 1
"""Of the rules. Raise it when they find more, and stored documents are read again."""
OLDEST = timedelta(days=400)


def read_dates(now: datetime, company: Company | None = None) -> None:
    """Reads the unread documents of the past 400 days, for one company or all."""
    read = DateReading.objects.filter(
        document=OuterRef("document"), company=OuterRef("company"), version=VERSION
    )
    recent = Document.objects.filter(published_at__range=(now - OLDEST, now), needs_reading=True)
    links = Document.companies.through.objects.filter(~Exists(read), document__in=recent)
    for document_id, company_id in list(
        (links.filter(company=company) if company else links).values_list("document", "company")
    ):
        document, subject = Document.objects.get(pk=document_id), Company.objects.get(pk=company_id)
        published = new_york_day(document.published_at or now)
        terms = list(_dates_in(document, subject, published))
        details = {
            "events": [term.to_stored() for term in terms],
            "last_day": max((term.day or published for term in terms), default=None),
            "version": VERSION,
        }
        DateReading.objects.update_or_create(document=document, company=subject, defaults=details)


def schedules_of(companies: Sequence[Company], now: datetime) -> dict[int, dict[str, Schedule]]:
    """Returns each company's schedules, by its id and then by the kind of date."""
    return {pk: schedules(said) for pk, said in _dates_said(companies, now).items()}


def quoted_dates(companies: Sequence[Company], now: datetime) -> dict[int, list[Standing]]:
    """Returns the dates that still stand, from today on, by company id."""
    today = new_york_day(now)
    return {
        pk: [each for schedule in by_kind.values() for each in schedule.dates.values() if each.day >= today]
        for pk, by_kind in schedules_of(companies, now).items()
    }


def _dates_said(companies: Sequence[Company], now: datetime) -> dict[int, list[DatesSaid]]:
    """Returns each company's, by its id, oldest first. The rules add only what a model did not give."""
    # A later report repeats each court date that still stands.
    later_report = Document.objects.filter(
        companies=OuterRef("company"),
        form__in=PERIODIC_REPORTS,
        published_at__gt=OuterRef("document__published_at"),
        published_at__lte=now,
    )
    current = Q(company__in=companies, document__published_at__range=(now - OLDEST, now))
    current &= ~Q(document__form__in=PERIODIC_REPORTS) | Q(~Exists(later_report))
    large = ("document__text", "document__parts")
    said: dict[tuple[int, Document], list[Term]] = {}
    events = StatedEvent.objects.filter(current, superseded=False, details__terms__0__isnull=False)
    for event in events.select_related("document").defer(*large):
        dated = (term for term in Event.from_stored(event.details).terms if term.name in DATES)
        said.setdefault((event.company_id, event.document), []).extend(dated)
    readings = DateReading.objects.filter(current, version=VERSION, last_day__isnull=False)
    for reading in readings.select_related("document").defer(*large):
        terms = said.setdefault((reading.company_id, reading.document), [])
        names, days = {term.name for term in terms}, {term.day for term in terms if term.day}
        guesses = map(Term.from_stored, reading.events)
        terms += [term for term in guesses if term.name not in names and term.day not in days]
    found: dict[int, list[DatesSaid]] = {company.pk: [] for company in companies}
    for company_id, document in sorted(said, key=lambda key: (key[1].published_at or now, key[1].pk)):
        published = new_york_day(document.published_at or now)
        found[company_id].append(DatesSaid(document, published, tuple(said[company_id, document])))
    return found


def _dates_in(document: Document, company: Company, published: date) -> Iterator[Term]:
    text, subject = document.text, subjects_of(document)[company.ticker]
    for paragraph in paragraphs(document):
        words = text[paragraph.start : paragraph.end]
        if paragraph.part.role == "analyst" or not (any(named_days(words)) or CHANGE.search(words)):
            continue
        for start, end in sentences(text, paragraph.start, paragraph.end):
            sentence = Quote(text[start:end], (start, end))
            terms = [] if CELL in sentence.words else date_terms(sentence, published)
            if terms and subject.concerns(start, end):
                yield from terms

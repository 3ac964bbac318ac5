"""Runs the model over unread sections in parallel, and saves each as it is read."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from audit import gateway
from audit.base.days import new_york_day
from audit.log import record
from audit.model_io import Cause, Failure, Reply
from audit.replies import Unreadable
from research.documents import model_reader
from research.documents.sections import Section, sections
from research.documents.stated_events import replace_guesses
from research.documents.store import CODE
from research.documents.subjects import Subject, subjects_of
from research.financials.figure import Figure
from research.models import Document, FigureReading, Reading, Signal
from research.trading_days import fresh_since

MAX_TRIES = 3
"""Of one section: in all for a reply that cannot be read, and each day for a provider's fault.
Being turned away costs nothing, and is not counted."""
MAX_OUTAGES = 3
"""In one run, after which the rest waits for the next."""
UNREADABLE = "unreadable"
TRY_ANOTHER = "Set FINAGENT_MODEL_READER to try another."


@dataclass(frozen=True)
class Job:
    """One call: a section, and the companies for which it is still unread."""

    section: Section
    subjects: tuple[Subject, ...]
    backlog: bool
    failures: tuple[str, ...]

    @property
    def document(self) -> Document:
        return self.subjects[0].document

    def readings(self) -> list[Reading]:
        companies = [subject.company for subject in self.subjects]
        return list(Reading.objects.filter(document=self.document, company__in=companies))


class Brake:
    """Ends a run once more calls would only fail in the same way."""

    def __init__(self) -> None:
        self.failure: Failure | None = None
        self._outages = 0
        self._lock = threading.Lock()

    def note(self, failure: Failure) -> None:
        with self._lock:
            self._outages += 1
            # After one timeout, each further call could hold up the look for as long again.
            if self._outages >= MAX_OUTAGES or failure.cause != Cause.PROVIDER:
                self.failure = failure


def read_documents(
    ids: list[int], due: Q, as_of: datetime, on_progress: Callable[[str, int, int], None] | None
) -> None:
    """Has the model read the documents' unread sections. `due` selects the readings that are wanted."""
    documents = Document.objects.prefetch_related("companies").in_bulk(ids)
    plans = {pk: _sections_by_company(documents[pk]) for pk in ids}
    jobs = [job for pk in ids for job in _jobs(plans[pk], due, fresh_since(as_of))]
    brake, done = Brake(), 0
    pool = ThreadPoolExecutor(settings.FINAGENT_READER_PARALLEL, thread_name_prefix="reader")
    try:
        # The backlog waits its turn, so that it cannot spend what a fresh document needs.
        for backlog in (False, True):
            futures = {pool.submit(_work, job, brake): job for job in jobs if job.backlog == backlog}
            for future in as_completed(futures):
                future.result()
                done += 1
                if on_progress and not brake.failure:
                    on_progress(futures[future].document.title, done, len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)
    for pk in ids:
        _close(plans[pk])
    if brake.failure:
        Reading.objects.filter(document__in=ids, state=Reading.State.WAITING).update(
            error=brake.failure.detail
        )


def _sections_by_company(document: Document) -> dict[Subject, list[Section]]:
    """Returns the sections to read for each company, leaving out those that do not name it."""
    cut = sections(document, settings.FINAGENT_READER_SECTION_CHARACTERS)
    return {
        subject: [
            section for section in cut if subject.throughout or subject.named_in(section.start, section.end)
        ]
        for subject in subjects_of(document).values()
    }


def _jobs(plan: dict[Subject, list[Section]], due: Q, fresh: datetime) -> list[Job]:
    document = next(iter(plan)).document
    # The call that is due for one company serves every holding that the document names.
    wanted = Reading.objects.filter(due | Q(company__holding__isnull=False), document=document)
    readings = {reading.company_id: reading for reading in wanted.filter(state=Reading.State.WAITING)}
    readers: dict[Section, list[Subject]] = {}
    for subject, own in plan.items():
        reading = readings.get(subject.company.pk)
        for section in own:
            if reading and section.name not in reading.sections_read:
                readers.setdefault(section, []).append(subject)
    backlog = not document.published_at or document.published_at < fresh
    return [
        Job(
            section,
            tuple(subjects),
            backlog,
            tuple(readings[subjects[0].company.pk].failures.get(section.name, ())),
        )
        for section, subjects in readers.items()
    ]


def _work(job: Job, brake: Brake) -> None:
    failures, today = list(job.failures), new_york_day(timezone.now()).isoformat()
    try:
        while not brake.failure and max(failures.count(UNREADABLE), failures.count(today)) < MAX_TRIES:
            outcome = gateway.call(
                model_reader.request_for(job.section, job.subjects, failures.count(UNREADABLE), job.backlog)
            )
            if isinstance(outcome, Failure):
                brake.note(outcome)
                if _is_outage(outcome):
                    _note_failure(
                        job, failures if outcome.turned_away else [*failures, today], outcome.detail
                    )
                return None
            try:
                return _store(job, outcome, model_reader.check_reply(outcome, job.section, job.subjects))
            except Unreadable as cause:
                failures.append(UNREADABLE)
                _note_failure(job, failures, f"The model's reply could not be used: {cause}. {TRY_ANOTHER}")
    finally:
        connection.close()


def _is_outage(failure: Failure) -> bool:
    return failure.cause in (Cause.PROVIDER, Cause.DEADLINE)


@transaction.atomic
def _note_failure(job: Job, failures: list[str], error: str) -> None:
    for reading in job.readings():
        reading.failures[job.section.name] = failures
        reading.error = error
        reading.save()


@transaction.atomic
def _store(job: Job, reply: Reply, checked: model_reader.Checked) -> None:
    document, section = job.document, job.section
    # Only invented quotes, or silence on a company's own report, is a failed reading: the rules' one stands.
    came_to_nothing = not checked.kept and (checked.dropped or document.kind in Document.OWN_KINDS)
    # Another process may have read it meanwhile.
    unread = [reading for reading in job.readings() if section.name not in reading.sections_read]
    if unread:
        _store_figures(document, checked.figures, reply.model)
    for reading in unread:
        earlier = Signal.objects.filter(document=document, company=reading.company_id).exclude(reader=CODE)
        if not came_to_nothing:
            earlier.filter(start__range=(section.start, section.end - 1)).update(superseded=True)
        Signal.objects.bulk_create(
            extract.as_signal(document, subject.company, reply.model)
            for subject, extract in checked.kept
            if subject.company.pk == reading.company_id
        )
        events = [event for subject, event in checked.events if subject.company.pk == reading.company_id]
        if events:
            replace_guesses(document, reading.company, events, reply.model)
        reading.sections_read.append(section.name)
        reading.dropped += len(checked.dropped)
        reading.save()
    record(
        "document.read",
        document=document.pk,
        section=section.name,
        reader=reply.model,
        kept=len(checked.kept),
        dropped=checked.dropped,
        events=len(checked.events),
        figures=len(checked.figures),
        refused_figures=checked.refused_figures,
    )


def _store_figures(document: Document, figures: list[Figure], model: str) -> None:
    """The rules fill in the reading's other fields when they get to the document."""
    if figures:
        unread = {"reports_results": False, "uses_adjusted": False, "version": 0}
        FigureReading.objects.get_or_create(document=document, defaults=unread)[0].add_figures(figures, model)


@transaction.atomic
def _close(plan: dict[Subject, list[Section]]) -> None:
    for subject, own in plan.items():
        waiting = Reading.objects.filter(
            document=subject.document, company=subject.company, state=Reading.State.WAITING
        )
        for reading in waiting:
            left = [section.name for section in own if section.name not in reading.sections_read]
            if not left:
                waiting.update(state=Reading.State.READ, error="")
            elif all(reading.failures.get(name, []).count(UNREADABLE) >= MAX_TRIES for name in left):
                waiting.update(state=Reading.State.GIVEN_UP)

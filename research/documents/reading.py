"""Reads each stored document once for each of its companies.

The rules read first, since they are free and cannot fail. A model then replaces their signals section
by section, so a crash, an outage or the cap loses nothing and leaves no document blank.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from audit import routing
from audit.log import record
from audit.model_io import RULES
from research.documents.rules.events import VERSION, events_by_rules
from research.documents.rules.reader import read_by_rules
from research.documents.stated_events import replace_guesses
from research.documents.subjects import Subject, subjects_of
from research.models import Company, Document, Reading, Signal, StatedEvent
from research.models.documents import visible_at
from research.trading_days import fresh_since

ReadingProgress = Callable[[str, int, int], None]

MAX_DOCUMENTS = 500
"""For a model in one run, which holds their text in memory."""
EVENTS_LAST = timedelta(days=400)
"""A takeover may be pending this long, so newer rules read back this far."""


def read_pending(
    company: Company | None,
    as_of: datetime,
    on_progress: ReadingProgress | None = None,
    *,
    by_model: bool = True,
    since: datetime | None = None,
) -> tuple[str, ...]:
    """Reads what was public at `as_of` about a company, or about every holding. Returns the gaps.

    A document that waits for a model is a gap if it is fresh, or was published after `since`.
    """
    concerned = Q(company=company) if company else Q(company__holding__isnull=False)
    due = concerned & visible_at(as_of, "document__")
    _read_by_rules(due)
    if not by_model or routing.uses_rules("reader"):
        return _empty_documents(due, as_of)
    _read_by_model(due, as_of, on_progress)
    return (*_unread_gaps(due, as_of, since), *_empty_documents(due, as_of))


def gave_nothing(document: Document) -> bool:
    """Whether a company's own release or call has been read and gave no signal."""
    return _empty(Q(document=document)).exists()


def _empty(due: Q) -> QuerySet[Reading]:
    signals = Signal.objects.filter(document=OuterRef("document"), superseded=False)
    own = Q(document__kind__in=(Document.Kind.RELEASE, Document.Kind.TRANSCRIPT))
    return Reading.objects.filter(due, own, ~Exists(signals))


def _empty_documents(due: Q, as_of: datetime) -> tuple[str, ...]:
    """Returns a gap for each new release or call that gave no signal, since its silence means nothing."""
    since = fresh_since(as_of)
    new = Q(document__published_at__gte=since) | Q(document__fetched_at__range=(since, as_of))
    titles = _empty(due & new).order_by("document").values_list("document__title", flat=True)
    return tuple(
        f"Documents: nothing could be read from “{title}”. Open it yourself."
        for title in dict.fromkeys(titles)
    )


def unread_by_model(due: Q, as_of: datetime, since: datetime | None = None) -> QuerySet[Reading]:
    """Returns the fresh documents that no model has read, and those after `since` that one has yet to try."""
    news = Q(document__published_at__gte=fresh_since(as_of))
    if since:
        news |= Q(document__published_at__gte=since, state=Reading.State.WAITING)
    unread = Reading.objects.filter(due, news, document__published_at__lte=as_of)
    return unread.exclude(state=Reading.State.READ)


def _unread_gaps(due: Q, as_of: datetime, since: datetime | None) -> tuple[str, ...]:
    errors = list(unread_by_model(due, as_of, since).values_list("error", flat=True))
    if not errors:
        return ()
    counted = "a new document" if len(errors) == 1 else f"{len(errors)} new documents"
    return (f"Documents: only the rules, and no model, read {counted}. {max(errors)}".strip(),)


def read_now(
    documents: Iterable[Document], named: Company | None, on_progress: ReadingProgress | None = None
) -> str:
    """Read what the owner just handed in. Returns why a model could not, if one could not."""
    due = Q(document__in=list(documents))
    _read_by_rules(due)
    if routing.uses_rules("reader"):
        return ""
    due &= Q(company__holding__isnull=False) | Q(company=named) | Q(document__kind__in=Document.OWN_KINDS)
    _read_by_model(due, timezone.now(), on_progress)
    unread = Reading.objects.filter(due).exclude(state=Reading.State.READ)
    return max(unread.values_list("error", flat=True), default="")


def _read_by_rules(due: Q) -> None:
    read = Reading.objects.filter(document=OuterRef("document"), company=OuterRef("company"))
    is_outdated = Q(document__fetched_at__gte=timezone.now() - EVENTS_LAST) & Exists(
        read.filter(events_version__lt=VERSION)
    )
    links = Document.companies.through.objects.filter(due, document__needs_reading=True)
    for document_id in set(links.filter(~Exists(read) | is_outdated).values_list("document", flat=True)):
        for subject in subjects_of(Document.objects.get(pk=document_id)).values():
            is_reread = Reading.objects.filter(document=subject.document, company=subject.company).exists()
            if not is_reread:
                _read_signals(subject)
            _guess_events(subject, is_reread)


def _read_signals(subject: Subject) -> None:
    document, company = subject.document, subject.company
    signals = [found.as_signal(document, company, RULES) for found in read_by_rules(subject)]
    with transaction.atomic():
        if Reading.objects.get_or_create(document=document, company=company)[1]:
            Signal.objects.bulk_create(signals)
            record(
                "document.read", ticker=company.ticker, document=document.pk, reader=RULES, kept=len(signals)
            )


def _guess_events(subject: Subject, is_reread: bool) -> None:
    """Replaces what older rules guessed, and leaves a model's events standing."""
    pair = {"document": subject.document, "company": subject.company}
    events = [replace(event, is_reread=is_reread) for event in events_by_rules(subject)]
    with transaction.atomic():
        is_due = Reading.objects.filter(**pair, events_version__lt=VERSION).update(events_version=VERSION)
        if is_due and not StatedEvent.objects.filter(**pair).exclude(reader=RULES).exists():
            replace_guesses(subject.document, subject.company, events, RULES)


def _read_by_model(due: Q, as_of: datetime, on_progress: ReadingProgress | None) -> None:
    models = ", ".join(routing.models_for("reader"))
    untried = Q(state=Reading.State.GIVEN_UP) & ~Q(tried_by=models)
    waiting = Reading.objects.filter(due, Q(state=Reading.State.WAITING) | untried)
    newest_first = waiting.order_by(F("document__published_at").desc(nulls_last=True))
    if ids := list(dict.fromkeys(newest_first.values_list("document", flat=True)))[:MAX_DOCUMENTS]:
        from research.documents import model_run  # It loads pydantic.

        unfinished = Reading.objects.filter(document__in=ids).exclude(state=Reading.State.READ)
        unfinished.exclude(tried_by=models).update(state=Reading.State.WAITING, failures={}, tried_by=models)
        model_run.read_documents(ids, due, as_of, on_progress)

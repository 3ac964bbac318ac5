"""Reads stored documents into the plain values that the materiality rules take."""

from datetime import datetime

from django.db.models import Prefetch

from audit.base.days import new_york_day
from debate.decisions.materiality import Publication
from research.documents.citations import origin_of
from research.documents.evidence import signal_fact
from research.models import Company, Document, Signal
from research.models.documents import about


def fresh_publications(company: Company, since: datetime, as_of: datetime) -> tuple[Publication, ...]:
    marked = Signal.objects.filter(company=company, type=Signal.Type.FACT, material=True, superseded=False)
    documents = (
        Document.objects.filter(about(company), published_at__range=(since, as_of))
        .defer("text", "parts")
        .prefetch_related(Prefetch("signals", marked.order_by("-importance", "id")))
        .order_by("id")
    )
    return tuple(
        Publication(
            key=f"story:{document.story}" if document.story else f"document:{document.pk}",
            document_id=document.pk,
            kind=document.kind,
            title=document.title,
            origin=origin_of(document, company),
            form=document.form,
            items=tuple(document.items),
            date=new_york_day(document.published_at or as_of),
            marked=tuple(
                signal_fact(signal, company, signal.importance) for signal in document.signals.all()
            ),
        )
        for document in documents
    )


def has_filing_record(company: Company, as_of: datetime) -> bool:
    filed = company.documents.filter(kind__in=[Document.Kind.FILING, Document.Kind.RELEASE])
    return filed.exclude(published_at__gt=as_of).exists()

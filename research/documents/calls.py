"""Tells whether the earnings call that goes with a company's latest results is still awaited."""

from datetime import datetime, timedelta

from django.conf import settings

from audit.base.days import new_york_day
from research.documents.announcements import opens_as_results, reports_results
from research.models import Company, Document
from research.models.documents import about

TRANSCRIPT_WITHIN = timedelta(days=14)
SAME_RESULTS = timedelta(days=6)
"""The 8-K may follow the call by four business days."""


def results_without_call(company: Company, as_of: datetime) -> datetime | None:
    """Returns when the company published results in the last two weeks, unless their call is stored."""
    span = (as_of - TRANSCRIPT_WITHIN - SAME_RESULTS, as_of)
    own = Document.objects.filter(about(company), kind__in=Document.OWN_KINDS, published_at__range=span)
    released: list[datetime] = []
    called: list[datetime] = []
    for document in own.defer("text", "parts"):
        assert document.published_at
        if document.kind != Document.Kind.TRANSCRIPT:
            if reports_results(document):
                released.append(document.published_at)
        elif opens_as_results(document) or reports_results(document):  # It need not repeat the figures.
            called.append(document.published_at)
    if not released or (latest := max(released)) < as_of - TRANSCRIPT_WITHIN:
        return None
    return None if called and max(called) >= latest - SAME_RESULTS else latest


def call_gaps(company: Company, as_of: datetime) -> tuple[str, ...]:
    if not (reported := results_without_call(company, as_of)):
        return ()
    if settings.ALPHAVANTAGE_API_KEY:
        remedy = "No transcript has arrived."
    else:
        remedy = "Transcripts need a free Alpha Vantage key: run `finagent init`."
    return (f"Earnings call: none was read with the results of {new_york_day(reported)}. {remedy}",)

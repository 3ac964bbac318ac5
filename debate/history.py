"""Queries a holding's earlier debates, for triage and for reuse."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from audit.routing import current_routes
from debate.decisions.triage import PastDebate
from debate.models import Debate
from research.models import Company

# Longer than any event stays fresh, holidays included.
LOOK_BACK = timedelta(days=14)
PRESENT = timedelta(hours=1)


def is_historical(as_of: datetime | None) -> bool:
    """Whether `as_of` is over an hour from now. Such a run is kept apart from the live record."""
    return as_of is not None and abs(timezone.now() - as_of) > PRESENT


def past_debates(company: Company, as_of: datetime, *, historical: bool) -> list[PastDebate]:
    debates = _debates(company, historical).filter(as_of__gte=as_of - LOOK_BACK, closed_at__isnull=False)
    if historical:
        debates = debates.filter(as_of__lte=as_of)
    rules_only_now = Debate(routes=current_routes()).rules_only
    return [
        PastDebate(debate.event_keys, conclusive=debate.verdict.strength != "inconclusive")
        for debate in debates.select_related("verdict")
        # What only the rules have seen is still fresh to a model.
        if rules_only_now or not debate.rules_only
    ]


def debate_to_reuse(company: Company, pool_hash: str, *, historical: bool) -> Debate | None:
    """A debate that is running now, or a conclusive one on the same pool by the same models."""
    debates = _debates(company, historical).order_by("-id")
    running = debates.filter(closed_at=None)
    if debate := (running.filter(pool__hash=pool_hash) if historical else running).first():
        return debate
    concluded = debates.filter(pool__hash=pool_hash).exclude(verdict__strength="inconclusive")
    routes = current_routes()
    return next((debate for debate in concluded if debate.routes == routes), None)


def _debates(company: Company, historical: bool) -> QuerySet[Debate]:
    return Debate.objects.filter(company=company, historical=historical)

"""Retries the judge on briefings for which it failed. The personas are not paid for twice."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet

from audit import gateway
from audit.budget import debate_cost, release_unused
from briefings.conclusion import announce
from briefings.gates import judge_and_trim
from briefings.judge import judge_of, judge_reservations
from briefings.models import Briefing
from briefings.vote import JudgeRun, outcome_of
from debate.models import Debate
from research.models import Company

WAITS = (timedelta(minutes=10), timedelta(hours=1), timedelta(hours=4))
"""The delay from the briefing to each automatic retry of the judge."""
STILL_NEWS = timedelta(hours=24)


def debates_due_a_retry(now: datetime) -> Iterator[Debate]:
    for briefing in _waiting(now).annotate(retries=Max("judgements__hearing")).order_by("id"):
        if briefing.retries < len(WAITS) and now >= briefing.created_at + WAITS[briefing.retries]:
            yield briefing.debate


due_a_hearing = debates_due_a_retry


def debate_awaiting_judge(company: Company, now: datetime) -> Debate | None:
    briefing = _waiting(now).filter(debate__company=company).first()
    return briefing.debate if briefing else None


def retry_judge(debate: Debate, keep_usd: Decimal = Decimal(0)) -> Decimal:
    """Asks the judge again and returns the cost: zero if it has already scored or was never asked.

    Safe to run twice at once.
    """
    # One query, so that the outcome and the count are from the same moment.
    briefing = Briefing.objects.annotate(retries=Max("judgements__hearing")).get(debate=debate)
    if briefing.outcome != Briefing.Outcome.UNJUDGED or briefing.retries is None:
        return Decimal(0)
    hearing = briefing.retries + 1
    composition = briefing.composition()
    runs: tuple[JudgeRun, ...]
    gateway.warm_up(["judge"])
    if refusal := gateway.admit(judge_reservations(debate, hearing), keep_usd):
        runs = (JudgeRun(error=refusal.detail),)
    else:
        composition, runs = judge_and_trim(composition, judge_of(debate, hearing))

    with transaction.atomic():
        if briefing.judgements.filter(hearing=hearing).exists():
            return Decimal(0)
        release_unused(debate.pk)
        before = briefing.cost_usd
        briefing.outcome, briefing.reason = outcome_of(debate.verdict.ruling(), runs)
        briefing.cost_usd = debate_cost(debate.pk)
        if composition != briefing.composition():
            briefing.text, briefing.content = composition.text, composition.to_json()
        briefing.save(update_fields=["outcome", "reason", "cost_usd", "text", "content"])
        announce(briefing, runs, hearing)
    return briefing.cost_usd - before


hear_again = retry_judge


def _waiting(now: datetime) -> QuerySet[Briefing]:
    """Returns recent live briefings whose judge failed, and whose company has had no later debate."""
    later = Debate.objects.filter(
        company=OuterRef("debate__company"), historical=False, pk__gt=OuterRef("debate")
    )
    return Briefing.objects.filter(
        ~Exists(later),
        outcome=Briefing.Outcome.UNJUDGED,
        judgements__isnull=False,
        debate__historical=False,
        created_at__gt=now - STILL_NEWS,
    )

"""Retries the judge on briefings for which it failed. The personas are not paid for twice."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from audit import gateway, refusals
from audit.budget import debate_cost, release_unused
from audit.model_io import Refusal
from audit.models import Event, ModelCall
from audit.routing import models_for
from briefings.conclusion import announce
from briefings.gates import judge_and_trim
from briefings.judge import judge_of, judge_reservations
from briefings.models import Briefing
from briefings.vote import JudgeRun, outcome_of
from debate.decisions.outcomes import Outcome
from debate.history import refusal_in
from debate.models import Debate
from research.models import Company

WAITS = (timedelta(minutes=10), timedelta(hours=1), timedelta(hours=4))
"""The delay from the briefing to each automatic retry of the judge."""
STILL_NEWS = timedelta(hours=24)
TIME_TO_MEND = timedelta(days=7)
"""For this long, a judge that its provider refused is asked again, since the owner may have mended it."""


def debates_due_a_retry(now: datetime) -> Iterator[Debate]:
    for briefing in _waiting(now).annotate(retries=Max("judgements__hearing")).order_by("id"):
        if briefing.retries < len(WAITS):
            due = now >= briefing.created_at + WAITS[briefing.retries]
        else:
            heard = Event.objects.filter(debate_id=briefing.debate_id, kind="briefing")
            rested = not heard.filter(at__gt=now - WAITS[-1]).exists()
            due = rested and refusal_in(briefing.debate, ["judge"]) is not None
        if due and briefing.created_at > now - TIME_TO_MEND:
            yield briefing.debate


def debate_awaiting_judge(company: Company, now: datetime) -> Debate | None:
    if not Briefing.objects.filter(debate__company=company, outcome=Outcome.UNJUDGED).exists():
        return None  # As at nearly every look, and far quicker to ask.
    briefing = _waiting(now).filter(debate__company=company).first()
    return briefing.debate if briefing else None


def retry_judge(debate: Debate, keep_usd: Decimal = Decimal(0)) -> Decimal:
    """Asks the judge again and returns the cost: zero if it has already scored or was never asked.

    Safe to run twice at once.
    """
    # One query, so that the outcome and the count are from the same moment.
    briefing = Briefing.objects.annotate(retries=Max("judgements__hearing")).get(debate=debate)
    if briefing.outcome != Outcome.UNJUDGED or briefing.retries is None:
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


def _waiting(now: datetime) -> QuerySet[Briefing]:
    """Returns recent live briefings whose judge failed, and whose company has had no later debate.

    One whose judge was refused waits for longer, and for as long as the refusal stands.
    """
    calls = ModelCall.objects.filter(slot="judge", refusal__in=list(Refusal))
    refused = Q(debate__in=calls.values("debate_id"))
    if not any(each.model in models_for("judge") for each in refusals.standing(now)):
        refused &= Q(created_at__gt=now - TIME_TO_MEND)
    later = Debate.objects.filter(
        company=OuterRef("debate__company"), historical=False, pk__gt=OuterRef("debate")
    )
    return Briefing.objects.filter(
        ~Exists(later),
        Q(created_at__gt=now - STILL_NEWS) | refused,
        outcome=Outcome.UNJUDGED,
        judgements__isnull=False,
        debate__historical=False,
    )

"""Ends a debate: the rulebook, the briefing, the judge."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from audit.budget import debate_cost, release_unused
from briefings.compose import Composition, compose
from briefings.judge import has_judge, judge
from briefings.models import Briefing, Judgement
from briefings.notifications.outbox import queue_briefing
from briefings.vote import JudgeRun, outcome_of
from debate.decisions.review import Review
from debate.decisions.rulebook import Ruling
from debate.models import Debate
from debate.records import log, save_verdict


def conclude(debate_id: int) -> Briefing:
    """Safe to repeat, and to run twice at once: there is one verdict, one judge's bill and one briefing."""
    if briefing := Briefing.objects.filter(debate_id=debate_id).first():
        return briefing
    debate = Debate.objects.select_related("company", "pool").get(pk=debate_id)
    ruling = save_verdict(debate).ruling()
    opinions = {opinion.persona: opinion.review() for opinion in debate.opinions_in_order()}
    composition = draft(debate, ruling, opinions)
    runs = judge(debate, composition.text) if ruling.passes and has_judge(debate) else []
    abstentions = [opinion.abstention for opinion in opinions.values() if opinion.abstention]
    outcome, reason = outcome_of(ruling, runs, abstentions=abstentions, failed_checks=debate.failed_checks)

    with transaction.atomic():
        if not Debate.objects.filter(pk=debate_id, closed_at=None).update(closed_at=timezone.now()):
            return Briefing.objects.get(debate_id=debate_id)
        release_unused(debate_id)
        briefing = Briefing.objects.create(
            debate=debate,
            outcome=outcome,
            reason=reason,
            text=composition.text,
            content=composition.to_json(),
            cost_usd=debate_cost(debate_id),
        )
        announce(briefing, runs)
    return briefing


def draft(debate: Debate, ruling: Ruling, opinions: Mapping[str, Review]) -> Composition:
    return compose(
        debate.subject,
        ruling,
        opinions,
        debate.evidence(),
        [event["text"] for event in debate.events],
        debate.pool.gaps,
        told=debate.told(),
        rules_only=debate.rules_only,
    )


def announce(briefing: Briefing, runs: Sequence[JudgeRun], hearing: int = 0) -> None:
    """Stores the judge's runs, logs the outcome and queues any push, in the caller's transaction."""
    judged = [asdict(run) for run in runs]
    Judgement.objects.bulk_create(
        Judgement(briefing=briefing, hearing=hearing, run=number, **run) for number, run in enumerate(judged)
    )
    told = {"outcome": briefing.outcome, "reason": briefing.reason, "text": briefing.text}
    log(briefing.debate, "briefing", **told, judge_runs=judged)
    queue_briefing(briefing)

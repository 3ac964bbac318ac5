"""Whether the day's budget can still pay for a debate, and reserving it."""

from datetime import datetime
from decimal import Decimal

from django.conf import settings
from django.utils import timezone

from audit import gateway, routing
from audit.base.days import new_york_day
from audit.budget import dollars, postpone, remaining_on, remaining_today
from audit.model_io import Failure
from audit.pricing import shared_holds
from audit.routing import current_routes
from briefings.judge import judge_reservations, longest_judging
from debate.models import Debate, Pool
from debate.panel.personas import first_turns
from debate.records import log
from research.models import Company

EXTRA_TIME_NEAR_THE_CAP = 2
"""As a multiple of the usual deadline."""


def why_no_debate_fits(at: datetime) -> str:
    """Returns why the budget cannot cover a debate, or "" if it can. Rules and local models always fit."""
    left, needed = remaining_on(new_york_day(at)), _smallest_reservation()
    if needed <= left:
        return ""
    return (
        f"The daily budget cannot cover another debate: {dollars(left)} of "
        f"{dollars(settings.FINAGENT_DAILY_BUDGET_USD)} is left, and one needs at least {dollars(needed)}."
    )


def _smallest_reservation() -> Decimal:
    """What a debate on an empty pool would have to reserve."""
    debate = Debate(company=Company(), pool=Pool(items=[]), routes=current_routes(), deadline=timezone.now())
    requests = [*first_turns(debate), *judge_reservations(debate)]
    plans = [(request, routing.route(request.slot, request.temperature_zero)[0]) for request in requests]
    return sum(shared_holds(plans), Decimal(0))


def admit_debate(debate: Debate, keep_usd: Decimal = Decimal(0)) -> Failure | None:
    """Reserves the calls that a debate still needs. If they will have to take turns, it gets more time."""
    answered = set(debate.opinions.values_list("persona", flat=True))
    turns = [turn for turn in first_turns(debate) if turn.slot not in answered]
    if not (requests := [*turns, *judge_reservations(debate)]):
        return None
    if refusal := gateway.admit(requests, keep_usd, shared=True):
        return refusal
    if sum(map(gateway.worst_case, turns[1:])) > remaining_today():
        debate.deadline += (debate.deadline - timezone.now()) * EXTRA_TIME_NEAR_THE_CAP
        debate.save(update_fields=["deadline"])
        postpone(debate.pk, debate.deadline + longest_judging())
        log(debate, "debate.extended", deadline=debate.deadline)
    return None

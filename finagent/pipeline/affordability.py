"""Whether the day's budget can still pay for a debate."""

from datetime import datetime
from decimal import Decimal

from django.conf import settings
from django.utils import timezone

from audit import routing
from audit.base.days import new_york_day
from audit.budget import dollars, remaining_on
from audit.routing import current_routes
from briefings.judge import judge_reservations
from debate.models import Debate, Pool
from debate.panel.personas import first_turns
from research.models import Company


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
    debate = Debate(company=Company(), pool=Pool(), routes=current_routes(), deadline=timezone.now())
    requests = [*first_turns(debate), *judge_reservations(debate)]
    costs = (routing.route(r.slot, r.temperature_zero)[0].worst_case(r) for r in requests)
    return sum(costs, Decimal(0))

"""One round over some holdings: look at each, then debate those that need it, one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from celery import Celery
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from audit import gateway
from audit.days import new_york_day
from audit.errors import UserError
from audit.exchange import PERSONA_SLOTS
from briefings.judge import judge_reservations
from briefings.told import last_told
from debate.gathering import Look, look_at
from debate.history import debate_to_reuse, past_debates
from debate.models import Check, Debate
from debate.personas import first_turns
from debate.pool import FrozenPool, freeze
from debate.records import save_check, save_debate
from debate.triage import Triage, priority, triage
from finagent.chord import in_process_app, start_chord, wait_for
from research.models import Company
from research.portfolio.positions import weights
from research.trading_days import fresh_since

# An as-of time this near to now is now. Any other makes a historical run, which is kept apart.
PRESENT = timedelta(hours=1)


class Progress:
    """Hears how a round is going. This one tells nobody."""

    def looking(self, company: Company) -> None: ...

    def reading(self, title: str, done: int, total: int) -> None: ...

    def debating(self, debate: Debate) -> None: ...


def run_round(
    companies: Sequence[Company],
    as_of: datetime | None = None,
    *,
    named: bool = False,
    get_app: Callable[[], Celery] = in_process_app,
    progress: Progress | None = None,
) -> list[Check]:
    """One Check for each company, in the order given. `named` debates even what triage finds quiet."""
    progress = progress or Progress()
    historical = as_of is not None and abs(timezone.now() - as_of) > PRESENT
    looks = []
    for company in companies:
        progress.looking(company)
        looks.append(look_at(company, as_of, progress.reading))

    weight = weights(as_of or timezone.now())

    def urgency(look: Look) -> tuple[float, float]:
        return priority(_triage(look, named, historical).events, weight.get(look.company.ticker, 0.0))

    checks = {}
    for look in sorted(looks, key=urgency, reverse=True):
        check = checks[look.company.pk] = take_up(look, named=named, historical=historical)
        if check.debate and not check.debate.closed_at:
            if not check.reused:
                start_chord(get_app(), check.debate)
            wait_for(check.debate, progress.debating)
    return [checks[company.pk] for company in companies]


def take_up(look: Look, *, named: bool, historical: bool) -> Check:
    """Decides what becomes of one look, and opens its debate if it gets one."""
    if _triage(look, named, historical).outcome == "debate":
        gateway.warm_up((*PERSONA_SLOTS, "judge"))  # Slow imports must not eat the deadline.
    # One transaction, so that a manual run and a scheduled one cannot both open the debate.
    with transaction.atomic():
        decision = _triage(look, named, historical)
        if decision.outcome != "debate":
            return save_check(look, decision, historical=historical)
        pool = _freeze(look)
        try:
            debate = debate_to_reuse(look.company, pool.hash, historical=historical)
            debate = debate or _open(look, pool, decision, historical)
        except UserError as refusal:
            refused = replace(decision, outcome="not_checked", reason=str(refusal))
            return save_check(look, refused, historical=historical)
        return save_check(look, decision, historical=historical, debate=debate)


def _triage(look: Look, named: bool, historical: bool) -> Triage:
    return triage(look.situation, past_debates(look.company, look.as_of, historical=historical), named=named)


def _freeze(look: Look) -> FrozenPool:
    return freeze(
        str(look.company),
        look.findings,
        look.situation.events,
        as_of=new_york_day(look.as_of),
        since=new_york_day(fresh_since(look.as_of)),
        tokens=settings.FINAGENT_POOL_TOKENS,
    )


@transaction.atomic
def _open(look: Look, pool: FrozenPool, decision: Triage, historical: bool) -> Debate:
    """Raises UserError, and leaves no row, unless it is safe and every first call can be paid for."""
    if look.unsafe:
        raise UserError(look.unsafe)
    told = last_told(look.company, look.as_of, historical=historical)
    debate = save_debate(look, pool, decision, told, historical=historical)
    requests = [*first_turns(debate), *judge_reservations(debate)]
    if requests and (refusal := gateway.admit(requests)):
        raise UserError(refusal.detail)
    return debate

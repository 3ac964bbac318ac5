"""One round over some holdings: look at each, then debate those that need it, one at a time."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from celery import Celery
from django.db import transaction
from django.utils import timezone

from audit import gateway
from audit.base.memo import remembering
from audit.base.threads import ahead
from audit.log import record
from audit.model_io import PERSONA_SLOTS, Cause
from briefings.judge_retry import debate_awaiting_judge
from briefings.last_told import last_told
from debate.decisions.outcomes import NotChecked, Outcome
from debate.decisions.pool import FrozenPool
from debate.decisions.triage import Situation, Triage, priority, triage
from debate.history import debate_to_reuse, is_historical, past_debates
from debate.inputs.event_search import take_in_portfolio_events
from debate.inputs.gather import freeze_look, look_at
from debate.look import Look
from debate.models import Check, Debate
from debate.records import save_check, save_debate
from finagent.pipeline.affordability import admit_debate
from finagent.pipeline.chord import in_process_app, start_chord
from finagent.pipeline.recovery import wait_for
from research.findings import Findings
from research.market.prices import refresh_all_prices
from research.models import Company, Holding
from research.portfolio.moves import refresh_market_days
from research.portfolio.positions import weights
from research.trading_days import last_close

logger = logging.getLogger(__name__)

LOOKS_AT_ONCE = 6
"""Enough to keep the services' rate limits filled."""


class Progress:
    """Callbacks for a round's progress. This base class ignores them."""

    def looking(self, company: Company) -> None: ...

    def reading(self, title: str, done: int, total: int) -> None: ...

    def debating(self, debate: Debate) -> None: ...

    def checked(self, check: Check) -> None: ...


@dataclass(frozen=True)
class Limits:
    """The schedule's restrictions on a round. A round that the owner asks for has none."""

    deferred: Mapping[str, str] = field(default_factory=dict)
    """Tickers that may not be debated now, and why."""
    keep_usd: Decimal = Decimal(0)
    amend: Callable[[Look], Look] = lambda look: look
    causes: Mapping[str, str] = field(default_factory=dict)
    """The `NotChecked` code of each deferral."""
    by_model: bool = True
    """False has the rules alone read new documents."""


NO_LIMITS = Limits()
REFUSALS = {
    Cause.BUDGET: NotChecked.BUDGET,
    Cause.PAUSED: NotChecked.PAUSED,
    Cause.PROVIDER: NotChecked.PROVIDER,
}


class _Refused(Exception):
    def __init__(self, reason: str, cause: str) -> None:
        self.reason, self.cause = reason, cause


def run_round(
    companies: Sequence[Company],
    as_of: datetime | None = None,
    *,
    named: bool = False,
    get_app: Callable[[], Celery] = in_process_app,
    progress: Progress | None = None,
    limits: Limits = NO_LIMITS,
) -> list[Check]:
    """Checks each company, and returns one Check for each, in the order given.

        first of all:       every holding's prices
        several at once:    look_at -> triage -> quiet or not checked, saved at once
        after all of them:  the portfolio's own move
        most urgent first:  open_debate_or_record -> start_chord -> wait_for

    `named` debates even what triage finds quiet.
    """
    progress = progress or Progress()
    historical = is_historical(as_of)
    checks: dict[int, Check] = {}
    contenders: list[tuple[Look, Triage]] = []

    def keep(check: Check) -> Check:
        checks[check.company_id] = check
        progress.checked(check)
        return check

    @contextmanager
    def isolated(company: Company) -> Iterator[None]:
        """Records an exception as not checked, so that one holding's crash does not stop the others."""
        try:
            yield
        except Exception as error:
            logger.exception("The round failed on %s", company.ticker)
            record("check.crashed", ticker=company.ticker, error=repr(error))
            keep(_crashed(company, as_of or timezone.now(), error, historical))

    def look_at_one(company: Company) -> Look:
        look = look_at(company, as_of, progress.reading, by_model=limits.by_model, even_if_quiet=named)
        return limits.amend(look)

    with remembering():
        if len(companies) > 1:  # First, in case Yahoo stops answering: `quiet` needs prices above all.
            refresh_all_prices(companies, as_of or timezone.now(), LOOKS_AT_ONCE)
        for company, looked in zip(companies, ahead(look_at_one, companies, LOOKS_AT_ONCE), strict=True):
            progress.looking(company)
            with isolated(company):
                look = looked.result()
                decision = _triage(look, named, historical)
                if decision.outcome == Outcome.DEBATED:
                    contenders.append((look, decision))
                else:  # Saved at once, so that the morning note need not wait for the debates.
                    keep(_undebated(look, decision, historical))

    if not historical:
        _watch_portfolio(companies)
    weight = weights(as_of or timezone.now())
    contenders.sort(key=lambda c: priority(c[1].events, weight.get(c[0].company.ticker, 0.0)), reverse=True)
    for look, _ in contenders:
        with isolated(look.company):
            check = keep(open_debate_or_record(look, named=named, historical=historical, limits=limits))
            if check.debate and not check.debate.closed_at:
                if not check.reused:
                    start_chord(get_app(), check.debate)
                wait_for(check.debate, progress.debating, get_app)
    return [checks[company.pk] for company in companies]


def open_debate_or_record(look: Look, *, named: bool, historical: bool, limits: Limits = NO_LIMITS) -> Check:
    """Decides what becomes of one look, and opens its debate if it gets one."""
    deferral = limits.deferred.get(look.company.ticker)
    pool = None
    if not deferral and _triage(look, named, historical).outcome == Outcome.DEBATED:
        gateway.warm_up((*PERSONA_SLOTS, "judge"))  # Slow imports must not eat the deadline.
        pool = freeze_look(look)  # Which is slow too, and others wait for the transaction.
    # One transaction, so that a manual run and a scheduled one cannot both open the debate.
    with transaction.atomic():
        decision = _triage(look, named, historical)
        if decision.outcome == Outcome.DEBATED and deferral:
            cause = limits.causes.get(look.company.ticker, "")
            decision = Triage(
                Outcome.NOT_CHECKED, f"{deferral} Waiting: {decision.reason}", decision.events, cause
            )
        if decision.outcome != Outcome.DEBATED:
            return _undebated(look, decision, historical)
        pool = pool or freeze_look(look)
        try:
            debate = debate_to_reuse(look.company, pool.hash, historical=historical)
            debate = debate or _open(look, pool, decision, historical, limits.keep_usd)
        except _Refused as refusal:
            refused = Triage(Outcome.NOT_CHECKED, refusal.reason, decision.events, refusal.cause)
            return save_check(look, refused, historical=historical)
        return save_check(look, decision, historical=historical, debate=debate)


def _undebated(look: Look, decision: Triage, historical: bool) -> Check:
    """Saves a check with no new debate. An earlier one that is untold or unjudged is linked: not quiet."""
    waiting = None
    if decision.outcome == Outcome.QUIET and not historical:
        untold = look.company.events.interrupting().filter(told_at=None, debate__briefing__isnull=False)
        event = untold.order_by("debate").last()
        waiting = debate_awaiting_judge(look.company, look.as_of) or (event.debate if event else None)
    return save_check(look, decision, historical=historical, debate=waiting)


def _watch_portfolio(just_seen: Sequence[Company]) -> None:
    """Looks for a fall of the whole, once every holding has been looked at since the close."""
    now = timezone.now()
    seen = Check.objects.filter(historical=False, as_of__gte=last_close(now)).values("company")
    if Holding.objects.exclude(company__in=just_seen).exclude(company__in=seen).exists():
        return
    try:
        refresh_market_days(now)
        take_in_portfolio_events(now)
    except Exception as error:  # The holdings' debates must still run.
        logger.exception("The portfolio could not be watched")
        record("check.crashed", error=repr(error))


def _crashed(company: Company, as_of: datetime, error: Exception, historical: bool) -> Check:
    reason = f"An internal error ({type(error).__name__}); see the event log."
    look = Look(company, as_of, Findings(), Situation(), unsafe="")
    return save_check(
        look, Triage(Outcome.NOT_CHECKED, reason, cause=NotChecked.INTERNAL_ERROR), historical=historical
    )


def _triage(look: Look, named: bool, historical: bool) -> Triage:
    return triage(look.situation, past_debates(look.company, look.as_of, historical=historical), named=named)


@transaction.atomic
def _open(look: Look, pool: FrozenPool, decision: Triage, historical: bool, keep_usd: Decimal) -> Debate:
    """Stores a debate and reserves its first calls.

    If unsafe or unaffordable, raises _Refused: no row stays.
    """
    if look.unsafe:
        raise _Refused(look.unsafe, look.unsafe_cause)
    told = last_told(look.company, look.as_of, historical=historical)
    debate = save_debate(look, pool, decision, told, historical=historical)
    if refusal := admit_debate(debate, keep_usd):
        raise _Refused(refusal.detail, REFUSALS.get(refusal.cause, ""))
    return debate

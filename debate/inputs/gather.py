"""The six fetches behind a look at one holding, run in parallel and cache-first."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.utils import timezone

from audit.base.days import new_york_day
from audit.base.errors import UserError
from audit.base.threads import in_parallel
from audit.budget import remaining_today
from audit.log import record
from audit.model_io import PERSONA_SLOTS
from audit.pause import is_paused
from audit.routing import uses_rules
from debate.decisions.materiality import material_events
from debate.decisions.pool import FrozenPool, freeze
from debate.decisions.triage import Situation
from debate.history import is_historical
from debate.inputs.publications import fresh_publications, has_filing_record
from debate.inputs.theses import thesis_findings
from debate.inputs.tripwire_events import watch_tripwires
from research.comparisons import compare_pending, comparison_findings
from research.documents.evidence import signal_findings
from research.documents.reading import ReadingProgress, read_pending
from research.findings import Findings
from research.market.alpaca import check_paper_only
from research.market.fundamentals import fundamental_findings
from research.market.news import refresh_news
from research.market.options import option_findings
from research.market.prices import price_findings
from research.models import Company
from research.portfolio.positions import portfolio_findings
from research.sec.filings import NotAFiler, refresh_filings
from research.trading_days import fresh_since, last_closed_day

logger = logging.getLogger(__name__)

# A live quote is stamped a moment after the look began, and still belongs to it.
FETCHING_TIME = timedelta(minutes=1)


@dataclass(frozen=True)
class Look:
    company: Company
    as_of: datetime
    findings: Findings
    situation: Situation
    unsafe: str
    """Why no debate may start, if so. It stays outside the pool's text."""


def look_at(company: Company, as_of: datetime | None, on_reading: ReadingProgress | None = None) -> Look:
    """With no `as_of`, the look is as of the moment that its fetches end."""
    historical = is_historical(as_of)
    horizon = as_of or timezone.now() + FETCHING_TIME
    failed_checks: list[str] = []
    fetches: dict[str, Callable[[Company, datetime], Findings]] = {
        "Prices": price_findings,
        "Options": option_findings,
        "Fundamentals": fundamental_findings,
        "Documents": partial(_documents, failed_checks=failed_checks, on_reading=on_reading),
        "Portfolio": lambda company, at: portfolio_findings(company, at) + thesis_findings(company),
    }
    calls: list[Callable[[], Findings]] = [
        partial(_or_gap, name, fetch, company, horizon, failed_checks) for name, fetch in fetches.items()
    ]
    calls.append(_safety_state)
    *found, safety = in_parallel(calls)
    prices, findings = found[0], sum(found, Findings())

    as_of = as_of or timezone.now()
    price = prices.fact("price.last")
    if not (price and price.date and price.date >= last_closed_day(as_of)):
        failed_checks = [*prices.gaps, *failed_checks]
    company.refresh_from_db()  # A first filing may have brought its name.
    since = fresh_since(as_of)
    # A fund has no company news: a suit against its sponsor says nothing about what it holds.
    publications = () if company.is_fund else fresh_publications(company, since, as_of)
    crossings, unevaluated = watch_tripwires(company, findings, as_of, since, historical=historical)
    findings += Findings(gaps=unevaluated)
    failed_checks += unevaluated
    name = company.name or company.ticker
    situation = Situation(
        events=crossings + material_events(name, publications, findings.facts, new_york_day(since)),
        has_price=price is not None,
        has_fresh_document=bool(publications),
        failed_checks=tuple(dict.fromkeys(failed_checks)),
        has_filing_record=not settings.FINAGENT_OFFLINE
        or company.is_fund
        or has_filing_record(company, as_of),
    )
    return Look(company, as_of, findings, situation, " ".join(safety.gaps))


def freeze_look(look: Look) -> FrozenPool:
    return freeze(
        str(look.company),
        look.findings,
        look.situation.events,
        as_of=new_york_day(look.as_of),
        since=new_york_day(fresh_since(look.as_of)),
        tokens=settings.FINAGENT_POOL_TOKENS,
    )


def _documents(
    company: Company, as_of: datetime, failed_checks: list[str], on_reading: ReadingProgress | None
) -> Findings:
    gaps = []
    if problem := refresh_filings(company, as_of):
        gaps.append(f"Filings: {problem}")
        if not isinstance(problem, NotAFiler):
            failed_checks.append(gaps[-1])
    if problem := refresh_news(company):
        gaps.append(f"News: {problem}")
    unread = read_pending(company, as_of, on_progress=on_reading)
    failed_checks.extend(unread)
    compare_pending(as_of, company)
    return (
        signal_findings(company, as_of)
        + comparison_findings(company, as_of)
        + Findings(gaps=(*gaps, *unread))
    )


def _or_gap(
    name: str,
    fetch: Callable[[Company, datetime], Findings],
    company: Company,
    as_of: datetime,
    failed_checks: list[str],
) -> Findings:
    try:
        return fetch(company, as_of)
    except Exception as error:
        # A fault of our own must not hide the other holdings, nor pass for quiet.
        logger.exception("%s failed for %s", name, company.ticker)
        record("fetch.crashed", ticker=company.ticker, fetch=name, error=repr(error))
        gap = f"{name}: an internal error ({type(error).__name__}); see the event log."
        failed_checks.append(gap)
        return Findings(gaps=(gap,))


def _safety_state() -> Findings:
    """Fails closed: a state that cannot be read is a gap like any other reason to stop."""
    try:
        check_paper_only()
        if is_paused():
            raise UserError("The agent is paused: run `finagent resume`.")
        if (
            not all(map(uses_rules, PERSONA_SLOTS))
            and remaining_today() == 0 < settings.FINAGENT_DAILY_BUDGET_USD
        ):
            raise UserError("Today's budget is spent: wait for tomorrow, or raise FINAGENT_DAILY_BUDGET_USD.")
    except UserError as error:
        return Findings(gaps=(str(error),))
    except Exception as error:
        logger.exception("The safety state could not be read")
        return Findings(gaps=(f"The safety state could not be read ({type(error).__name__}).",))
    return Findings()

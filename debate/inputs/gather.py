"""A look at one holding: its fetches, in parallel and cache-first, and the evidence built from them."""

import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from audit.base.days import new_york_day
from audit.base.errors import UserError
from audit.base.threads import in_parallel
from audit.budget import remaining_today
from audit.log import record
from audit.model_io import PERSONA_SLOTS
from audit.pause import is_paused
from audit.routing import uses_rules
from debate.decisions.events import MaterialEvent
from debate.decisions.outcomes import NotChecked
from debate.decisions.pool import FrozenPool, freeze
from debate.decisions.triage import Situation
from debate.decisions.watchable import Watched
from debate.history import is_historical
from debate.inputs.event_search import search_range, store_new_events
from debate.inputs.event_terms import event_findings
from debate.inputs.follow_through import awaited_measures
from debate.inputs.price_events import reaction_findings
from debate.inputs.publications import has_document, has_filing_record
from debate.inputs.read_across import read_across
from debate.inputs.theses import active_tripwires, thesis_findings
from debate.inputs.tripwire_events import watch_tripwires
from debate.inputs.under_offer import refresh_buyer
from debate.look import Look
from research.analysis.facts import ON_DEMAND, analysis_findings, ratio_findings
from research.comparisons import compare_pending, figure_findings
from research.documents.evidence import signal_findings
from research.documents.reading import ReadingProgress, read_pending
from research.errors import SourceError
from research.financials.as_of import figures_as_of
from research.financials.fundamentals import fetch_gaps, refresh_fundamentals
from research.financials.store import REPORTS
from research.findings import Findings
from research.market.alpaca import check_paper_only
from research.market.moves.news import add_news
from research.market.news import refresh_news
from research.market.options import option_findings, refresh_options
from research.market.price_facts import AWAITING_MARKET
from research.market.prices import price_findings, refresh_prices
from research.models import Company, Document
from research.models.documents import about
from research.portfolio.positions import portfolio_findings, refresh_position
from research.sec.filings import NotAFiler, refresh_filings
from research.trading_days import fresh_since, last_closed_day

logger = logging.getLogger(__name__)

# A live quote is stamped a moment after the look began, and still belongs to it.
FETCHING_TIME = timedelta(minutes=1)
NOTHING = Findings()
# Looks run side by side, but one reading already makes as many model calls at once as is allowed.
_reading = threading.Lock()


@dataclass(frozen=True)
class Fetched:
    findings: Findings = NOTHING
    failures: tuple[tuple[NotChecked, str], ...] = ()
    """Each gap through which something could have been missed, with its code."""
    unavailable: tuple[str, ...] = ()
    errors: Mapping[str, SourceError] = field(default_factory=dict)

    def __add__(self, other: "Fetched") -> "Fetched":
        return Fetched(
            self.findings + other.findings,
            self.failures + other.failures,
            self.unavailable + other.unavailable,
            {**self.errors, **other.errors},
        )


def look_at(
    company: Company,
    as_of: datetime | None,
    on_reading: ReadingProgress | None = None,
    *,
    by_model: bool = True,
    even_if_quiet: bool = True,
) -> Look:
    """Fetches and reads all that is known of a holding.

    With no `as_of`, the look is as of the moment that its fetches end. `by_model=False` calls no model.
    Without `even_if_quiet`, a look that finds nothing to debate builds only what is being watched.
    """
    historical = is_historical(as_of)
    horizon = as_of or timezone.now() + FETCHING_TIME
    reach = search_range(company, as_of or timezone.now(), historical=historical)
    found, safety = _fetch_all(company, horizon, reach.documents, on_reading, by_model)
    as_of = as_of or timezone.now()
    company.refresh_from_db()  # A first filing may have brought its name.
    evidence = _Evidence(company, as_of, horizon, found)
    tripwires = list(active_tripwires(company))
    evidence.build_for({each.measure for each in tripwires})
    crossings, unevaluated = watch_tripwires(
        tripwires, evidence.findings, as_of, reach, historical=historical
    )
    documents_read = not found["Documents"].failures
    events = store_new_events(
        company, reach, evidence.findings, crossings, as_of, documents_read=documents_read
    )
    may_be_debated = events or even_if_quiet
    if may_be_debated:
        evidence.build("Fundamentals", "Documents", "Portfolio")
    elif _has_fresh_figures(company, as_of):
        evidence.build("Fundamentals")
    # The analysts' conditions are run over each check's figures.
    awaited = awaited_measures(company, as_of, historical=historical)
    evidence.build_for({key for key in awaited if Watched.of(key).moves_between_reports})
    findings = evidence.findings + Findings(gaps=unevaluated)
    failures = _failures(evidence.found, as_of)
    failures += [(NotChecked.TRIPWIRE_FIGURE, gap) for gap in unevaluated]
    has_price = findings.fact("price.last") is not None
    situation = Situation(
        events=events,
        has_price=has_price,
        has_fresh_document=not (has_price or company.is_fund)
        and has_document(company, _new_since(events, as_of), as_of),
        failed_checks=tuple(dict.fromkeys(gap for _, gap in failures)),
        has_filing_record=not settings.FINAGENT_OFFLINE
        or company.is_fund
        or has_filing_record(company, as_of),
        cause=failures[0][0] if failures else "",
    )
    unavailable = tuple(source for each in found.values() for source in each.unavailable)
    unsafe_cause, unsafe = safety.failures[0] if safety.failures else ("", "")
    figures = evidence.figures if may_be_debated else None
    return Look(company, as_of, findings, situation, unsafe, unsafe_cause, unavailable, figures)


def _fetch_all(
    company: Company, horizon: datetime, since: datetime, on_reading: ReadingProgress | None, by_model: bool
) -> tuple[dict[str, Fetched], Fetched]:
    """Returns what each source gave, by its name, and whether it is safe to debate."""
    fetches: dict[str, Callable[[], Fetched]] = {
        "Prices": lambda: Fetched(price_findings(company, horizon)),
        "Options": lambda: _options(company, horizon),
        "Fundamentals": lambda: Fetched(errors=refresh_fundamentals(company, horizon)),
        "Documents": lambda: _documents(company, horizon, since, on_reading, by_model),
        "Portfolio": lambda: Fetched(Findings(gaps=refresh_position(company, horizon))),
    }

    def fetch(*names: str) -> dict[str, Fetched]:
        return {name: _or_gap(name, fetches[name], company) for name in names}

    # Few threads, since each opens the database anew. Those that share one wait on the same service anyway.
    lanes = (("Prices",), ("Options", "Fundamentals"), ("Documents",))
    prices, market, documents = in_parallel([partial(fetch, *lane) for lane in lanes])
    return prices | market | documents | fetch("Portfolio"), _safety_state()


class _Evidence:
    """What the fetches gave. The dear parts, which come from stored rows alone, are added on request."""

    def __init__(
        self, company: Company, as_of: datetime, horizon: datetime, found: dict[str, Fetched]
    ) -> None:
        self.found, self._company = {**found, "Ratios": Fetched()}, company
        self.figures = figures_as_of(company, horizon)
        prices, errors = found["Prices"], found["Fundamentals"].errors
        self.found["Prices"] = replace(prices, findings=add_news(prices.findings, company, as_of))
        self.found["Fundamentals"] += Fetched(Findings(gaps=fetch_gaps(errors)))
        self._unbuilt: dict[str, Callable[[], Fetched]] = {
            "Fundamentals": lambda: Fetched(figure_findings(self.figures, errors)),
            "Ratios": lambda: Fetched(ratio_findings(self.figures)),
            "Documents": lambda: Fetched(signal_findings(company, horizon)),
            "Portfolio": lambda: Fetched(portfolio_findings(company, horizon) + thesis_findings(company)),
        }

    def build(self, *names: str) -> None:
        for name in names:
            if make := self._unbuilt.pop(name, None):
                self.found[name] += _or_gap(name, make, self._company)

    def build_for(self, measures: set[str]) -> None:
        if any(Watched.of(key).from_accounts for key in measures):
            self.build("Fundamentals")
        if measures & ON_DEMAND:
            self.build("Ratios")
        if "weight_pct" in measures:
            self.build("Portfolio")

    @property
    def findings(self) -> Findings:
        found = sum((each.findings for each in self.found.values()), NOTHING)
        return replace(found, gaps=tuple(dict.fromkeys(found.gaps)))


def _has_fresh_figures(company: Company, as_of: datetime) -> bool:
    recent = Document.objects.filter(about(company), published_at__range=(fresh_since(as_of), as_of))
    return recent.filter(Q(kind=Document.Kind.RELEASE) | Q(form__in=REPORTS)).exists()


def _failures(found: Mapping[str, Fetched], as_of: datetime) -> list[tuple[NotChecked, str]]:
    """Returns the failed checks. The lack of a current price is one, and leads them."""
    failures = [failure for each in found.values() for failure in each.failures]
    prices = found["Prices"].findings
    price = prices.fact("price.last")
    if not (price and price.date and price.date >= last_closed_day(as_of)) and not found["Prices"].failures:
        return [*((NotChecked.NO_PRICE, gap) for gap in prices.gaps), *failures]
    return [*failures, (NotChecked.NO_PRICE, AWAITING_MARKET)] if AWAITING_MARKET in prices.gaps else failures


def freeze_look(look: Look) -> FrozenPool:
    # Added only now: they are dear, and another company's items must start no debate and fire no tripwire.
    company, figures = look.company, look.figures or figures_as_of(look.company, look.as_of)
    others = _or_gap("Other holdings", lambda: Fetched(read_across(company, look.as_of)), company)
    analysis = _or_gap("Valuation", lambda: Fetched(analysis_findings(figures)), company).findings
    fuller = {fact.topic for fact in analysis.facts}
    own = replace(
        look.findings, facts=tuple(fact for fact in look.findings.facts if fact.topic not in fuller)
    )
    terms = _or_gap("Terms", lambda: Fetched(event_findings(look)), look.company)
    return freeze(
        str(look.company),
        own + analysis + reaction_findings(look) + terms.findings + others.findings,
        look.situation.events,
        as_of=new_york_day(look.as_of),
        since=new_york_day(_new_since(look.situation.events, look.as_of)),
        tokens=settings.FINAGENT_POOL_TOKENS,
    )


def _new_since(events: Sequence[MaterialEvent], as_of: datetime) -> datetime:
    """Returns from when evidence counts as new: the last three trading days, or the oldest open event."""
    return min([fresh_since(as_of), *(event.time for event in events)])


def _options(company: Company, as_of: datetime) -> Fetched:
    failure = refresh_options(company)
    return Fetched(option_findings(company, as_of, failure), unavailable=("options",) if failure else ())


def _documents(
    company: Company, as_of: datetime, since: datetime, on_reading: ReadingProgress | None, by_model: bool
) -> Fetched:
    gaps, failures = [], []
    if not company.pricebar_set.exists():
        refresh_prices(company, as_of)  # To test insiders' prices against. "Prices" reports a failure.
    if problem := refresh_filings(company, as_of):
        gaps.append(f"Filings: {problem}")
        if not isinstance(problem, NotAFiler):
            failures.append((NotChecked.FILINGS, gaps[-1]))
    if no_news := refresh_news(company):
        gaps.append(f"News: {no_news}")
    with _reading:
        unread = read_pending(company, as_of, on_progress=on_reading, by_model=by_model, since=since)
        compare_pending(as_of, company)
    refresh_buyer(company, as_of)
    failures += [(NotChecked.UNREAD, gap) for gap in unread]
    return Fetched(Findings(gaps=(*gaps, *unread)), tuple(failures), ("news",) if no_news else ())


def _or_gap(name: str, fetch: Callable[[], Fetched], company: Company) -> Fetched:
    try:
        return fetch()
    except Exception as error:
        # A fault of our own must not hide the other holdings, nor pass for quiet.
        logger.exception("%s failed for %s", name, company.ticker)
        record("fetch.crashed", ticker=company.ticker, fetch=name, error=repr(error))
        gap = f"{name}: an internal error ({type(error).__name__}); see the event log."
        return _failed(NotChecked.INTERNAL_ERROR, gap)


def _safety_state() -> Fetched:
    """Finds any reason why no debate may start. A state that cannot be read is such a reason."""
    try:
        check_paper_only()
        if is_paused():
            return _failed(NotChecked.PAUSED, "The agent is paused: run `finagent resume`.")
        has_models = not all(map(uses_rules, PERSONA_SLOTS))
        if has_models and remaining_today() == 0 < settings.FINAGENT_DAILY_BUDGET_USD:
            spent = "Today's budget is spent: wait for tomorrow, or raise FINAGENT_DAILY_BUDGET_USD."
            return _failed(NotChecked.BUDGET, spent)
    except UserError as error:
        return _failed(NotChecked.NOT_PAPER_KEYS, str(error))
    except Exception as error:
        logger.exception("The safety state could not be read")
        unreadable = f"The safety state could not be read ({type(error).__name__})."
        return _failed(NotChecked.INTERNAL_ERROR, unreadable)
    return Fetched()


def _failed(cause: NotChecked, gap: str) -> Fetched:
    return Fetched(Findings(gaps=(gap,)), ((cause, gap),))

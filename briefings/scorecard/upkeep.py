"""Precomputes the scorecard's baselines and fetches its prices, so that the page only has to read."""

from collections import defaultdict
from datetime import datetime

from audit.model_io import PERSONA_SLOTS
from briefings.models import Baseline
from briefings.scorecard.spans import HORIZONS, surely_over
from briefings.scorecard.stored import scored_calls
from debate.decisions.review import review, votes_of
from debate.decisions.rule_analysts import analyse
from debate.decisions.rulebook import Ruling, apply_rulebook
from debate.models import Debate
from debate.records import log
from research.market.prices import refresh_prices
from research.models import Company
from research.tickers import BENCHMARK


def update_scorecard(now: datetime) -> tuple[str, ...]:
    """Adds missing baselines and prices, and returns any fetch errors. Free, and safe to repeat."""
    _add_baselines()
    return _fetch_prices(now)


def rules_ruling(debate: Debate) -> Ruling:
    """Returns the ruling that the rules analysts reach on the debate's frozen pool."""
    items = debate.pool.evidence()
    by_id = {item.id: item for item in items}
    opinions = {name: review(name, analyse(name, items), by_id, debate.subject) for name in PERSONA_SLOTS}
    return apply_rulebook(votes_of(opinions), debate.event_keys)


def _add_baselines() -> None:
    for debate in Debate.objects.filter(closed_at__isnull=False, baseline=None):
        if debate.rules_only:
            continue
        ruling = rules_ruling(debate)
        call = {"strength": ruling.strength, "direction": ruling.direction}
        if Baseline.objects.get_or_create(debate=debate, defaults=call)[1]:
            log(debate, "baseline", **call)


def _fetch_prices(now: datetime) -> tuple[str, ...]:
    """Fetches prices for every call that lacks a score, whether or not its stock is still held."""
    wanted = defaultdict(set)
    for call in scored_calls(now):
        if call.ticker != BENCHMARK and any(span.status != "scored" for span in call.spans):
            for ticker in (BENCHMARK, call.ticker):
                wanted[ticker].add(min(now, surely_over(call.at, max(HORIZONS))))
    problems = []
    for ticker, moments in wanted.items():
        company, _ = Company.objects.get_or_create(ticker=ticker, defaults={"is_fund": True})
        # A fetch runs to the present, so the oldest one spares the others.
        failures = (refresh_prices(company, moment) for moment in sorted(moments))
        if failure := next(filter(None, failures), None):
            problems.append(f"{ticker}: {failure}")
    return tuple(problems)

"""Runs an evaluation, from the estimate of its cost to its stored result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.utils import timezone

from audit import budget, ledger, routing
from audit.base.text import estimate_tokens
from audit.log import record
from audit.model_io import RULES, ModelRequest
from audit.models import ModelCall
from audit.pricing import HIDDEN_PROMPT_TOKENS, Usage
from audit.routing import current_routes
from briefings.evaluation import scoring
from briefings.evaluation.cases import Scenario
from briefings.evaluation.panel_run import Stopped
from briefings.evaluation.scenario_run import Play
from briefings.evaluation.scenario_setup import stage
from briefings.evaluation.scoring import Ending
from briefings.evaluation.stored_debates import Rerun
from briefings.judge import RESERVED_RUNS
from briefings.models import Evaluation
from briefings.writing.call import call_words
from debate.panel.personas import MAX_REPAIRS

# Assumed lengths of an answer, thinking included.
PERSONA_TOKENS, JUDGE_TOKENS = 700, 220


def prepare(scenarios: Sequence[Scenario]) -> list[Play]:
    """Builds each scenario's pool, with no model call. Skips the judge's scenarios if no judge is set."""
    routes = current_routes()
    for slot, model in routes.items():
        if model != RULES:
            routing.configured(slot)
    playable = [each for each in scenarios if each.kind != "judge" or routes["judge"] != RULES]
    staged = stage([scenario.day for scenario in playable]) if playable else {}
    return [Play(scenario, staged[scenario.day], routes) for scenario in playable]


def evaluate(plays: Sequence[Play], on_done: Callable[[dict[str, Any]], None]) -> Evaluation:
    started_at = timezone.now()
    budget.close_abandoned(started_at)
    rows, details, stopped = [], [], ""
    for play in plays:
        try:
            endings = play.endings()
        except Stopped as stop:
            stopped = str(stop)
            break
        rows.append((play.scenario.expect, endings))
        details.append(_detail(play, endings))
        on_done(details[-1])

    own = [(expect, next(iter(endings.values()))) for expect, endings in rows]
    calls = ModelCall.objects.filter(key__in={key for play in plays for key in play.trial.keys})
    answered = calls.filter(state=ModelCall.State.ANSWERED)
    fields: dict[str, Any] = {
        "routes": dict(plays[0].routes),
        "answered_by": sorted(set(answered.values_list("model", flat=True))),
        "planned": len(plays),
        "stopped": stopped,
        "failures": scoring.collapses(own),
        "contestants": scoring.by_contestant(rows),
        "judge": scoring.judge_tally(own),
        "cost_usd": sum((play.trial.cost() for play in plays), Decimal(0)),
        "spent_usd": budget.total_cost(calls.filter(reserved_at__gte=started_at)),
    }
    evaluation = Evaluation.objects.create(scenarios=details, **fields)
    record("evaluation", evaluation=evaluation.pk, **fields)
    return evaluation


def _detail(play: Play, endings: Mapping[str, Ending]) -> dict[str, Any]:
    scenario, ending = play.scenario, next(iter(endings.values()))
    return {
        "id": scenario.id,
        "kind": scenario.kind,
        "expected": scenario.expect,
        "why": scenario.why,
        "outcome": ending.outcome,
        "got": ending.outcome.replace("_", " ")
        + (f" ({call_words(ending.ruling)})" if ending.ruling else ""),
        "right": scoring.is_right(scenario.expect, ending),
        "briefing": play.briefing,
        "judge": [asdict(run) for run in play.judge_runs],
    }


@dataclass(frozen=True)
class Estimate:
    calls: int
    likely_usd: Decimal
    """With no cache hit, repair or rerun."""
    at_most_usd: Decimal
    """The gateway's reservations, were every reply repaired and every judge run repeated."""
    remaining_today_usd: Decimal

    def __str__(self) -> str:
        if not self.calls:
            return "No model call is needed, so this is free."
        text = (
            f"Up to {self.calls} first calls to a model: about {budget.dollars(self.likely_usd)}, and "
            f"{budget.dollars(self.at_most_usd)} if every one went as badly as it can. That comes out of the "
            f"{budget.dollars(self.remaining_today_usd)} left of today's "
            f"{budget.dollars(settings.FINAGENT_DAILY_BUDGET_USD)}, which your holdings share."
        )
        return f"{text} It stops at the cap, and resumes from there." if self.likely_usd else text


def estimate(plays: Sequence[Play | Rerun]) -> Estimate:
    """Estimates the cost of the calls that no earlier run has paid for."""
    unpaid = [
        request for play in plays for request in play.requests() if not ledger.stored_reply(request.key)
    ]
    likely, at_most = Decimal(0), Decimal(0)
    for request in unpaid:
        judging = request.slot == "judge"
        model = routing.route(request.slot, temperature_zero=judging)[0]
        likely += model.cost(Usage(_prompt_tokens(request), JUDGE_TOKENS if judging else PERSONA_TOKENS))
        at_most += model.worst_case(request) * (RESERVED_RUNS if judging else 1 + MAX_REPAIRS)
    return Estimate(len(unpaid), likely, at_most, budget.remaining_today())


def _prompt_tokens(request: ModelRequest) -> int:
    text = request.system + "".join(message.shared_prefix + message.text for message in request.messages)
    return estimate_tokens(text) + HIDDEN_PROMPT_TOKENS // 2

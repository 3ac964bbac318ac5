"""Runs an evaluation from start to stored result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from django.utils import timezone

from audit import budget, routing
from audit.log import record
from audit.model_io import RULES
from audit.models import ModelCall
from audit.routing import current_routes
from briefings.compose import call_words
from briefings.evaluation import scoring
from briefings.evaluation.cases import Scenario
from briefings.evaluation.panel_run import Stopped
from briefings.evaluation.scenario_run import Play
from briefings.evaluation.scenario_setup import stage
from briefings.evaluation.scoring import Ending
from briefings.models import Evaluation


def prepare(scenarios: Sequence[Scenario]) -> list[Play]:
    """Builds each scenario's pool, with no model call. Skips the judge's scenarios if no judge is set."""
    routes = current_routes()
    for slot, model in routes.items():
        if model != RULES:
            routing.route(slot, temperature_zero=slot == "judge")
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

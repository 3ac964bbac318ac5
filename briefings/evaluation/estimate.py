"""Estimates an evaluation's cost before anything is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings

from audit import budget, ledger, routing
from audit.model_io import ModelRequest
from audit.pricing import HIDDEN_PROMPT_TOKENS, Usage, estimate_tokens
from briefings.evaluation.scenario_run import Play
from briefings.evaluation.stored_debates import Rerun
from briefings.judge import RESERVED_RUNS
from debate.panel.personas import MAX_REPAIRS

# Assumed lengths of an answer, thinking included.
PERSONA_TOKENS, JUDGE_TOKENS = 700, 220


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

"""Doctor's checks of the models. Each gets its slot's real request, on a tiny made-up pool."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from uuid import uuid4

from django.conf import settings
from django.utils import timezone

from audit import budget, gateway, routing
from audit.base.errors import UserError
from audit.model_io import PERSONA_SLOTS, RULES, SLOTS, Cause, Failure, Message, ModelRequest, Reply
from audit.models import ModelCall
from audit.replies import Unreadable, parse_reply
from briefings.judge import Scores, judge_material, judge_request
from debate.models import Pool
from debate.panel.context import PanelContext
from debate.panel.personas import ask
from finagent.doctor.machine import Skipped
from research.documents import model_reader

RESULTS = "Example Corp. reported quarterly revenue of $120 million, up 8% from a year earlier."
POOL = f"Example Corp. (EXMP)\n<evidence>\n[E1] NEW {RESULTS} (Its release; today)\n</evidence>\n"
USE_THE_TOOL = " This is a test of the set-up: call drill_in once before you answer."


def model_trials() -> dict[str, Callable[[], str]]:
    """Returns a check for each model, including fallbacks, which would otherwise first run in an outage."""
    slots: dict[str, dict[str, str]] = {}
    for slot in SLOTS:
        for model in routing.models_for(slot):
            slots.setdefault(model, {}).setdefault("persona" if slot in PERSONA_SLOTS else slot, slot)
    slots.pop(RULES, None)
    return {model: partial(_try, model, roles) for model, roles in slots.items()} or {"Models": _no_model}


@dataclass
class _Calls:
    cost_usd: Decimal = Decimal(0)
    used_the_tool: bool = False

    def send(self, request: ModelRequest) -> Reply:
        if request.tools:
            first, *rest = request.messages
            request = replace(request, messages=(replace(first, text=first.text + USE_THE_TOOL), *rest))
        reply = gateway.call(request)
        if isinstance(reply, Failure):
            raise (Skipped if reply.cause in {Cause.BUDGET, Cause.PAUSED} else UserError)(reply.detail)
        self.cost_usd += reply.cost_usd
        self.used_the_tool |= bool(reply.tool_calls)
        return reply


def _no_model() -> str:
    raise Skipped("No key is set, so rules stand in. Run `finagent init`.")


def _try(model: str, roles: dict[str, str]) -> str:
    calls = _Calls()
    for role, slot in roles.items():
        with routing.using_models({slot: model}):  # This model alone, or a fallback would answer for it.
            gateway.warm_up([slot])
            context = _context(slot, model, calls)
            try:
                _ask_as(slot, context)
            except Unreadable as problem:
                raise UserError(
                    f"Its answer as {role} cannot be used: {problem}. Choose another model."
                ) from None
            finally:  # A persona reserves the turn after a tool call, which may never come.
                budget.release(
                    ModelCall.objects.filter(key__startswith=context.names[slot]), budget.NOT_NEEDED
                )
    tool = (
        ""
        if calls.used_the_tool or "persona" not in roles or not settings.FINAGENT_DRILL_IN
        else " It did not use the tool when asked."
    )
    return f"It answered as {' and '.join(roles)}, for ${calls.cost_usd:.6f}.{tool}"


def _context(slot: str, model: str, calls: _Calls) -> PanelContext:
    now = timezone.now()
    return PanelContext(
        Pool(text=POOL, items=[]),
        routes=dict.fromkeys(PERSONA_SLOTS, RULES) | {slot: model},
        names={slot: f"doctor:{uuid4()}"},
        started_at=now,
        deadline=now + timedelta(seconds=settings.FINAGENT_DEBATE_DEADLINE_SECONDS),
        run_tool=(lambda persona, call: "Nothing found.") if settings.FINAGENT_DRILL_IN else None,
        call=calls.send,
    )


def _ask_as(slot: str, context: PanelContext) -> None:
    """Raises Unreadable if the reply is not in the slot's schema."""
    if slot in PERSONA_SLOTS:
        if isinstance(problem := ask(context, slot)[1], str):
            raise Unreadable(problem.rstrip("."))
        return
    if slot == "judge":
        request = judge_request(context, judge_material(f"{RESULTS} [E1]", ()), 0)
    else:
        prompt, schema = model_reader.instructions(2, figures=True, events=True)
        asked = (Message("user", RESULTS),)
        request = ModelRequest(context.key(slot, 0), slot, prompt, asked, 1500, context.deadline, schema)
    reply = context.call(request)
    assert isinstance(reply, Reply)
    parse_reply(reply.text, Scores if slot == "judge" else model_reader.Notes)

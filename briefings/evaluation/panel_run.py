"""Asks the personas and the judge off the record, for replays and evaluations.

The prompts, the gateway and the daily cap are those of a live debate. No opinion or briefing is stored, and
the drill-in tool is not offered, since it writes to a debate's annex.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from functools import partial

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from audit import budget, gateway, routing
from audit.base.errors import UserError
from audit.base.threads import in_parallel
from audit.ledger import stored_reply
from audit.model_io import PERSONA_SLOTS, RULES, Cause, Failure, ModelRequest, Reply
from audit.models import ModelCall
from audit.routing import current_routes
from briefings.judge import judge_material, judge_request, judge_runs
from briefings.vote import JudgeRun
from briefings.writing.composition import Composition, Line
from debate.decisions.evidence import Item
from debate.decisions.review import Review, review
from debate.models import Pool
from debate.panel.context import PanelContext
from debate.panel.personas import ask, first_turn

RULES_ROUTES = dict.fromkeys((*PERSONA_SLOTS, "judge"), RULES)
UNPAID = Failure(Cause.BUDGET, "That answer has not been paid for.")


class Stopped(UserError):
    """The cap, a pause or the provider ended the run. That says nothing about the model's quality."""


@contextmanager
def chosen_models(personas: str = "", judge: str = "") -> Iterator[None]:
    """Routes the personas and the judge to these models for a block, as FINAGENT_MODEL_<SLOT> would.

    Raises UserError for one that cannot be called.
    """
    chosen = dict.fromkeys(PERSONA_SLOTS, personas) | {"judge": judge}
    slots = {slot: model.strip() for slot, model in chosen.items() if model.strip()}
    with routing.using_models(slots):
        for slot in slots:
            if not routing.uses_rules(slot):
                routing.configured(slot)
        yield


@dataclass
class PanelRun:
    """Runs one pool through one set of models. Calls are keyed by their content, so a repeat is free."""

    purpose: str
    pool: Pool
    subject: str
    routes: Mapping[str, str] = field(default_factory=current_routes)
    may_pay: bool = True
    """False stops at the first answer that is not already stored."""
    keys: set[str] = field(default_factory=set)

    def opinions(self) -> dict[str, Review]:
        requests = [request for request in self.panel_requests() if not stored_reply(request.key)]
        if requests:
            self._admit(requests)
        context = self._context()
        try:
            answers = in_parallel([partial(ask, context, persona) for persona in PERSONA_SLOTS])
        finally:
            budget.release(
                ModelCall.objects.filter(key__in=[each.key for each in requests]), budget.NOT_NEEDED
            )
        items = {item.id: item for item in self.pool.evidence()}
        return {
            persona: Review(abstention=answer)
            if isinstance(answer, str)
            else review(persona, answer, items, self.subject)
            for persona, (_, answer) in zip(PERSONA_SLOTS, answers, strict=True)
        }

    def judge(self, material: str, claims: Sequence[Line] = (), first_run: int = 0) -> list[JudgeRun]:
        context = self._context(material)
        if not stored_reply(context.key("judge", first_run)):
            gateway.warm_up(["judge"])
        return judge_runs(context, material, claims, first_run)

    def read_briefing(
        self, briefing: Composition, first_run: int, annex: Sequence[Item] = ()
    ) -> list[JudgeRun]:
        return self.judge(judge_material(briefing.text, annex, briefing.claims), briefing.claims, first_run)

    def panel_requests(self) -> list[ModelRequest]:
        context = self._context()
        return [first_turn(context, persona) for persona in PERSONA_SLOTS if self.routes[persona] != RULES]

    def judge_request(self, material: str) -> ModelRequest:
        return judge_request(self._context(material), material, 0)

    def calls(self) -> QuerySet[ModelCall]:
        """Returns the model calls behind the answers so far, including those that an earlier run paid for."""
        return ModelCall.objects.filter(key__in=self.keys)

    def cost(self) -> Decimal:
        return budget.total_cost(self.calls())

    def _admit(self, requests: Sequence[ModelRequest]) -> None:
        """Reserves budget for all the requests or none, so the cap never leaves half a panel paid for."""
        if not self.may_pay:
            raise Stopped(UNPAID.detail)
        gateway.warm_up(request.slot for request in requests)  # Slow imports must not eat the deadline.
        if refusal := gateway.admit(requests):
            raise Stopped(refusal.detail)

    def _context(self, material: str = "") -> PanelContext:
        now = timezone.now()
        deadline = now + timedelta(seconds=settings.FINAGENT_DEBATE_DEADLINE_SECONDS)
        unnamed = PanelContext(self.pool, self.routes, RULES_ROUTES, now, deadline, call=self._call)
        requests = [first_turn(unnamed, persona) for persona in PERSONA_SLOTS]
        requests.append(judge_request(unnamed, material, 0))
        return replace(unnamed, names={request.slot: self._name(request) for request in requests})

    def _name(self, request: ModelRequest) -> str:
        models = routing.models_for(request.slot)
        content = repr((models, request.system, request.messages, request.schema, request.max_tokens))
        return f"{self.purpose}:{hashlib.sha256(content.encode()).hexdigest()[:24]}:{request.slot}"

    def _call(self, request: ModelRequest) -> Reply | Failure:
        self.keys.add(request.key)
        reply = gateway.call(request) if self.may_pay else stored_reply(request.key) or UNPAID
        # Being too slow is the model's own fault, and counts against it as it would live.
        if isinstance(reply, Failure) and reply.cause != Cause.DEADLINE:
            raise Stopped(reply.detail)
        return reply

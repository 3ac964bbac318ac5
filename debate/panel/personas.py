"""Gets one persona's opinion. Whatever goes wrong becomes an abstention with its cause."""

import logging
from dataclasses import replace
from importlib.resources import files

from django.conf import settings

from audit import gateway
from audit.model_io import PERSONA_SLOTS, RULES, Failure, Message, ModelRequest, Reply
from audit.replies import Unreadable, parse_reply, schema_of
from debate.decisions.answer_schema import Answer
from debate.decisions.review import Review, review
from debate.decisions.rule_analysts import analyse
from debate.decisions.turning_points import turning_points
from debate.models import Debate, Opinion
from debate.panel.context import PanelContext
from debate.panel.drill_in import DRILL_IN
from debate.records import save_opinion

logger = logging.getLogger(__name__)

MAX_TOOL_TURNS = 2
MAX_REPAIRS = 1
LEADER_WAIT_SHARE = 1 / 8
"""Of the deadline: how long the others wait for the first persona to fill the cache."""
_TOOL_TURN_ALLOWANCE = Message("user", "." * 8000)


def run_persona(debate_id: int, persona: str) -> None:
    """Asks one persona and stores its opinion. Safe to repeat: finished calls come from the database."""
    debate = Debate.objects.select_related("company", "pool").get(pk=debate_id)
    if Opinion.objects.filter(debate=debate, persona=persona).exists():
        return
    try:
        model, answer = ask(PanelContext.for_debate(debate), persona)
        if isinstance(answer, str):
            save_opinion(debate, persona, Review(abstention=answer), model=model)
        else:
            checked = review(persona, answer, debate.evidence(persona), debate.subject)
            save_opinion(debate, persona, checked, model=model, answer=answer.model_dump())
    except Exception as error:
        # One task that raises would cancel the chord's callback.
        logger.exception("The %s persona failed in debate %s", persona, debate_id)
        save_opinion(debate, persona, Review(abstention=f"An internal error ({type(error).__name__})."))


def first_turns(debate: Debate) -> list[ModelRequest]:
    context = PanelContext.for_debate(debate)
    return [first_turn(context, persona) for persona in PERSONA_SLOTS if debate.routes[persona] != RULES]


def ask(context: PanelContext, persona: str) -> tuple[str, Answer | str]:
    """Asks one persona. Returns the model's name, and its answer or the reason that there is none."""
    if context.routes[persona] == RULES:
        return RULES, analyse(persona, context.pool.evidence())

    request = first_turn(context, persona)
    tool_turns = repairs = 0
    keep_cache = True
    while True:
        next_key = context.key(persona, tool_turns + repairs + 1)
        # A repair offers no tool, since a local server holds a reply to the schema only then.
        may_use_tool = not repairs and tool_turns < MAX_TOOL_TURNS and _reserve_tool_turn(request, next_key)
        if not tool_turns + repairs:
            _wait_for_leader(context, persona)
        reply = context.call(replace(request, allow_tool_calls=may_use_tool, keep_cache=keep_cache))
        if isinstance(reply, Failure):
            return "", reply.detail
        if reply.tool_calls and may_use_tool and context.run_tool:
            tool_turns += 1
            results = [
                Message("tool", context.run_tool(persona, call), tool_call_id=call.id)
                for call in reply.tool_calls
            ]
            follow_up = [reply.as_message(), *results]
        else:
            try:
                return reply.model, _read(reply)
            except Unreadable as problem:
                if repairs == MAX_REPAIRS or reply.stop == "refusal":
                    return reply.model, f"No usable answer: {problem}."
                repairs += 1
                keep_cache = not reply.tool_calls
                correction = (
                    f"That reply could not be used: {problem}. Answer briefly, with only the JSON object."
                )
                follow_up = [
                    Message("assistant", reply.text[:2000].strip() or "(no text)"),
                    Message("user", correction),
                ]
        request = replace(request, key=next_key, messages=(*request.messages, *follow_up))


def _read(reply: Reply) -> Answer:
    if reply.stop == "refusal":
        raise Unreadable("the model refused")
    if reply.tool_calls:
        raise Unreadable("it asked for a tool when none was left")
    if reply.stop == "cut_off":
        raise Unreadable("the reply was cut off")
    if reply.stop == "off_schema":
        raise Unreadable("the reply did not keep to the schema")
    return parse_reply(reply.text, Answer)


def first_turn(context: PanelContext, persona: str) -> ModelRequest:
    """Builds a persona's first request. All five share a prefix up to the brief, so four read the cache."""
    shared = context.pool.text + turning_points(context.pool.evidence())
    return ModelRequest(
        key=context.key(persona, 0),
        slot=persona,
        system=_prompt("panel"),
        messages=(Message("user", _prompt(persona), shared_prefix=shared),),
        max_tokens=settings.FINAGENT_PERSONA_MAX_TOKENS,
        deadline=context.deadline,
        schema=schema_of(Answer),
        tools=(DRILL_IN,) if context.run_tool else (),
        ticker=context.ticker,
        debate_id=context.debate_id,
    )


def _reserve_tool_turn(request: ModelRequest, key: str) -> bool:
    """Reserves budget for the call after a tool use, and returns whether it fits.

    It runs before the tool is offered: a later refusal would leave no money for the answer. It leaves
    room for all the personas' own calls, since it is held until the debate ends.
    """
    turn = replace(request, key=key, messages=(*request.messages, _TOOL_TURN_ALLOWANCE))
    return (
        bool(request.tools)
        and gateway.admit([turn], len(PERSONA_SLOTS) * gateway.worst_case(request)) is None
    )


def _wait_for_leader(context: PanelContext, persona: str) -> None:
    """Waits for the reply of the first persona on this model to begin: only then is its cache readable."""
    leader = next(slot for slot in PERSONA_SLOTS if context.routes[slot] == context.routes[persona])
    give_up = context.started_at + (context.deadline - context.started_at) * LEADER_WAIT_SHARE
    if leader != persona:
        gateway.wait_until_begun(context.key(leader, 0), give_up)


def _prompt(name: str) -> str:
    return files("debate").joinpath("prompts", f"{name}.txt").read_text(encoding="utf-8")

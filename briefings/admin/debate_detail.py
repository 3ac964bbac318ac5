"""Gathers everything stored about one debate, finished or not, in the order in which it happened."""

import json
from dataclasses import dataclass
from typing import Any

from audit.budget import NOT_NEEDED, debate_cost
from audit.model_io import PERSONA_SLOTS
from audit.models import Event, ModelCall
from briefings.citations import passage_url
from briefings.models import Briefing
from briefings.vote import PASS_MARK
from debate.decisions.evidence import Item
from debate.decisions.rulebook import EXPLANATIONS
from debate.models import Debate, Lookup, Opinion, Verdict


@dataclass(frozen=True)
class Exchange:
    """One model call, with its prompt and reply as (who, text) pairs."""

    call: ModelCall
    prompt: list[tuple[str, str]]
    reply: list[tuple[str, str]]

    @property
    def seconds(self) -> float | None:
        sent, ended = self.call.sent_at, self.call.ended_at
        return (ended - sent).total_seconds() if sent and ended else None


@dataclass(frozen=True)
class Speaker:
    persona: str
    opinion: Opinion | None
    lookups: list[Lookup]
    rejected_tools: list[Event]
    exchanges: list[Exchange]


def story_of(debate: Debate) -> dict[str, Any]:
    # A reservation that was given back unused has nothing to tell.
    calls = ModelCall.objects.filter(debate_id=debate.pk).exclude(sent_at=None, error=NOT_NEEDED)
    exchanges = [_exchange(call, debate.pool.text) for call in calls.order_by("key", "id")]
    events = list(Event.objects.filter(debate_id=debate.pk).order_by("id"))
    verdict = Verdict.objects.filter(debate=debate).first()
    briefing = Briefing.objects.filter(debate=debate).first()
    return {
        "debate": debate,
        "evidence": [(item, _source_url(item)) for item in debate.evidence().values()],
        "pool_size": len(debate.pool.items),
        "speakers": _speakers(debate, exchanges, events),
        "verdict": verdict,
        "rules": [(rule, EXPLANATIONS.get(rule, "")) for rule in verdict.rules] if verdict else [],
        "briefing": briefing,
        "judgements": list(briefing.judgements.all()) if briefing else [],
        "pass_mark": PASS_MARK,
        "judge_exchanges": [exchange for exchange in exchanges if exchange.call.slot == "judge"],
        "exchanges": exchanges,
        "cost": f"${debate_cost(debate.pk):.4f}",
        "deliveries": list(briefing.deliveries.order_by("id")) if briefing else [],
        "events": events,
        "notes": list(debate.notes.all()),
    }


def _source_url(item: Item) -> str:
    return passage_url(item.fact.document_id, item.fact.span) if item.fact.document_id else ""


def _speakers(debate: Debate, exchanges: list[Exchange], events: list[Event]) -> list[Speaker]:
    opinions = {opinion.persona: opinion for opinion in debate.opinions.all()}
    lookups = list(debate.lookups.all())
    rejected = [event for event in events if event.kind == "tool.rejected"]
    return [
        Speaker(
            persona,
            opinions.get(persona),
            [lookup for lookup in lookups if lookup.persona == persona],
            [event for event in rejected if event.payload.get("persona") == persona],
            [exchange for exchange in exchanges if exchange.call.slot == persona],
        )
        for persona in PERSONA_SLOTS
    ]


def _exchange(call: ModelCall, pool_text: str) -> Exchange:
    prompt = [("system", call.request["system"])] if call.request else []
    for message in call.request["messages"] if call.request else ():
        # Every prompt holds the same pool, which the page shows once.
        text = (message["shared_prefix"] + message["text"]).replace(pool_text, "[the pool, as above]\n\n")
        prompt += _said(message["role"], text, message["tool_calls"])
    if not (reply := call.reply):
        return Exchange(call, prompt, [])
    thoughts = [("thinking", block["thinking"]) for block in reply["thinking"] if block.get("thinking")]
    answer = _said(f"reply ({reply['stop'].replace('_', ' ')})", reply["text"], reply["tool_calls"])
    return Exchange(call, prompt, thoughts + answer)


def _said(who: str, text: str, tool_calls: list[dict[str, str]]) -> list[tuple[str, str]]:
    lines = [_indented(text), *(f"calls {call['name']}({call['arguments']})" for call in tool_calls)]
    return [(who, "\n".join(filter(None, lines)))]


def _indented(text: str) -> str:
    try:
        return json.dumps(json.loads(text), indent=2, ensure_ascii=False).encode(errors="replace").decode()
    except (ValueError, RecursionError):
        return text

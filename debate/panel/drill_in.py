"""The personas' one tool. It only reads: the pool, then stored documents, and last a live source."""

import json
import re
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction

from audit.model_io import Tool, ToolCall
from debate.decisions.evidence import Item, fence
from debate.models import Debate, Lookup
from debate.records import log
from research.documents.search import search_documents
from research.findings import Fact
from research.market.news import refresh_news

DRILL_IN = Tool(
    name="drill_in",
    description="Search this company's filings, calls and news. Returns passages with ids that you may cite.",
    parameters={
        "type": "object",
        "properties": {"query": {"type": "string", "description": "Two to six specific words."}},
        "required": ["query"],
        "additionalProperties": False,
    },
)
ALLOWED_TOOLS = frozenset({DRILL_IN.name})

MAX_RESULTS = 3
LOOKUPS_PER_PERSONA = 3
LIVE_CALLS_PER_PERSONA = 1
LIVE_CALLS_PER_DEBATE = 2


def run_tool(debate: Debate, persona: str, call: ToolCall) -> str:
    if call.name not in ALLOWED_TOOLS:
        log(debate, "tool.rejected", persona=persona, name=call.name, arguments=call.arguments)
        return "There is no such tool. Answer from the evidence."
    query = query_of(call.arguments)
    lookup = _look_up(debate, persona, query) if query else None
    if lookup is None:
        log(debate, "tool.refused", persona=persona, arguments=call.arguments)
        return "You have no lookups left. Answer now." if query else 'Call it as {"query": "some words"}.'
    if not lookup.items:
        return "Nothing found."
    return fence(Item.from_json(item).line for item in lookup.items)


def query_of(arguments: str) -> str:
    try:
        query = json.loads(arguments)["query"]
    except (ValueError, TypeError, KeyError):
        return ""
    return " ".join(query.split())[:200] if isinstance(query, str) else ""


def _look_up(debate: Debate, persona: str, query: str) -> Lookup | None:
    own = Lookup.objects.filter(debate=debate, persona=persona)
    if repeated := own.filter(query=query).first():
        return repeated
    if own.count() >= LOOKUPS_PER_PERSONA:
        return None
    if pooled := _matching(debate.pool.evidence(), query):
        return _save(debate, persona, query, "pool", [item.fact for item in pooled])

    facts = search_documents(debate.company, query, debate.as_of, limit=MAX_RESULTS)
    if facts or not _claim_live_call(debate, persona, query):
        return _save(debate, persona, query, "documents", facts)
    refresh_news(debate.company, max_age=timedelta(0))
    return _save(
        debate,
        persona,
        query,
        "live",
        search_documents(debate.company, query, debate.as_of, limit=MAX_RESULTS),
    )


def _matching(items: Sequence[Item], query: str) -> list[Item]:
    wanted = _words(query)
    return [item for item in items if wanted and wanted <= _words(item.fact.text)][:MAX_RESULTS]


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w{3,}", text.lower())}


@transaction.atomic
def _claim_live_call(debate: Debate, persona: str, query: str) -> bool:
    if settings.FINAGENT_OFFLINE or debate.historical:
        return False
    callers = list(
        Lookup.objects.filter(debate=debate, answered_from="live").values_list("persona", flat=True)
    )
    if len(callers) >= LIVE_CALLS_PER_DEBATE or callers.count(persona) >= LIVE_CALLS_PER_PERSONA:
        return False
    Lookup.objects.get_or_create(
        debate=debate, persona=persona, query=query, defaults={"answered_from": "live"}
    )
    return True


@transaction.atomic
def _save(debate: Debate, persona: str, query: str, answered_from: str, facts: Sequence[Fact]) -> Lookup:
    """Stores a lookup. New ids continue from the pool's, and a passage keeps its id whoever finds it."""
    known = {item.fact.text: item for item in debate.evidence().values()}
    items = [known.setdefault(fact.text, Item(f"E{len(known) + 1}", fact)).to_json() for fact in facts]
    found = {"answered_from": answered_from, "items": items}
    log(debate, "tool.call", persona=persona, query=query, **found)
    return Lookup.objects.update_or_create(debate=debate, persona=persona, query=query, defaults=found)[0]

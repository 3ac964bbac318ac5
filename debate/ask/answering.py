"""Has a model answer a question, and checks each of its claims."""

import logging
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from importlib.resources import files

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel, Field

from audit import gateway, routing
from audit.log import record
from audit.model_io import Failure, Message, ModelRequest, Reply, ToolCall
from audit.replies import Unreadable, parse_reply, schema_of
from debate.ask.questions import (
    NO_MODEL,
    NOT_IN_THE_DOCUMENTS,
    SLOT,
    call_key,
    close,
    close_with_passages,
)
from debate.decisions.answer_schema import Answer, DeclaredDerivation, EvidenceId
from debate.decisions.evidence import Item, defuse, fence
from debate.decisions.review import review
from debate.models import Question
from debate.panel.drill_in import DRILL_IN, LOOKUPS_PER_PERSONA, MAX_RESULTS, query_of
from research.documents.search import search_documents

logger = logging.getLogger(__name__)

EARLIER_QUESTIONS = 3


class AnswerClaim(BaseModel):
    text: str
    evidence: list[EvidenceId] = Field(json_schema_extra={"maxItems": 6})
    derivations: list[DeclaredDerivation] = Field(default=[], json_schema_extra={"maxItems": 3})


class QuestionAnswer(BaseModel):
    claims: list[AnswerClaim] = Field(json_schema_extra={"maxItems": 4})
    complete: bool = True


def answer(question: Question, keep_usd: Decimal = Decimal(0)) -> None:
    """Answers a question, leaving `keep_usd` of the day's cap. Whatever fails, the passages are shown."""
    if question.answered_at:
        return
    if routing.uses_rules(SLOT) or not (question.items or question.company.documents.exists()):
        close_with_passages(question, NO_MODEL if routing.uses_rules(SLOT) else "")
        return
    try:
        reply = _converse(question, keep_usd)
        if isinstance(reply, Failure):
            close_with_passages(question, f"No model answered. {reply.detail}")
        else:
            _check(question, parse_reply(reply.text, QuestionAnswer), reply.model)
    except Unreadable:
        close_with_passages(question, "The model's reply could not be read.")
    except Exception as error:
        logger.exception("Question %s failed", question.pk)
        close_with_passages(question, f"An internal error ({type(error).__name__}).")


def _converse(question: Question, keep_usd: Decimal) -> Reply | Failure:
    """Asks the model, and once more after its lookups or a reply that missed the schema."""
    gateway.warm_up([SLOT])
    request = _first_request(question)
    reply = gateway.admit([request], keep_usd) or gateway.call(request)
    if isinstance(reply, Failure) or not request.tools or not (reply.tool_calls or _is_prose(reply)):
        return reply
    results = [
        Message(
            "tool",
            _look_up(question, call) if number < LOOKUPS_PER_PERSONA else "No lookups are left.",
            tool_call_id=call.id,
        )
        for number, call in enumerate(reply.tool_calls)
    ]
    messages = (*request.messages, reply.as_message(), *results) if results else request.messages
    request = replace(request, key=call_key(question, 1), messages=messages, allow_tool_calls=False)
    return gateway.admit([request], keep_usd) or gateway.call(request)


def _is_prose(reply: Reply) -> bool:
    """A local server holds a reply to the schema only when no tool is on offer."""
    try:
        parse_reply(reply.text, QuestionAnswer)
    except Unreadable:
        return reply.stop == "end"
    return False


def _first_request(question: Question) -> ModelRequest:
    earlier = question.thread()[-1 - EARLIER_QUESTIONS : -1]
    lines = [
        f"Company: {question.company}. Today is {timezone.localdate(question.asked_at)}.",
        fence(item.line for item in question.evidence().values()),
        *(defuse(f"Earlier question: {each.text} Its answer: {each.answer}") for each in earlier),
        f"Question: {defuse(question.text)}",
    ]
    return ModelRequest(
        key=call_key(question, 0),
        slot=SLOT,
        system=files("debate").joinpath("prompts", "ask.txt").read_text(encoding="utf-8"),
        messages=(Message("user", "\n".join(lines)),),
        max_tokens=settings.FINAGENT_PERSONA_MAX_TOKENS,
        deadline=timezone.now() + timedelta(seconds=settings.FINAGENT_DEBATE_DEADLINE_SECONDS),
        schema=schema_of(QuestionAnswer),
        tools=(DRILL_IN,) if settings.FINAGENT_DRILL_IN else (),
        ticker=question.company.ticker,
    )


def _look_up(question: Question, call: ToolCall) -> str:
    """Searches the stored documents, and adds what it finds to the question's evidence."""
    query = query_of(call.arguments) if call.name == DRILL_IN.name else ""
    known = {item.fact.text: item for item in question.evidence().values()}
    found = []
    for fact in search_documents(question.company, query, question.asked_at, limit=MAX_RESULTS):
        found.append(known.get(fact.text) or Item(f"E{len(question.items) + 1}", fact))
        if fact.text not in known:
            question.items.append(found[-1].to_json())
    ids = [item.id for item in found]
    record("question.lookup", ticker=question.company.ticker, question=question.pk, query=query, found=ids)
    return fence(item.line for item in found) if found else "Nothing found."


def _check(question: Question, given: QuestionAnswer, model: str) -> None:
    as_opinion = Answer.model_validate({**given.model_dump(), "stance": "neutral", "conviction": "weak"})
    claims = review("question", as_opinion, question.evidence(), str(question.company)).claims
    struck = sum(not claim.stands for claim in claims)
    if not claims:
        note = NOT_IN_THE_DOCUMENTS
    elif struck == len(claims):
        note = "The model's answer failed the claim check, and is not shown."
    elif struck:
        note = "Part of the answer failed the claim check, and is left out."
    else:
        note = "" if given.complete else "The stored documents answer only part of this."
    if any(claim.doubt for claim in claims):
        note += " Where the claim check doubted the model's words, the source's own are shown."
    close(question, note=note, claims=claims, model=model)

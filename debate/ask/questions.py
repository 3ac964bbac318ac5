"""Stores a question with its evidence, and then its answer. Nothing here fetches, or calls a model."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from audit.base.errors import UserError
from audit.base.text import estimate_tokens, one_line
from audit.budget import total_cost
from audit.log import record
from audit.models import ModelCall
from debate.decisions.evidence import Item
from debate.decisions.review import Claim
from debate.inputs.theses import thesis_findings
from debate.models import Debate, Question
from research.analysis.facts import analysis_findings
from research.comparisons import figure_findings
from research.documents.evidence import signal_findings
from research.documents.questions import best_passages, topics_of, words_never_used
from research.documents.similarity import gist
from research.financials.as_of import figures_as_of
from research.findings import Fact
from research.models import Company
from research.text import wording

SLOT = "fundamentals"
"""The slot whose model answers."""
LONGEST_QUESTION = 1000
EVIDENCE_TOKENS = 3000
PATIENCE = timedelta(minutes=5)
"""How long a question waits for the model worker."""
DOUBLE_CLICK = timedelta(seconds=20)
NO_MODEL = "No model is set."
NOT_IN_THE_DOCUMENTS = "The stored documents do not answer this."


def open_question(
    company: Company, typed: str, *, follows: Question | None = None, debate: Debate | None = None
) -> Question:
    """Stores a question with the evidence for it, unanswered."""
    text, now = " ".join(one_line(typed).split()), timezone.now()
    if not any(character.isalnum() for character in text):
        raise UserError("The question is empty. Ask it in your own words, such as “Why did margins fall?”")
    if len(text) > LONGEST_QUESTION:
        raise UserError(f"The question has {len(text):,} characters: shorten it to {LONGEST_QUESTION:,}.")
    debate = debate or (follows.debate if follows else None)
    passages = best_passages(company, text, now, earlier=follows.text if follows else "")
    facts = _within_budget(passages, _background(company, text, now, debate))
    items = [Item(f"E{number}", fact).to_json() for number, fact in enumerate(facts, 1)]
    with transaction.atomic():
        same = company.questions.filter(text=text, follows=follows, debate=debate, items=items)
        if repeated := same.filter(asked_at__range=(now - DOUBLE_CLICK, timezone.now())).last():
            return repeated
        question = company.questions.create(
            text=text, follows=follows, debate=debate, items=items, passage_count=len(passages)
        )
        record(
            "question", ticker=company.ticker, question=question.pk, text=text, follows=question.follows_id
        )
    return question


def close_with_passages(question: Question, why: str) -> None:
    """Answers with the best passages alone, and says why and what they lack."""
    if not question.company.documents.exists():
        found = f"No document about {question.company.ticker} is stored. Run `finagent research`."
    elif not question.passage_count:
        found = NOT_IN_THE_DOCUMENTS
    elif unused := words_never_used(question.company, question.text, question.asked_at):
        lacking = wording.listed([f"“{words}”" for words in unused[:4]])
        found = f"The documents never mention {lacking}, so they may not answer this. These come closest."
    else:
        found = "These passages come closest."
    close(question, note=f"{why} {found}")


@transaction.atomic
def close(question: Question, *, note: str = "", claims: Sequence[Claim] = (), model: str = "") -> None:
    """Stores the first answer to a question, and logs it."""
    fields: dict[str, Any] = {
        "note": note.strip(),
        "claims": [asdict(claim) for claim in claims],
        "model": model,
        "cost_usd": total_cost(ModelCall.objects.filter(key__startswith=call_key(question, ""))),
    }
    unanswered = Question.objects.filter(pk=question.pk, answered_at=None)
    if unanswered.update(answered_at=timezone.now(), items=question.items, **fields):
        record("answer", ticker=question.company.ticker, question=question.pk, **fields)
    question.refresh_from_db()


def call_key(question: Question, turn: int | str) -> str:
    return f"question:{question.pk}:{turn}"


def _background(company: Company, question: str, now: datetime, debate: Debate | None) -> list[Fact]:
    """Returns the figures and signals, those that share the question's words first."""
    figures = figures_as_of(company, now)
    found = figure_findings(figures) + analysis_findings(figures) + signal_findings(company, now)
    pooled = [item.fact for item in debate.pool.evidence()] if debate else []
    asked = gist(" ".join(words for each in topics_of(question) for words in (each.phrase, *each.synonyms)))

    def relevance(fact: Fact) -> float:
        return min(3, len(asked.words & gist(fact.text).words)) + fact.materiality

    return sorted([*pooled, *found.facts, *thesis_findings(company).facts], key=relevance, reverse=True)


def _within_budget(passages: Sequence[Fact], others: Sequence[Fact]) -> list[Fact]:
    kept = list(passages)
    tokens = sum(estimate_tokens(fact.text) for fact in kept)
    for fact in others:
        size = estimate_tokens(Item("E1", fact).line)
        is_known = any(fact.text in each.text for each in kept)
        if not is_known and tokens + size <= EVIDENCE_TOKENS:
            kept.append(fact)
            tokens += size
    return kept

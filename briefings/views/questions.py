"""The ask box and its answers. No model is called here: the model worker does that."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from audit.base import locks
from audit.base.errors import UserError
from audit.routing import uses_rules
from briefings.citations import filing_link, passage_url
from debate.ask import question_waiting, questions
from debate.decisions.evidence import Item
from debate.models import Debate, Question
from research.models import Company

WORKER_DOWN = "The model worker is not running, or has stopped at today's cap."


@require_POST
def ask(request: HttpRequest, ticker: str) -> HttpResponse:
    company = get_object_or_404(Company, ticker=ticker)
    follows = company.questions.filter(pk=_number(request, "follows")).first()
    debate = Debate.objects.filter(company=company, pk=_number(request, "debate")).first()
    try:
        question = questions.open_question(
            company, request.POST.get("question", ""), follows=follows, debate=debate
        )
    except UserError as error:
        messages.error(request, str(error))
        return redirect(follows) if follows else redirect("holding", ticker)
    if uses_rules(questions.SLOT):
        questions.close_with_passages(question, questions.NO_MODEL)
    elif not locks.is_held("models"):
        questions.close_with_passages(question, WORKER_DOWN)
    else:
        question_waiting.send(Question)
    return redirect(f"{question.get_absolute_url()}#latest")


def show(request: HttpRequest, pk: int) -> HttpResponse:
    question = get_object_or_404(Question.objects.select_related("company"), pk=pk)
    if not question.answered_at and timezone.now() - question.asked_at > questions.PATIENCE:
        questions.close_with_passages(question, "The model worker did not answer in time.")
    context = {
        "company": question.company,
        "question": question,
        "thread": list(map(_shown, question.thread())),
    }
    return render(request, "briefings/question.html", context)


def _shown(question: Question) -> dict[str, Any]:
    evidence = question.evidence()

    def linked(item: Item) -> tuple[Item, str]:
        fact = item.fact
        return item, passage_url(fact.document_id, fact.span) if fact.document_id else filing_link(
            fact, question.company, 0
        )

    return {
        "question": question,
        "claims": [
            (claim, [linked(evidence[each]) for each in claim["evidence"]])
            for claim in question.standing_claims
        ],
        "passages": [] if question.standing_claims else list(map(linked, question.passages())),
    }


def _number(request: HttpRequest, name: str) -> int:
    typed = request.POST.get(name, "")
    return int(typed) if typed.isascii() and typed.isdecimal() and len(typed) < 13 else 0

from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from audit.base.errors import UserError
from audit.routing import check_routes
from debate.decisions.evidence import Item
from finagent.management import base
from research.companies import stored_company


class Command(base.Command):
    help = "Ask about a company, and get a checked answer from its stored documents."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ticker")
        parser.add_argument("question", nargs="+", metavar="QUESTION")
        parser.add_argument("--follow-up", action="store_true", help="continue from your last question on it")

    def run(self, **options: Any) -> base.Result:
        from debate.ask.answering import answer
        from debate.ask.questions import open_question
        from finagent.jobs.questions import morning_share

        check_routes()
        company = stored_company(options["ticker"])
        last = company.questions.last() if options["follow_up"] else None
        if options["follow_up"] and not last:
            raise UserError(f"You have asked nothing about {company.ticker} yet: leave out --follow-up.")
        question = open_question(company, " ".join(options["question"]), follows=last)
        answer(question, morning_share(timezone.now()))

        passages = question.passages()
        data = {
            "id": question.pk,
            "question": question.text,
            "answer": question.answer,
            "claims": [
                {"text": each["text"], "evidence": each["evidence"]} for each in question.standing_claims
            ],
            "struck": sum(not claim["stands"] for claim in question.claims),
            "doubted": sum(bool(claim.get("doubt")) for claim in question.claims),
            "passages": [_passage(item) for item in passages],
            "model": question.model or None,
            "cost_usd": question.cost_usd,
        }
        lines = [f"{claim['text']} [{', '.join(claim['evidence'])}]" for claim in question.standing_claims]
        lines += filter(None, [question.note])
        lines += [
            f"\n[{item.id}] {item.fact.text}\n     {item.fact.source}; {item.context}" for item in passages
        ]
        if question.model:
            lines.append(f"\nAnswered by {question.model}, for ${question.cost_usd:.4f}.")
        return base.Result(data, "\n".join(lines))


def _passage(item: Item) -> dict[str, Any]:
    fact = item.fact
    return {
        "id": item.id,
        "quote": fact.text,
        "document": fact.document_id,
        "source": fact.source,
        "date": fact.date,
        "span": fact.span,
    }

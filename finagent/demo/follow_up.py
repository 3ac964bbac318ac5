"""Shows what comes after a briefing: a question, the thesis, and what the other holdings say."""

from datetime import datetime
from io import StringIO

from django.core.management import call_command
from rich.console import Group
from rich.rule import Rule
from rich.text import Text

from debate.inputs.read_across import read_across
from research.models import Company

QUESTION = "Why did the gross margin fall?"


def ask_a_question(company: Company) -> str:
    return _output("ask", company.ticker, QUESTION)


def show_follow_up(company: Company, now: datetime) -> Group:
    others = (f"{fact.company}: {fact.text}" for fact in read_across(company, now).facts)
    return Group(
        Rule(f'finagent ask {company.ticker} "{QUESTION}"'),
        Text(ask_a_question(company)),
        Rule(f"finagent thesis show {company.ticker}"),
        Text(_output("thesis", "show", company.ticker)),
        Rule(f"In {company.ticker}'s evidence, from your other holdings"),
        Text("\n".join(others)),
    )


def _output(*arguments: str) -> str:
    printed = StringIO()
    call_command(*arguments, stdout=printed)
    return printed.getvalue()

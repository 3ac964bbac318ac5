"""The assistant's tools. Each returns plain data, and its docstring is what the assistant is told of it."""

import json
from collections.abc import Callable
from io import StringIO
from typing import Annotated, Any

from django.conf import settings
from django.core.management import call_command
from django.utils import timezone
from pydantic import Field

from audit.base.errors import UserError
from briefings.attention.lines import event_json
from briefings.check_report import report
from briefings.holding_status import HoldingStatus
from briefings.models import Briefing
from briefings.views.today import today_context
from debate.models import Check
from finagent.monitoring import problems
from research.companies import stored_company
from research.documents.citations import day_of, source_of
from research.documents.search import search_documents
from research.findings import Fact
from research.models import Document
from research.tickers import normalize_ticker

LATEST_BRIEFINGS = 30
SEARCH_RESULTS = 8
LONGEST_PASSAGE = 8000
CONTEXT_CHARACTERS = 400

Number = Annotated[int, Field(ge=0, lt=2**63)]


def holdings() -> dict[str, Any]:
    """What the owner holds: quantities, values at stored prices, weights and gains."""
    return _command("holdings", "list")


def today() -> dict[str, Any]:
    """Whether anything needs the owner now, holding by holding. `not_checked` never means quiet."""
    now = timezone.now()
    page = today_context(now)
    questions = [*page["split_questions"], *page["ticker_questions"]]
    return {
        "headline": page["headline"],
        "now": now,
        "last_look": page["last_look"],
        "problems": [problem.text for problem in problems.current(now)],
        "paused": page["pause"] is not None,
        "unavailable": page["unavailable"] or None,
        "holdings": [_status(row) for row in page["held"]],
        "portfolio_move": page["move"] and page["move"].text,
        "portfolio_events": [event_json(event) for event in page["falls"]],
        "mentions": [event_json(event) for event in page["mentions"]],
        "shares_in_doubt": [question.ticker for question in questions],
        "coming": page["coming"],
    }


def events(ticker: str = "") -> dict[str, Any]:
    """The latest events, or all of one holding's, and whether each was debated, told and read."""
    return _command("events", "--peek", *([normalize_ticker(ticker)] if ticker else []))


def briefings(ticker: str = "") -> list[dict[str, Any]]:
    """The latest briefings, or one company's. Only the outcome `briefed` passed both rulebook and judge."""
    rows = Briefing.objects.filter(debate__historical=False).select_related("debate__company")
    if ticker:
        rows = rows.filter(debate__company=stored_company(ticker))
    return [
        {
            "briefing": row.pk,
            "ticker": row.debate.company.ticker,
            "as_of": row.debate.as_of,
            "outcome": row.outcome,
            "reason": row.reason,
            "headline": str(row),
        }
        for row in rows.order_by("-created_at", "-id")[:LATEST_BRIEFINGS]
    ]


def briefing(briefing: Number) -> dict[str, Any]:
    """One briefing by its number, with the claims that stood and the evidence that they cite."""
    check = Check.objects.filter(debate__briefing=briefing).order_by("id").first()
    if not (check and check.debate):
        raise UserError(f"There is no briefing {briefing}. The tool `briefings` lists them.")
    found = report(check)
    # An assistant might repeat a claim that failed its check.
    del found["removed"]
    for opinion in found["opinions"]:
        del opinion["struck"]
    return found | {
        "evidence": [{"id": key} | _fact(item.fact) for key, item in check.debate.evidence().items()]
    }


def results(ticker: str) -> dict[str, Any]:
    """A company's latest quarter against a year earlier, its guidance and the consensus."""
    return _command("results", normalize_ticker(ticker))


def valuation(ticker: str) -> dict[str, Any]:
    """A company's multiples against its own five years and its peers. The gaps say what is withheld."""
    return _command("valuation", normalize_ticker(ticker))


def income() -> dict[str, Any]:
    """Each holding's dividend, yield, cover, next date and yearly income."""
    return _command("income")


def calendar(days: int = 90) -> dict[str, Any]:
    """The holdings' coming results, dividends, votes and trials, up to `days` ahead."""
    return _command("calendar", f"--days={days}")


def search(ticker: str, query: str) -> list[dict[str, Any]]:
    """The passages of a company's stored filings, calls and news that best match a few specific words."""
    found = search_documents(stored_company(ticker), query, timezone.now(), limit=SEARCH_RESULTS)
    return [_fact(fact) for fact in found]


def passage(document: Number, start: Number = 0, end: Number | None = None) -> dict[str, Any]:
    """A cited passage with the text around it, by the `document`, `start` and `end` that other tools give."""
    if not (stored := Document.objects.filter(pk=document).first()):
        raise UserError(f"There is no document {document}.")
    text = stored.text
    end = min(len(text), start + LONGEST_PASSAGE, len(text) if end is None else end)
    if start >= end:
        raise UserError(f"`start` must be less than `end`, and than the document's {len(text)} characters.")
    return {
        "document": document,
        "source": source_of(stored, stored.part_at(start).locator),
        "date": day_of(stored),
        "start": start,
        "end": end,
        "characters": len(text),
        "before": text[max(0, start - CONTEXT_CHARACTERS) : start],
        "quote": text[start:end],
        "after": text[end : end + CONTEXT_CHARACTERS],
    }


TOOLS: tuple[Callable[..., Any], ...] = (
    holdings,
    today,
    events,
    briefings,
    briefing,
    results,
    valuation,
    income,
    calendar,
    search,
    passage,
)


def _command(name: str, *arguments: str) -> dict[str, Any]:
    """Returns what a command prints with `--json`, from stored data alone, and the gaps that it names."""
    printed, notes = StringIO(), StringIO()
    offline, settings.FINAGENT_OFFLINE = settings.FINAGENT_OFFLINE, True
    try:
        call_command(name, "--json", *arguments, stdout=printed, stderr=notes)
    finally:
        settings.FINAGENT_OFFLINE = offline
    return {name: json.loads(printed.getvalue()), "gaps": notes.getvalue().splitlines()}


def _status(row: HoldingStatus) -> dict[str, Any]:
    return {
        "ticker": row.company.ticker,
        "needs_you": row.needs_you,
        "outcome": row.outcome,
        "reason": row.reason,
        "not_checked": row.failure or None,
        "call": row.call and row.call.call,
        "briefing": row.briefing and row.briefing.pk,
        "events": [event_json(event) for event in row.events],
        "muted_events": [event_json(event) for event in row.muted],
    }


def _fact(fact: Fact) -> dict[str, Any]:
    start, end = fact.span or (None, None)
    return {
        "quote" if fact.is_quote or fact.span else "text": fact.text,
        **{name: getattr(fact, name) for name in ("source", "date", "unit", "period", "segment", "company")},
        "document": fact.document_id,
        "start": start,
        "end": end,
    }

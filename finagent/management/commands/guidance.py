from argparse import ArgumentParser
from typing import Any

from django.utils import timezone
from rich.console import Group

from finagent.management import base
from research.companies import stored_company
from research.comparisons import compare_pending
from research.comparisons.guidance.changes import Guided
from research.comparisons.guidance.outcomes import Cited, Outcome
from research.comparisons.guidance.periods import Period
from research.comparisons.guidance.track_record import Surprise, track_record
from research.comparisons.terminal import show_track_record


class Command(base.Command):
    help = "Show a company's guidance, how it changed, and its results against it and the consensus."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ticker", metavar="TICKER")
        parser.add_argument("--as-of", type=base.moment, metavar="TIME", help="as it stood at that time")

    def run(self, **options: Any) -> base.Result:
        company, as_of = stored_company(options["ticker"]), options["as_of"] or timezone.now()
        compare_pending(as_of, company)
        record = track_record(company, as_of)
        rows = [*map(_against_guidance, record.outcomes), *map(_against_consensus, record.surprises)]
        rows += map(_uncompared, (*record.in_doubt, *record.revisions))
        if not rows:
            return base.Result(
                [], f"No guidance from {company.ticker} was found. Ingest its earnings releases or calls."
            )
        view = [f"{company.name or company.ticker}: results against promises", show_track_record(record)]
        if any(not row.reading.document.published_at for row in record.unplaced):
            view.append("\nTo date a document, ingest it again with --published.")
        return base.Result(rows, Group(*view))


def _against_guidance(outcome: Outcome) -> dict[str, Any]:
    guidance, amount = outcome.promise, outcome.promise.amount
    expected = {"low": amount.low, "high": amount.high, "worded": amount.worded, **_citation(guidance)}
    return {
        **_row("guidance", guidance, outcome.period, outcome.result, outcome.verdict),
        "expected": expected,
        "replaced": outcome.earlier and str(outcome.earlier.amount),
        "change": "withdrawn" if outcome.withdrawn else guidance.action or None,
    }


def _uncompared(guided: Guided) -> dict[str, Any]:
    """A figure whose period is in doubt, or a revision with no figure."""
    amount = guided.amount
    ends = {
        "low": amount and amount.low,
        "high": amount and amount.high,
        "worded": amount.worded if amount else "",
    }
    return {
        "against": "guidance",
        "measure": _measure(guided) or None,
        "segment": guided.segment or None,
        "basis": guided.basis or "gaap",
        "unit": amount and amount.unit,
        "period": guided.when or "not stated",
        "period_in_doubt": True,
        "verdict": None,
        "result": None,
        "expected": {**ends, **_citation(guided)},
        "replaced": None,
        "change": guided.action or None,
    }


def _against_consensus(surprise: Surprise) -> dict[str, Any]:
    result, expected = surprise.result, {"low": surprise.expected, "high": surprise.expected}
    return {**_row("consensus", result, result.period, result, surprise.verdict), "expected": expected}


def _row(against: str, subject: Cited, period: Period, result: Cited | None, verdict: str) -> dict[str, Any]:
    return {
        "against": against,
        "measure": _measure(subject),
        "segment": subject.segment or None,
        "basis": subject.basis or "gaap",
        "unit": subject.amount.unit,
        "period": str(period),
        "period_in_doubt": False,
        "verdict": verdict or None,
        "result": result and {"value": result.amount.middle, **_citation(result)},
    }


def _measure(figure: Cited | Guided) -> str:
    """A program that picks rows by `measure` alone must not take a segment's revenue for the company's."""
    return f"segment_{figure.measure}" if figure.segment else figure.measure


def _citation(cited: Cited | Guided) -> dict[str, Any]:
    start, end = cited.span or (None, None)
    return {
        "date": cited.day,
        "source": cited.source,
        "quote": cited.quote,
        "document": cited.document_id,
        "start": start,
        "end": end,
    }

from argparse import ArgumentParser
from typing import Any

from django.utils import timezone
from rich.console import Group

from finagent.management import base
from research.companies import stored_company
from research.financials.as_of import figures_as_of
from research.financials.consensus import Surprise
from research.financials.figure import Figure, Guidance, Source
from research.financials.guidance.outcomes import GuidanceOutcome
from research.financials.guidance.track_record import track_record
from research.terminal import show_track_record
from research.text.amounts import Amount
from research.text.periods import Period


class Command(base.Command):
    help = "Show a company's guidance, how it changed, and its results against it and the consensus."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ticker", metavar="TICKER")
        parser.add_argument("--as-of", type=base.moment, metavar="TIME", help="as it stood at that time")

    def run(self, **options: Any) -> base.Result:
        company, as_of = stored_company(options["ticker"]), options["as_of"] or timezone.now()
        record = track_record(figures_as_of(company, as_of, all_years=True))
        rows = [*map(_against_guidance, record.outcomes), *map(_against_consensus, record.surprises)]
        rows += map(_uncompared, (*record.in_doubt, *record.revisions, *record.quoted))
        if not rows:
            return base.Result(
                [], f"No guidance from {company.ticker} was found. Ingest its earnings releases or calls."
            )
        view = [f"{company.name or company.ticker}: results against guidance", show_track_record(record)]
        if any(not each.source.day for each in record.in_doubt):
            view.append("\nTo date a document, ingest it again with --published.")
        return base.Result(rows, Group(*view))


def _against_guidance(outcome: GuidanceOutcome) -> dict[str, Any]:
    guidance = outcome.guidance
    return {
        **_row("guidance", guidance, outcome.period, outcome.result, outcome.verdict),
        "expected": _expected(guidance.amount, guidance.source),
        "replaced": outcome.earlier and str(outcome.earlier),
        "change": "withdrawn" if outcome.withdrawn else guidance.action or None,
        "revised": outcome.revised,
    }


def _uncompared(guidance: Guidance) -> dict[str, Any]:
    """A figure whose period is in doubt, a revision with no figure, or words that are only quoted."""
    figure, is_quoted = guidance.figure, not (guidance.figure or guidance.action)
    return {
        **_row("guidance", figure or guidance, guidance.period, None, ""),
        "quoted": is_quoted,
        "period": ("" if is_quoted else str(guidance.period)) or "not stated",
        "period_in_doubt": True,
        "expected": _expected(figure.amount if figure else None, guidance.source),
        "replaced": None,
        "change": guidance.action or None,
    }


def _against_consensus(surprise: Surprise) -> dict[str, Any]:
    result, expected = surprise.result, {"low": surprise.expected, "high": surprise.expected}
    return {**_row("consensus", result, result.period, result, surprise.verdict), "expected": expected}


def _row(
    against: str, subject: Figure | Guidance, period: Period, result: Figure | None, verdict: str
) -> dict[str, Any]:
    figure = subject if isinstance(subject, Figure) else None
    return {
        "against": against,
        # A program that picks rows by `measure` alone must not take a segment's revenue for the company's.
        "measure": f"segment_{subject.measure}" if subject.segment else subject.measure or None,
        "segment": subject.segment or None,
        "basis": figure and figure.basis,
        "unit": figure and figure.amount.unit_name,
        "period": str(period),
        "period_in_doubt": False,
        "quoted": False,
        "verdict": verdict or None,
        "result": result and {"value": result.value, **_citation(result.source)},
    }


def _expected(amount: Amount | None, source: Source) -> dict[str, Any]:
    ends = {
        "low": amount and amount.low,
        "high": amount and amount.high,
        "worded": amount.worded if amount else "",
    }
    return {**ends, **_citation(source)}


def _citation(source: Source) -> dict[str, Any]:
    start, end = source.span or (None, None)
    return {
        "date": source.day,
        "source": source.name,
        "quote": source.quote,
        "document": source.document_id,
        "start": start,
        "end": end,
    }

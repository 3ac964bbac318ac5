from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from finagent.management import base
from research.companies import stored_company
from research.financials.as_of import figures_as_of
from research.financials.card.card import CardRow, Expectation, results_card
from research.financials.figure import Witness
from research.financials.releases import Release
from research.terminal import show_card


class Command(base.Command):
    help = "Show a company's latest results against a year earlier, its guidance and the consensus."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ticker", metavar="TICKER")
        parser.add_argument("--as-of", type=base.moment, metavar="TIME", help="as it stood at that time")

    def run(self, **options: Any) -> base.Result:
        company, as_of = stored_company(options["ticker"]), options["as_of"] or timezone.now()
        card = results_card(figures_as_of(company, as_of))
        if options["json"]:
            for gap in card.gaps:
                self.stderr.write(f"{gap}.")
        if not (release := card.release):
            advice = "A fund reports none." if company.is_fund else "Ingest its latest earnings release."
            lines = [*(f"{gap}." for gap in card.gaps), f"No results of {company.ticker} are known. {advice}"]
            return base.Result([], "\n".join(lines))
        rows = [_as_json(row, release) for rows in card.groups.values() for row in rows]
        return base.Result(rows, show_card(company.name or company.ticker, card, release))


def _as_json(row: CardRow, release: Release) -> dict[str, Any]:
    figure = row.figure
    start, end = figure.source.span or (None, None)
    return {
        "measure": figure.measure,
        "segment": figure.segment or None,
        "basis": row.basis,
        "value": figure.value,
        "year_ago": figure.year_ago,
        "unit": figure.amount.unit_name,
        "quote": figure.source.quote,
        "document": figure.source.document_id,
        "start": start,
        "end": end,
        "source": release.source if figure.source.document_id == release.document_id else figure.source.name,
        "period": release.when,
        "months": release.period.months,
        "witnesses": [_witness(each) for each in figure.witnesses],
        "derived": figure.derivation or None,
        "guidance": _expected(row.guidance),
        "consensus": _expected(row.consensus),
    }


def _witness(witness: Witness) -> dict[str, Any]:
    start, end = witness.span or (None, None)
    return {"kind": witness.kind, "quote": witness.quote, "start": start, "end": end}


def _expected(expectation: Expectation | None) -> dict[str, Any] | None:
    if not expectation:
        return None
    return {name: getattr(expectation, name) for name in ("name", "low", "high", "text", "verdict")}

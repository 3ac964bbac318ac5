from argparse import ArgumentParser
from typing import Any

from django.db.models import F
from rich.table import Table

from finagent.management import base
from research.companies import stored_company
from research.documents.citations import day_of, source_of
from research.models import Signal

SHOWN = 40
ARROWS = {1: "[+]", -1: "[-]", 0: ""}


class Command(base.Command):
    help = "Show what was read about a company, the newest document first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ticker", metavar="TICKER")
        parser.add_argument("--all", action="store_true", help=f"show more than the first {SHOWN}")

    def run(self, **options: Any) -> base.Result:
        ticker = stored_company(options["ticker"]).ticker
        signals = list(
            Signal.objects.filter(company__ticker=ticker, superseded=False)
            .select_related("document")
            .defer("document__text", "document__parts")
            .order_by(F("document__published_at").desc(nulls_last=True), "document", "-importance")
        )
        shown = signals if options["all"] else signals[:SHOWN]
        view = (
            _table(shown, len(signals))
            if signals
            else f"No signals about {ticker} yet. Run `finagent research`."
        )
        return base.Result([_as_json(signal) for signal in signals], view)


def _as_json(signal: Signal) -> dict[str, Any]:
    names = "type text quote confidence topic importance direction material locator reader start end"
    return {
        **{name: getattr(signal, name) for name in names.split()},
        "document": signal.document_id,
        "title": signal.document.title,
        "published_at": signal.document.published_at,
    }


def _table(signals: list[Signal], total: int) -> Table:
    more = f"{len(signals)} of {total}; --all shows the rest" if total > len(signals) else None
    table = Table("Topic", "Quote", "Source", caption=more, box=None, leading=1)
    table.columns[2].max_width = 28
    for signal in signals:
        marks = "\n".join(
            filter(
                None,
                (f"{signal.topic} {ARROWS[signal.direction]}", signal.type, "material" * signal.material),
            )
        )
        quote = "\n".join(filter(None, (signal.headings, signal.quote, signal.unit)))
        table.add_row(
            marks, quote, f"{source_of(signal.document, signal.locator)}\n{day_of(signal.document) or ''}"
        )
    return table

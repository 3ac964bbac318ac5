from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from audit.base.errors import UserError
from finagent.management import base
from research.companies import rename_company
from research.portfolio import holdings, paper_sync
from research.portfolio.holdings_files import read_holdings
from research.portfolio.positions import (
    Valuation,
    quantity_or_watched,
    valuations,
    weights_of,
)
from research.portfolio.statements import Statement
from research.sandbox import read_file
from research.tables.numbers import DECIMAL_MARKS
from research.tables.rows import MAX_BYTES


class Command(base.Command):
    help = "Add, remove, import or list holdings."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action")
        self.add_action(actions, "list", "Show the holdings, valued at stored prices.")
        add = self.add_action(actions, "add", "Add a holding, or set its quantity.")
        add.add_argument("ticker")
        add.add_argument("quantity", nargs="?", help="negative if short; leave it out to watch the ticker")
        self.add_action(actions, "remove", "Remove a holding. Its evidence stays.").add_argument("ticker")
        rename = self.add_action(actions, "rename", "Follow a company to its new ticker.")
        rename.add_argument("ticker")
        rename.add_argument("new_ticker")
        load = self.add_action(actions, "import", "Import a broker's positions export, or a plain list.")
        load.add_argument("files", nargs="+", metavar="file", help="several files are added together")
        load.add_argument("--replace", action="store_true", help="remove holdings that no file names")
        load.add_argument("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, if the file is unclear")
        self.add_action(actions, "sync", "Copy the positions of the Alpaca paper account.")

    def run(self, **options: Any) -> base.Result:
        why_kept = "Kept, though not in the file (--replace removes them)"
        match options["action"]:
            case "add":
                report = holdings.add_holding(options["ticker"], options["quantity"])
            case "remove":
                report = holdings.remove_holding(options["ticker"])
            case "rename":
                ticker = rename_company(options["ticker"], options["new_ticker"]).ticker
                return base.Result({"ticker": ticker}, f"It is now followed as {ticker}.")
            case "import":
                statement = _read(options["files"], options["decimal"])
                report = holdings.import_statement(statement, remove_others=options["replace"])
            case "sync":
                report, why_kept = _sync(), "Kept as you entered them, though Alpaca has them too"
            case _:
                return _listing(valuations(timezone.now()))
        return base.Result(asdict(report), _described(report, why_kept))


def _read(paths: list[str], decimal: str | None) -> Statement:
    statement = Statement()
    # Keyed by content, so that a file downloaded twice is not counted twice.
    for content, path in {read_file(path, max_bytes=MAX_BYTES): path for path in paths}.items():
        try:
            statement += read_holdings(content, decimal)
        except UserError as error:
            raise UserError(f"{path}: {error} Nothing was imported.") from None
    return statement


def _sync() -> holdings.Report:
    account, report, failure = paper_sync.fetch_account(timedelta(0))
    if not account:
        raise failure or UserError("Alpaca is not asked while offline. Unset FINAGENT_OFFLINE.")
    return report


def _described(report: holdings.Report, why_kept: str) -> str:
    lines = [
        *(f"Added      {row.ticker}: {quantity_or_watched(row.quantity)}" for row in report.added),
        *(
            f"Changed    {row.ticker}: {quantity_or_watched(row.quantity)}, "
            f"was {quantity_or_watched(row.before)}"
            for row in report.changed
        ),
        *(f"Removed    {row.ticker}: was {quantity_or_watched(row.before)}" for row in report.removed),
        *(f"Unchanged  {row.ticker}: {quantity_or_watched(row.quantity)}" for row in report.unchanged),
        *(
            f"Skipped    {f'line {row.line}, ' if row.line else ''}{row.text}: {row.reason}"
            for row in report.skipped
        ),
        *([f"{why_kept}: {', '.join(report.kept)}"] if report.kept else []),
    ]
    return "\n".join(lines) or "The account has no positions."


def _listing(held: list[Valuation]) -> base.Result:
    from rich.table import Table

    weights = weights_of(held)
    data = [
        asdict(row) | {"value_usd": row.dollars and round(row.dollars, 2), "weight": weights.get(row.ticker)}
        for row in held
    ]
    table = Table("Ticker", "Name", box=None, pad_edge=False)
    for heading in ("Quantity", "Value", "Weight"):
        table.add_column(heading, justify="right")
    table.add_column("")
    for row in held:
        figures = (f"{row.dollars:,.2f}", f"{weights[row.ticker]:.1%}") if row.dollars else ("", "")
        note = "" if row.quantity is None else row.why_not_valued or f"USD, {row.priced_on}"
        ticker = f"{row.ticker} (paper)" if row.from_alpaca else row.ticker
        table.add_row(ticker, row.name, quantity_or_watched(row.quantity), *figures, note)
    if weights and any(row.quantity and not row.dollars for row in held):
        table.caption = "Weights count only the holdings that have a value."
    empty = "No holdings yet. Use `finagent holdings add AAPL 10` or `finagent holdings import FILE`."
    return base.Result(data, table if held else empty)

from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from finagent.management import base
from research.price_files import UNITS, import_prices
from research.sandbox import read_file
from research.tables.dates import DATE_ORDERS
from research.tables.numbers import DECIMAL_MARKS
from research.tables.rows import MAX_BYTES


class Command(base.Command):
    help = "Import daily prices from a file."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        load = self.add_action(actions, "import", "Import a CSV of daily prices, or a saved Yahoo chart.")
        load.add_argument("file")
        load.add_argument("--ticker", required=True, help="whose prices they are")
        load.add_argument(
            "--dates", choices=DATE_ORDERS, help="how to read 01/02/2024, if the file is unclear"
        )
        load.add_argument("--decimal", choices=DECIMAL_MARKS, help="the decimal mark, if the file is unclear")
        load.add_argument("--unit", choices=UNITS, help="for a London listing")

    def run(self, **options: Any) -> base.Result:
        imported = import_prices(
            read_file(options["file"], max_bytes=MAX_BYTES),
            options["ticker"],
            timezone.now(),
            decimal=options["decimal"],
            dates=options["dates"],
            unit=options["unit"],
        )
        first, last = imported.bars[0], imported.bars[-1]
        data = {
            "ticker": imported.ticker,
            "rows": len(imported.bars),
            "stored": imported.stored,
            "first_date": first.date,
            "last_date": last.date,
            "last_close": round(last.close, 6),
            "notes": imported.notes,
        }
        summary = (
            f"{imported.ticker}: read {len(imported.bars):,} days from {first.date} to {last.date}; "
            f"{imported.stored:,} new or changed. Last close {last.close:,.{2 if last.close >= 1 else 4}f}."
        )
        return base.Result(data, "\n".join([summary, *imported.notes]))

from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from audit.base.errors import UserError
from debate.inputs import theses
from finagent.management import base
from research.models import Company
from research.tickers import normalize_ticker


class Command(base.Command):
    help = "Say why you hold a stock, and set tripwires that code checks at every look."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        self.add_action(actions, "show", "Show a holding's thesis and tripwires.").add_argument("ticker")
        for name, help_text, what in (
            ("set", 'Say why you hold it; "" removes the text.', "TEXT"),
            ("add", 'Add a tripwire, such as "gross margin below 44%%".', "CONDITION"),
            ("remove", "Remove a tripwire, by its number or its condition.", "TRIPWIRE"),
        ):
            action = self.add_action(actions, name, help_text)
            action.add_argument("ticker")
            action.add_argument("words", nargs="+", metavar=what)

    def run(self, **options: Any) -> base.Result:
        ticker = normalize_ticker(options["ticker"])
        if not (company := Company.objects.filter(ticker=ticker, holding__isnull=False).first()):
            raise UserError(f"{ticker} is not a holding: run `finagent holdings add {ticker}` first.")
        if edit := theses.EDITS.get(options["action"]):
            edit(company, " ".join(options["words"]))

        thesis, tripwires = theses.thesis_of(company), theses.tripwire_states(company)
        lines = [f"{ticker}: {thesis or 'no thesis yet.'}", *map(_line, tripwires)]
        data = {"ticker": ticker, "thesis": thesis, "tripwires": [asdict(state) for state in tripwires]}
        return base.Result(data, "\n".join(lines))


def _line(state: theses.TripwireState) -> str:
    now = f"{state.value} at the last look" if state.value else "not evaluated yet"
    return f"  {state.id}. {state.condition} ({'FIRED; ' if state.fired else ''}{now})"

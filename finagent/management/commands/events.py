from argparse import ArgumentParser
from typing import Any

from django.db.models import Q

from audit.base.errors import UserError
from briefings.attention.lines import dated_line, event_json, life_of
from briefings.attention.receipts import mark_shown
from debate.models import HoldingEvent
from finagent.management import base
from research.models import Company
from research.tickers import normalize_ticker

LATEST = 30


class Command(base.Command):
    help = "List the latest events and what became of each: debated, told, read, or set aside."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ticker", nargs="?", help="only this holding's, and all of them")
        parser.add_argument("--peek", action="store_true", help="do not count them as told")

    def run(self, **options: Any) -> base.Result:
        rows = HoldingEvent.objects.select_related("company", "debate").order_by("-at", "-id")
        if options["ticker"]:
            ticker = normalize_ticker(options["ticker"])
            if not Company.objects.filter(ticker=ticker).exists():
                raise UserError(f"{ticker} is not a holding: `finagent holdings list` shows them.")
            events = list(rows.filter(company__ticker=ticker))
        else:
            untold = HoldingEvent.objects.live().filter(told_at=None)
            events = list(rows.filter(Q(pk__in=rows.values("pk")[:LATEST]) | Q(pk__in=untold)))
        if not options["peek"]:
            mark_shown([event for event in events if not event.set_aside], HoldingEvent.ToldBy.COMMAND)
        lines = [_line(event) for event in events]
        return base.Result([_json(event) for event in events], "\n".join(lines) or "No events yet.")


def _line(event: HoldingEvent) -> str:
    name = event.company.ticker if event.company else "Portfolio"
    return f"{name}, {dated_line(event)}\n  {'; '.join(life_of(event))}."


def _json(event: HoldingEvent) -> dict[str, Any]:
    return event_json(event) | {
        "found_at": event.found_at,
        "set_aside": event.set_aside or None,
        "debate": event.debate_id,
        "told_at": event.told_at,
        "told_by": event.told_by or None,
        "read_at": event.read_at,
    }

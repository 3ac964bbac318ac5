"""Draws the calendar for the terminal."""

from collections.abc import Mapping, Sequence

from rich.table import Table

from briefings.calendar.entries import Entry

EMPTY = "No coming date is known. Dates arrive with each holding's checks: run `finagent brief`."


def show_calendar(entries: Sequence[Entry], previews: Mapping[Entry, Sequence[str]]) -> Table | str:
    table = Table(box=None, pad_edge=False)
    for heading in ("Date", "Holding", "What"):
        table.add_column(heading, no_wrap=heading != "What")
    for entry in entries:
        quote = [f"{entry.text} ({entry.source})"] if entry.document else []
        lines = [entry.label.capitalize(), *quote, *previews.get(entry, ())]
        table.add_row(f"{entry.date:%a} {entry.date}", entry.ticker, "\n".join(lines))
    return table if entries else EMPTY

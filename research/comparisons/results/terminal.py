"""Formats the results card for a terminal."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from research.comparisons.results.card import Card
from research.comparisons.results.rows import Row
from research.comparisons.terminal import COLOURS
from research.results.releases import Release


def show_card(name: str, card: Card, release: Release) -> RenderableType:
    table = Table("", "Result", "A year earlier", "Change", box=None, pad_edge=False, header_style="dim")
    for column in table.columns[1:]:
        column.justify, column.no_wrap = "right", True
    notes = []
    for heading, rows in card.groups.items():
        table.add_row()
        table.add_row(Text(heading, "bold cyan"))
        for row in rows:
            table.add_row(Text(row.name), row.value, row.year_ago, Text(row.change, COLOURS[row.direction]))
            notes += _against_expectations(row)
    where = f"document {release.document_id}, " if release.document_id else ""
    return Group(
        Text(f"{name}: the {release.period}", "bold"),
        Text(f"From {release.source} ({where}{release.day})", "dim"),
        table,
        *([Text("\nAgainst expectations", "bold cyan"), *notes] if notes else []),
        *(Text(f"\n{gap}.", "yellow") for gap in card.gaps),
    )


def _against_expectations(row: Row) -> list[Text]:
    return [
        Text.assemble(
            f"{row.name}: ", (each.standing, COLOURS[each.direction]), f" {each.name} of {each.text}"
        )
        for each in row.expectations
    ]

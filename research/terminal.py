"""Formats redlines, the results card and the track record for a terminal."""

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from research.financials.card.card import Card, CardRow
from research.financials.figure import Action, Figure
from research.financials.guidance.track_record import TrackRecord
from research.financials.releases import Release
from research.financials.results import HEADLINE_MEASURES
from research.models import Change, Comparison
from research.redlines.redline import ADDED, REMOVED, SAME, Piece, abridged, marked

STYLES = {ADDED: "green underline", REMOVED: "red strike", SAME: ""}
COLOURS = {1: "green", -1: "red", 0: ""}


class _Redline:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if console.no_color or not console.color_system:
            yield Text(marked(self.pieces))
            return
        text = Text()
        for mark, words in self.pieces:
            text.append(" " if text and words.startswith(" ") else "")
            text.append(words.lstrip(), STYLES[mark])
        yield text


def show_changes(comparison: Comparison, changes: Sequence[Change], whole: bool = False) -> RenderableType:
    new, old = comparison.document, comparison.previous
    shown: list[RenderableType] = [
        Text(f"{new.title}\nagainst the {old.form} for {old.period or old.title}", "bold")
    ]
    for change in changes:
        place = ": ".join(filter(None, (change.section, change.heading)))
        shown.append(
            Text.assemble("\n", (place, "bold cyan"), (f" ({change.kind}) {change.note}".rstrip(), "dim"))
        )
        shown.append(
            Padding(
                _Redline(change.redline if whole else abridged(change.redline)), (0, 0, 0, 2), expand=False
            )
        )
    return Group(*shown)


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
    known = [
        Text(f"{row.name}: {', '.join(name for name, _ in row.witnesses)}")
        for row in filter(None, map(card.row, HEADLINE_MEASURES))
        if row.witnesses
    ]
    where = f"document {release.document_id}, " if release.document_id else ""
    return Group(
        Text(f"{name}: the {release.when}", "bold"),
        Text(f"From {release.source} ({where}{release.day})", "dim"),
        table,
        *([Text("\nAgainst expectations", "bold cyan"), *notes] if notes else []),
        *([Text("\nHow we know", "bold cyan"), *known] if known else []),
        *(Text(f"\n{gap}.", "yellow") for gap in card.gaps),
    )


def _against_expectations(row: CardRow) -> list[Text]:
    return [
        Text.assemble(f"{row.name}: ", (each.status, COLOURS[each.direction]), f" {each.name} of {each.text}")
        for each in row.expectations
    ]


def show_track_record(record: TrackRecord) -> RenderableType:
    tables: dict[str, Table] = {}

    def table(title: str, *columns: str) -> Table:
        blank = Table(
            *columns,
            title=f"\n{title}",
            title_justify="left",
            title_style="bold cyan",
            box=None,
            min_width=60,
        )
        return tables.setdefault(title, blank)

    for outcome in record.outcomes:
        guidance, period = outcome.guidance, str(outcome.period)
        was = f"; was {outcome.earlier}" if outcome.earlier else ""
        table(period[0].upper() + period[1:], "Measure", "Guidance", "Given", "Result", "").add_row(
            Text(guidance.label),
            _with_action(guidance, guidance.action) + was,
            str(guidance.day),
            str(outcome.result.amount) if outcome.result else "",
            Text(outcome.status, COLOURS[outcome.direction]),
        )
    for surprise in record.surprises:
        result = surprise.result
        table("Against the consensus", "Measure", "Period", "Consensus", "Result", "").add_row(
            result.label, str(result.period), surprise.consensus, str(result.amount), surprise.verdict
        )
    for each in record.revisions:
        table("Revised, with no figure", "Given", "Change", "Quote").add_row(
            str(each.source.day or "undated"),
            Text(each.action, COLOURS[each.direction]),
            Text(each.source.quote),
        )
    for each in record.in_doubt:
        table("Not compared: its period is in doubt", "Measure", "Period", "Guidance", "Source").add_row(
            Text(each.label),
            str(each.period) or "not stated",
            _with_action(each.figure, each.action),
            Text(each.source.name),
        )
    for each in record.quoted:
        table("In the company's words", "Given", "Quote").add_row(
            str(each.source.day or "undated"), Text(" ".join(each.source.quote.split()))
        )
    return Group(*tables.values())


def _with_action(guidance: Figure | None, action: Action) -> str:
    return f"{guidance} ({action})" if action else str(guidance)

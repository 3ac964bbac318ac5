"""Formats redlines and the track record for a terminal."""

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from research.comparisons.guidance.track_record import TrackRecord
from research.comparisons.reports.redline import ADDED, REMOVED, SAME, Piece, abridged, marked
from research.models import Change, Comparison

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
            text.append(" " * (bool(text) and words.startswith(" ")))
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
        guidance, period = outcome.promise, str(outcome.period)
        was = f"; was {outcome.earlier.amount}" if outcome.earlier else ""
        table(period[0].upper() + period[1:], "Measure", "Guidance", "Given", "Result", "").add_row(
            Text(guidance.label),
            f"{guidance.amount}{f' ({guidance.action})' * bool(guidance.action)}{was}",
            str(guidance.day),
            outcome.result.value if outcome.result else "",
            Text(outcome.standing, COLOURS[outcome.direction]),
        )
    for surprise in record.surprises:
        result = surprise.result
        table("Against the consensus", "Measure", "Period", "Consensus", "Result", "").add_row(
            result.label, str(result.period), surprise.consensus, result.value, surprise.verdict
        )
    for each in record.revisions:
        table("Revised, with no figure", "Given", "Change", "Quote").add_row(
            str(each.day or "undated"), Text(each.action, COLOURS[each.direction]), Text(each.quote)
        )
    for each in record.in_doubt:
        amount = f"{each.amount}{f' ({each.action})' * bool(each.action)}"
        table("Not compared: its period is in doubt", "Measure", "Period", "Guidance", "Source").add_row(
            Text(each.label), each.when or "not stated", amount, Text(each.source)
        )
    return Group(*tables.values())

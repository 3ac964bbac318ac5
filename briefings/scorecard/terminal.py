"""Draws the scorecard for the terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from audit.base.days import new_york_day
from briefings.scorecard import wording
from briefings.scorecard.calls import Call, Row
from briefings.scorecard.card import Record, Scorecard
from briefings.scorecard.spans import HORIZONS
from briefings.terminal import plain

LATEST = 10


def show_scorecard(card: Scorecard, problems: Sequence[str], *, everything: bool) -> RenderableType:
    parts: list[RenderableType] = []
    for record in card.records:
        parts.append(
            Text(f"{record.title}: {record.debates} debated, {len(record.calls)} took a side", "bold")
        )
        parts.append(f"{record.summary} {record.caveat}".strip())
        parts += _record(record, everything) if everything or record is card.records[0] else [""]
    parts.append(Text(wording.METHOD, "dim") if card.records else wording.NO_CALLS)
    parts += [Text("\nYour feedback", "bold"), wording.feedback_summary(card)]
    parts += [Text("\nLarge moves", "bold"), wording.moves_summary(card.moves)]
    for move in card.moves.silent[: None if everything else LATEST]:
        parts.append(f"  {move.date}  {move.ticker}  {move.excess_pct:+.1f} points: {move.silence}")
    return Group(
        *parts, *(plain(f"\nPrices could not be fetched for {cause}", "yellow") for cause in problems)
    )


def _record(record: Record, everything: bool) -> Iterator[RenderableType]:
    table = _table("Hits after")
    for row in record.verdicts:
        _add(table, row, in_full=everything or row is record.verdicts[0])
    for rows in (record.baselines, record.personas):
        table.add_section()
        for row in rows:
            _add(table, row, in_full=everything)
    yield table
    if record.calls:
        yield from _calls(record.calls[: None if everything else LATEST])


def _calls(calls: Sequence[Call]) -> Iterator[RenderableType]:
    table = _table("Points against SPY after")
    for call in calls:
        label = f"{new_york_day(call.at)} {call.ticker} {call.verdict.conviction} {call.verdict.direction}"
        table.add_row(label, *map(wording.excess, call.spans))
    yield table
    for problem in dict.fromkeys(span.problem for call in calls for span in call.spans if span.problem):
        yield Text(f"Unscored: {problem}.\n", "yellow")


def _table(corner: str) -> Table:
    return Table(corner, *(f"{days} days" for days in HORIZONS), box=box.HORIZONTALS, pad_edge=False)


def _add(table: Table, row: Row, *, in_full: bool, indent: str = "") -> None:
    cells = []
    for tally in row.tallies:
        details = wording.details(tally)[: None if in_full else 1]
        cells.append(Text.assemble(wording.hits(tally), *((f"\n{line}", "dim") for line in details)))
    table.add_row(indent + row.label, *cells)
    for part in row.parts if in_full else ():
        _add(table, part, in_full=in_full, indent="  ")

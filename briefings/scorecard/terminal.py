"""Draws the scorecard for the terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from audit.days import new_york_day
from briefings.scorecard import wording
from briefings.scorecard.calls import Call, Row
from briefings.scorecard.card import Record, Scorecard
from briefings.scorecard.spans import HORIZONS
from briefings.terminal import plain

LATEST = 10


def show_scorecard(card: Scorecard, problems: Sequence[str], *, everything: bool) -> RenderableType:
    parts = [part for record in card.records for part in _record(record, everything)]
    parts.append(Text(wording.METHOD, "dim") if card.records else wording.NO_CALLS)
    parts += [Text("\nYour feedback", "bold"), wording.feedback_summary(card)]
    parts += [Text("\nLarge moves", "bold"), wording.moves_summary(card.moves)]
    for move in card.moves.silent[: None if everything else LATEST]:
        parts.append(f"  {move.date}  {move.ticker}  {move.excess_pct:+.1f} points: {move.silence}")
    return Group(
        *parts, *(plain(f"\nPrices could not be fetched for {cause}", "yellow") for cause in problems)
    )


def _record(record: Record, everything: bool) -> Iterator[RenderableType]:
    yield Text(f"{record.title}: {record.debates} debated, {len(record.calls)} took a side", "bold")
    yield f"{record.summary} {record.caveat}".strip()
    table = _table("Hits after")
    for rows in (record.verdicts, record.baselines, record.personas):
        for row in rows:
            _add(table, row)
            for part in row.parts if everything or rows is record.verdicts else ():
                _add(table, part, "  ")
        table.add_section()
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


def _add(table: Table, row: Row, indent: str = "") -> None:
    cells = (
        Text.assemble(wording.hits(tally), *((f"\n{line}", "dim") for line in wording.details(tally)))
        for tally in row.tallies
    )
    table.add_row(indent + row.label, *cells)

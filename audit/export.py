"""Writes events for other tools to read."""

import csv
import json
from collections.abc import Iterable
from datetime import UTC
from typing import Any, TextIO

from audit.models import Event

COLUMNS = ("id", "at", "kind", "ticker", "debate_id", "payload", "previous_hash", "hash")


def row_of(event: Event) -> dict[str, Any]:
    """Returns the event's fields as they were hashed, so that an export alone can verify the chain."""
    return {name: getattr(event, name) for name in COLUMNS} | {"at": event.at.astimezone(UTC).isoformat()}


def write_json_lines(events: Iterable[Event], out: TextIO) -> int:
    count = 0
    for event in events:
        out.write(json.dumps(row_of(event)) + "\n")
        count += 1
    return count


def write_csv(events: Iterable[Event], out: TextIO) -> int:
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    count = 0
    for event in events:
        # Where the list separator is a semicolon, a spreadsheet would start a new cell at each one.
        payload = json.dumps(event.payload).replace(";", "\\u003b")
        writer.writerow(map(_escape_formula, (row_of(event) | {"payload": payload}).values()))
        count += 1
    return count


def _escape_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


WRITERS = {"jsonl": write_json_lines, "csv": write_csv}

"""Keeps the event log append-only, and checks that it has stayed so."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db import connection, transaction

from audit import log_head
from audit.log import FIRST_HASH, hash_of
from audit.long_values import unpack
from audit.models import Event, LongValue

RECENT_EVENTS = 500

_GUARDS = {
    "audit_event_no_update": "BEFORE UPDATE ON audit_event",
    "audit_event_no_delete": "BEFORE DELETE ON audit_event",
    # INSERT OR REPLACE fires no delete trigger on a connection with SQLite's default settings.
    "audit_event_no_replace": "BEFORE INSERT ON audit_event WHEN NEW.id IN (SELECT id FROM audit_event)",
    "audit_longvalue_no_update": "BEFORE UPDATE ON audit_longvalue",
    "audit_longvalue_no_delete": "BEFORE DELETE ON audit_longvalue",
}
TRIGGERS = {
    name: f"CREATE TRIGGER {name} {when} BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END"
    for name, when in _GUARDS.items()
}


@dataclass(frozen=True)
class Verification:
    events: int
    checked: int
    last_hash: str
    problems: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


@transaction.atomic
def install_triggers() -> None:
    """Recreates the append-only triggers.

    It runs after every migration, since SQLite drops a table's triggers when Django rebuilds it.
    """
    if LongValue._meta.db_table not in connection.introspection.table_names():
        return
    with connection.cursor() as cursor:
        for name, statement in TRIGGERS.items():
            cursor.execute(f"DROP TRIGGER IF EXISTS {name}")
            cursor.execute(statement)


def verify(quick: bool = False, expected_hash: str = "") -> Verification:
    """Check the chain, its length and its guards.

    `quick` rehashes only the latest events, and still sees any removal. `expected_hash` is a last hash noted
    earlier and kept elsewhere: the only way to see that the chain and its head file were both forged.
    """
    head = log_head.read()
    with connection.cursor() as cursor:
        # One statement is one snapshot, so events that are being appended meanwhile do not disturb it.
        cursor.execute(
            "SELECT (SELECT count(*) FROM audit_event), (SELECT max(id) FROM audit_event),"
            " (SELECT seq FROM sqlite_sequence WHERE name = 'audit_event')"
        )
        count, last_id, ever_written = (number or 0 for number in cursor.fetchone())
        cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
        installed = dict(cursor.fetchall())

    after = max(last_id - RECENT_EVENTS, 0) if quick else 0
    checked, last_hash, broken_link = _walk(after, last_id)
    problems = [broken_link] if broken_link else []
    if ever_written > last_id:
        problems.append(f"The event log was cut short: it ends at event {last_id} of {ever_written}.")
    if count < last_id:
        problems.append(f"The event log lacks {last_id - count} of its first {last_id} events.")
    if head and not problems and not head.is_in_log():
        problems.append(
            f"The event log has lost event {head.id}: its end was cut off or rewritten. "
            f"If you replaced the database yourself, delete {log_head.path()}."
        )
    if expected_hash and not Event.objects.filter(hash=expected_hash).exists():
        problems.append("No event has the expected hash: the log was rewritten or replaced by an older one.")
    if not TRIGGERS.items() <= installed.items():
        problems.append("The event log has lost its append-only triggers. Run `finagent migrate`.")
    return Verification(count, checked, last_hash, tuple(problems))


def problem_in_copy(database: sqlite3.Connection) -> str:
    """Checks the whole chain in another database, such as a backup's. Returns what is wrong, if anything."""
    try:
        checked, _, problem = _follow(_events_in(database), FIRST_HASH)
    except (ValueError, TypeError):
        return "An event was altered after it was written."
    written = database.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'audit_event'").fetchone()[
        0
    ]
    if not problem and checked < (written or 0):
        return f"The event log has only {checked} of its {written} events."
    return problem


def _events_in(database: sqlite3.Connection) -> Iterator[Event]:
    columns = "id, at, kind, ticker, debate_id, payload, previous_hash, hash"
    rows = database.execute(f"SELECT {columns} FROM audit_event ORDER BY id")
    for pk, at, kind, ticker, debate_id, payload, *hashes in rows:
        time = datetime.fromisoformat(at).replace(tzinfo=UTC)
        yield Event(pk, time, kind, ticker, debate_id, unpack(json.loads(payload), database), *hashes)


def _walk(after: int, last_id: int) -> tuple[int, str, str]:
    earlier = Event.objects.filter(id__lte=after).order_by("id").values_list("hash", flat=True)
    events = Event.objects.filter(id__gt=after, id__lte=last_id).order_by("id").iterator(100)
    return _follow(events, earlier.last() or FIRST_HASH)


def _follow(events: Iterable[Event], previous: str) -> tuple[int, str, str]:
    """Verifies the chain. Returns the count of valid events, the last valid hash, and any problem."""
    checked = 0
    for event in events:
        # A time that no longer parses is read as None.
        if not event.at or event.hash != hash_of(event):
            return checked, previous, f"Event {event.pk} was altered after it was written."
        if event.previous_hash != previous:
            return checked, previous, f"Event {event.pk} does not follow from the event before it."
        previous, checked = event.hash, checked + 1
    return checked, previous, ""

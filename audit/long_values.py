"""A JSON column whose long values are stored apart: compressed, and once however often they recur.

Each model call repeats its prompt, schema and pool, in the ledger and again in the log. Python sees the
whole value. SQL sees `{"$long": HASH}` in a long one's place, and finds it in `audit_longvalue`.
"""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Collection
from typing import Any

from django.db import models

REFERENCE = "$long"
SHORTEST = 400


class CompactJSONField(models.JSONField):
    def __init__(self, *args: Any, apart: Collection[str] = (), within: str = "", **options: Any) -> None:
        """`apart` are the keys whose values may be stored apart: at any depth, or only under `within`."""
        self.apart, self.within = apart, within
        super().__init__(*args, **options)

    def deconstruct(self) -> Any:
        # To the database it is a JSON column as any other, so no migration may rebuild its table.
        name, _, args, options = super().deconstruct()
        return name, "django.db.models.JSONField", args, options

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        return super().get_db_prep_save(self._pack(value, connection, not self.within), connection)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        loaded = super().from_db_value(value, expression, connection)
        return unpack(loaded, connection.connection) if REFERENCE in str(value) else loaded

    def _pack(self, value: Any, connection: Any, is_within: bool) -> Any:
        if isinstance(value, list | tuple):
            return [self._pack(item, connection, is_within) for item in value]
        if not isinstance(value, dict):
            return value
        if REFERENCE in value:  # Outside text that looks like a reference must not be read back as one.
            return _store(value, connection)
        return {
            key: _store(item, connection)
            if is_within and key in self.apart and len(json.dumps(item)) >= SHORTEST
            else self._pack(item, connection, is_within or key == self.within)
            for key, item in value.items()
        }


def unpack(value: Any, database: sqlite3.Connection) -> Any:
    """Puts the long values back. One that is lost or damaged stays a reference, and so fails a hash."""
    if isinstance(value, list):
        return [unpack(item, database) for item in value]
    if not isinstance(value, dict):
        return value
    if REFERENCE not in value:
        return {key: unpack(item, database) for key, item in value.items()}
    try:
        row = database.execute("SELECT content FROM audit_longvalue WHERE hash = ?", [value[REFERENCE]])
        return json.loads(zlib.decompress(row.fetchone()[0]))
    except (sqlite3.ProgrammingError, zlib.error, TypeError, ValueError):
        return value


def _store(value: Any, connection: Any) -> dict[str, str]:
    content = json.dumps(value).encode()
    name = hashlib.sha256(content).hexdigest()[:32]
    with connection.cursor() as cursor:
        if not cursor.execute("SELECT 1 FROM audit_longvalue WHERE hash = %s", [name]).fetchone():
            insert = "INSERT OR IGNORE INTO audit_longvalue (hash, content) VALUES (%s, %s)"
            cursor.execute(insert, [name, zlib.compress(content)])
    return {REFERENCE: name}

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db import connection, models
from django.http import HttpRequest
from django.utils import timezone


class IndexedValues(admin.AllValuesFieldListFilter):
    """A list filter that finds a column's values by index seeks, since DISTINCT would read every row."""

    def __init__(self, field: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(field, *args, **kwargs)
        table, column = map(connection.ops.quote_name, (field.model._meta.db_table, field.column))
        with connection.cursor() as cursor:
            cursor.execute(
                f"WITH RECURSIVE hops(value) AS (SELECT MIN({column}) FROM {table} UNION ALL "
                f"SELECT (SELECT MIN({column}) FROM {table} WHERE {column} > value) "
                "FROM hops WHERE value IS NOT NULL) SELECT value FROM hops WHERE value IS NOT NULL"
            )
            self.lookup_choices: Any = [value for (value,) in cursor.fetchall()]


class _Rows(models.QuerySet):
    def aggregate(self, *args: Any, **named: Any) -> dict[str, Any]:
        """Runs the date bar's MIN and MAX separately: SQLite uses an index for one, but scans for both."""
        if args or set(named) != {"first", "last"}:
            return super().aggregate(*args, **named)
        return super().aggregate(first=named["first"]) | super().aggregate(last=named["last"])

    def datetimes(self, field_name: str, kind: Any, *args: Any, **kwargs: Any) -> Any:
        """Lists every year from the first row's to the last's, without converting each row's time."""
        if kind != "year":
            return super().datetimes(field_name, kind, *args, **kwargs)
        times: Any = self.filter(**{f"{field_name}__isnull": False}).order_by(field_name)
        times = times.values_list(field_name, flat=True)
        if not (first := times.first()):
            return []
        years = range(timezone.localtime(first).year, timezone.localtime(times.last()).year + 1)
        return [datetime(year, 1, 1, tzinfo=timezone.get_current_timezone()) for year in years]


class ReadOnlyAdmin(admin.ModelAdmin):
    """An admin in which nobody, not even a superuser, can edit: for evidence, decisions and the log."""

    # Counting a table that only grows would slow every list with age.
    show_full_result_count = False
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> models.QuerySet:
        return _Rows(self.model, super().get_queryset(request).query)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

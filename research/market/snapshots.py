"""Stores chains, quotes, estimates and ratios under the time that they describe."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any, TypeVar

from django.db.models import OuterRef, Subquery

from audit.base.days import new_york_day
from research.market.types import Estimates, MarketHeadline, OptionChain, Quote, Ratios
from research.models import Company, MarketSnapshot

Snapshot = TypeVar("Snapshot", OptionChain, Quote, Estimates, Ratios, MarketHeadline)


def save(company: Company, snapshot: Snapshot, as_of: datetime) -> int:
    """Stores a snapshot and returns its row's id. An existing one for the same time is kept."""
    data = _adapter(type(snapshot)).dump_python(snapshot, mode="json")
    row, _ = MarketSnapshot.objects.get_or_create(
        company=company, kind=type(snapshot).__name__, as_of=as_of, defaults={"data": data}
    )
    return row.pk


def recent(
    company: Company, kind: type[Snapshot], as_of: datetime, max_age: timedelta
) -> Iterator[tuple[date, Snapshot]]:
    """Yields each recent snapshot with its day, newest first."""
    return ((new_york_day(at), snapshot) for at, snapshot in timed(company, kind, as_of, max_age))


def timed(
    company: Company, kind: type[Snapshot], as_of: datetime, max_age: timedelta
) -> Iterator[tuple[datetime, Snapshot]]:
    """Yields each recent snapshot with its time, newest first."""
    rows = MarketSnapshot.objects.filter(
        company=company, kind=kind.__name__, as_of__range=(as_of - max_age, as_of)
    )
    adapter = _adapter(kind)
    for at, data in rows.order_by("-as_of").values_list("as_of", "data"):
        yield at, adapter.validate_python(data)


def latest(
    company: Company, kind: type[Snapshot], as_of: datetime, max_age: timedelta
) -> tuple[date, Snapshot] | None:
    return next(recent(company, kind, as_of, max_age), None)


def time_of_latest(company: Company, kind: type[Snapshot]) -> datetime:
    return MarketSnapshot.objects.filter(company=company, kind=kind.__name__).latest("as_of").as_of


def latest_of_each(
    companies: Sequence[Company], kind: type[Snapshot], as_of: datetime, max_age: timedelta
) -> dict[int, tuple[date, Snapshot]]:
    """As `latest`, by company id, in one query."""
    stored = MarketSnapshot.objects.filter(
        company=OuterRef("pk"), kind=kind.__name__, as_of__range=(as_of - max_age, as_of)
    )
    newest = Company.objects.filter(pk__in=[company.pk for company in companies]).values(
        snapshot=Subquery(stored.order_by("-as_of").values("pk")[:1])
    )
    rows = MarketSnapshot.objects.filter(pk__in=newest).values_list("company", "as_of", "data")
    adapter = _adapter(kind)
    return {company: (new_york_day(at), adapter.validate_python(data)) for company, at, data in rows}


def _new_adapter(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


_adapter: Callable[[type], Any] = cache(_new_adapter)

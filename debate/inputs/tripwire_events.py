"""Evaluates a holding's tripwires, and turns each new crossing into a material event."""

from collections.abc import Collection, Sequence
from datetime import date, datetime

from django.db import transaction

from audit.base.days import day_start, new_york_day
from audit.log import record
from debate.decisions.events import TRIPWIRE, MaterialEvent
from debate.decisions.tripwires import Condition
from debate.decisions.watchable import Watched, value_in
from debate.inputs.event_search import SearchRange
from debate.models import Crossing, Tripwire
from research.findings import Fact, Findings
from research.market import price_facts
from research.market.history import History
from research.market.moves.facts import possible_split
from research.market.prices import bars_as_of
from research.market.types import Bar
from research.models import Company
from research.tickers import BENCHMARK
from research.trading_days import closing_time, last_closed_day

AT_EVERY_CLOSE = ("close", "drawdown_pct")
"""The figures that a past day's close alone decides."""


def watch_tripwires(
    tripwires: Sequence[Tripwire],
    findings: Findings,
    as_of: datetime,
    reach: SearchRange,
    *,
    historical: bool,
) -> tuple[tuple[MaterialEvent, ...], tuple[str, ...]]:
    """Evaluates the tripwires. Returns the crossings within `reach`, and a gap for each missing figure."""
    if not tripwires:
        return (), ()
    with transaction.atomic():
        return _watch(tripwires, findings, as_of, reach, historical)


def _watch(
    tripwires: Sequence[Tripwire], findings: Findings, as_of: datetime, reach: SearchRange, historical: bool
) -> tuple[tuple[MaterialEvent, ...], tuple[str, ...]]:
    gaps, company = [], tripwires[0].company
    watched = set() if historical else {each.measure for each in tripwires}.intersection(AT_EVERY_CLOSE)
    closes = _closes(company, watched, reach.prices, as_of) if watched else []
    for tripwire in tripwires:
        if tripwire.measure in watched:
            _run_over(tripwire, closes, as_of)
        for fact in findings.facts:
            if (value := value_in(fact.values, tripwire.measure)) is not None:
                condition = tripwire.condition_on(fact.date or new_york_day(as_of))
                _evaluate(tripwire, condition, fact, value, as_of, historical)
                break
        else:
            gaps.append(f"Tripwires: “{tripwire.condition}” could not be evaluated, for want of the figure.")
    since = min(reach.documents, day_start(reach.prices)) if reach.watch else reach.documents
    fresh = Crossing.objects.filter(
        tripwire__in=tripwires, historical=historical, began_at__range=(since, as_of)
    )
    return tuple(map(_event, fresh.order_by("-began_at", "id"))), tuple(gaps)


def _closes(
    company: Company, watched: Collection[str], first: date, as_of: datetime
) -> list[tuple[Bar, Fact]]:
    """Returns the price facts of each stored close from `first` on, with its bar, at `as_of`'s prices."""
    bars, _ = bars_as_of(company, as_of)
    closes = []
    for count, bar in enumerate(bars, 1):
        if bar.date >= first:
            stock = History(company.ticker, company.currency, bars[:count], company.is_fund)
            facts = [price_facts.last_price(stock)]
            if "drawdown_pct" in watched:
                facts += price_facts.describe(stock, History(BENCHMARK, "USD", ()), bar.date).facts
            closes += [(bar, fact) for fact in facts]
    return closes


def _run_over(tripwire: Tripwire, closes: list[tuple[Bar, Fact]], as_of: datetime) -> None:
    """Evaluates each close since the tripwire was set, last fired or last cleared."""
    last = tripwire.crossings.filter(historical=False).order_by("began_at").last()
    since = (last.ended_at or last.began_at) if last else tripwire.created_at
    condition = tripwire.condition_on(last_closed_day(as_of))
    for bar, fact in closes:
        at = closing_time(bar.date)
        if at > since and (value := value_in(fact.values, tripwire.measure)) is not None:
            doubt = possible_split(bar.possible_split) if bar.possible_split else ""
            _evaluate(tripwire, condition, fact, value, at, historical=False, doubt=doubt)


def _evaluate(
    tripwire: Tripwire,
    condition: Condition,
    fact: Fact,
    value: float,
    at: datetime,
    historical: bool,
    doubt: str = "",
) -> None:
    """Begins or ends the tripwire's crossing.

    It is not called for a missing figure, so an outage cannot make a tripwire fire twice.
    """
    company, measure = tripwire.company, Watched.of(tripwire.measure)
    crossings = tripwire.crossings.filter(historical=historical).exclude(ended_at__lte=at)
    # Two live looks may finish out of order.
    ongoing = crossings.filter(began_at__lte=at) if historical else crossings
    if not condition.holds(value):
        if ongoing.filter(began_at__lte=at).update(ended_at=at):
            record("tripwire.cleared", ticker=company.ticker, condition=str(tripwire.condition), value=value)
    elif not ongoing.exists():
        when = f"for the {fact.period}" if fact.period else f"on {fact.date}"
        figure = f"{company.ticker}'s {measure.name} was {measure.show(value)} {when}"
        text = f"The tripwire “{condition}” fired: {figure}. {doubt}".strip()
        tripwire.crossings.create(
            historical=historical, began_at=at, text=text, source=fact.source, origin=fact.origin
        )
        record("tripwire.fired", ticker=company.ticker, text=text, historical=historical)


def _event(crossing: Crossing) -> MaterialEvent:
    day = new_york_day(crossing.began_at)
    fact = Fact("event.tripwire", crossing.text, crossing.source, day, 1.0, origin=crossing.origin)
    return MaterialEvent(f"tripwire:{crossing.pk}", TRIPWIRE, 1.0, fact, at=crossing.began_at)

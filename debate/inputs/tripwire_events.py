"""Evaluates a holding's tripwires, and turns each new crossing into a material event."""

from datetime import datetime

from django.db import transaction

from audit.base.days import new_york_day
from audit.log import record
from debate.decisions.events import TRIPWIRE, MaterialEvent
from debate.decisions.watchable import measure_of, value_in
from debate.inputs.theses import active_tripwires
from debate.models import Crossing, Tripwire
from research.findings import Fact, Findings
from research.models import Company


@transaction.atomic
def watch_tripwires(
    company: Company, findings: Findings, as_of: datetime, since: datetime, *, historical: bool
) -> tuple[tuple[MaterialEvent, ...], tuple[str, ...]]:
    """Evaluates the tripwires. Returns crossings begun since `since`, and a gap for each missing figure."""
    gaps = []
    tripwires = list(active_tripwires(company))
    for tripwire in tripwires:
        for fact in findings.facts:
            if (value := value_in(fact.values, tripwire.measure)) is not None:
                _evaluate(tripwire, fact, value, as_of, historical)
                break
        else:
            gaps.append(f"Tripwires: “{tripwire.condition}” could not be evaluated, for want of the figure.")
    fresh = Crossing.objects.filter(
        tripwire__in=tripwires, historical=historical, began_at__range=(since, as_of)
    )
    return tuple(map(_event, fresh.order_by("-began_at", "id"))), tuple(gaps)


def _evaluate(tripwire: Tripwire, fact: Fact, value: float, as_of: datetime, historical: bool) -> None:
    """Begins or ends the tripwire's crossing.

    It is not called for a missing figure, so an outage cannot make a tripwire fire twice.
    """
    company, measure = tripwire.company, measure_of(tripwire.measure)
    crossings = tripwire.crossings.filter(historical=historical).exclude(ended_at__lte=as_of)
    # Two live looks may finish out of order.
    ongoing = crossings.filter(began_at__lte=as_of) if historical else crossings
    condition = tripwire.condition_on(fact.date or new_york_day(as_of))
    if not condition.holds(value):
        if ongoing.filter(began_at__lte=as_of).update(ended_at=as_of):
            record("tripwire.cleared", ticker=company.ticker, condition=str(tripwire.condition), value=value)
    elif not ongoing.exists():
        when = f"for the {fact.period}" if fact.period else f"on {fact.date}"
        figure = f"{company.ticker}'s {measure.name} was {measure.show(value)} {when}"
        text = f"The tripwire “{condition}” fired: {figure}."
        tripwire.crossings.create(
            historical=historical, began_at=as_of, text=text, source=fact.source, origin=fact.origin
        )
        record("tripwire.fired", ticker=company.ticker, text=text, historical=historical)


def _event(crossing: Crossing) -> MaterialEvent:
    day = new_york_day(crossing.began_at)
    fact = Fact("event.tripwire", crossing.text, crossing.source, day, 1.0, origin=crossing.origin)
    return MaterialEvent(f"tripwire:{crossing.pk}", TRIPWIRE, 1.0, fact, at=crossing.began_at)

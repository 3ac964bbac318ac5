"""Watches what the analysts said would change their minds, where that can be put as a tripwire.

Nothing is stored for it: each check keeps its figures, so the conditions are run over those.
"""

from dataclasses import dataclass
from datetime import date, datetime

from audit.base.days import new_york_day
from debate.decisions.tripwires import Condition, condition_in
from debate.decisions.watchable import Watched, value_in
from debate.models import Check, Debate, Tripwire
from research.models import Company


@dataclass(frozen=True)
class WatchedCondition:
    personas: tuple[str, ...]
    condition: Condition
    value: str
    """When it happened, or else at the last look that had the figure."""
    happened_on: date | None = None


def awaited_measures(company: Company, as_of: datetime, *, historical: bool) -> set[str]:
    """Returns the figures that the last debate's conditions name."""
    earlier = Debate.objects.filter(company=company, historical=historical, as_of__lt=as_of)
    if not (last := earlier.select_related("company").order_by("as_of").last()):
        return set()
    return {condition.measure for condition in _conditions(last, _opening(last))}


def _opening(debate: Debate) -> dict[str, float]:
    return debate.checks.order_by("as_of", "id").values_list("measures", flat=True).first() or {}


def _conditions(debate: Debate, opening: dict[str, float]) -> dict[Condition, list[str]]:
    """One counts only if the debate's own look had its figure, and it did not hold already."""
    named_by: dict[Condition, list[str]] = {}
    for persona, words in (
        debate.opinions.filter(abstention="").order_by("id").values_list("persona", "would_change_mind")
    ):
        condition = condition_in(words, debate.company.currency, opening)
        if (
            condition
            and (value := value_in(opening, condition.measure)) is not None
            and not condition.holds(value)
        ):
            named_by.setdefault(condition, []).append(persona)
    return named_by


def watches_of(debate: Debate, until: datetime) -> list[WatchedCondition]:
    """Returns the debate's conditions with what became of each by `until`, those that happened first."""
    opening = _opening(debate)
    if not (named_by := _conditions(debate, opening)):
        return []
    checks = Check.objects.filter(
        company=debate.company, historical=debate.historical, as_of__gt=debate.as_of, as_of__lte=until
    )
    looks = [(debate.as_of, opening), *checks.order_by("as_of", "id").values_list("as_of", "measures")]
    watches = [_watch(debate, condition, sorted(personas), looks) for condition, personas in named_by.items()]
    return sorted(watches, key=lambda watch: (watch.happened_on is None, watch.personas))


def _watch(
    debate: Debate, condition: Condition, personas: list[str], looks: list[tuple[datetime, dict[str, float]]]
) -> WatchedCondition:
    # An unsaved tripwire, so that a price level follows a split as the owner's own would.
    tripwire = Tripwire(company=debate.company, created_at=debate.as_of, **vars(condition))
    latest = tripwire.condition_on(new_york_day(looks[-1][0]))
    shown = ""
    for as_of, values in looks:
        if (value := value_in(values, condition.measure)) is None:
            continue
        shown, day = Watched.of(condition.measure).show(value), new_york_day(as_of)
        then = condition if latest == condition else tripwire.condition_on(day)
        if then.holds(value):
            return WatchedCondition(tuple(personas), then, shown, day)
    return WatchedCondition(tuple(personas), latest, shown)

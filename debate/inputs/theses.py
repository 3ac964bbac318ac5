"""Keeps the owner's reasons for holding, and the tripwires that go with them."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from audit.base.days import new_york_day
from audit.base.errors import UserError
from audit.log import record
from debate.decisions.tripwires import Condition, parse_condition
from debate.decisions.watchable import Watched, in_order, is_growth, value_in, values_of
from debate.models import Check, Crossing, Thesis, Tripwire
from research.analysis.facts import ratio_findings
from research.comparisons import figure_findings
from research.financials.as_of import figures_as_of
from research.findings import Fact, Findings
from research.market.prices import bars_as_of
from research.models import Company, Holding
from research.portfolio.positions import position_findings
from research.trading_days import fresh_since

MAX_THESIS = 800
MAX_TRIPWIRES = 12


@dataclass(frozen=True)
class TripwireState:
    id: int
    condition: str
    value: str
    """At the last look; empty if there was none, or it lacked the figure."""
    fired: bool
    typed: str
    """The owner's words, where they are not the condition's."""
    doubt: str
    """Why it may not be what the owner meant."""
    distance: str
    """How far the figure was from the level, if it had not crossed: "3.1 points above"."""


def thesis_of(company: Company) -> str:
    return Thesis.objects.filter(company=company).values_list("text", flat=True).first() or ""


def thesis_findings(company: Company) -> Findings:
    if not (text := thesis_of(company)):
        return Findings()
    reason = f"The owner's reason for holding {company.ticker}: “{text}”"
    fact = Fact("portfolio.thesis", reason, "The owner's opinion", None, 1.0, origin="owner", core=text)
    return Findings((fact,))


@transaction.atomic
def set_thesis(company: Company, text: str) -> None:
    """Stores the thesis, or removes it if `text` is empty. The log keeps every version."""
    text = " ".join(text.split())
    if len(text) > MAX_THESIS:
        raise UserError(f"The thesis has {len(text)} characters: shorten it to {MAX_THESIS}.")
    if text:
        Thesis.objects.update_or_create(company=company, defaults={"text": text})
    else:
        Thesis.objects.filter(company=company).delete()
    record("thesis.set", ticker=company.ticker, text=text)


def active_tripwires(company: Company) -> QuerySet[Tripwire]:
    return Tripwire.objects.filter(company=company, removed_at=None).select_related("company")


@transaction.atomic
def add_tripwire(company: Company, typed: str) -> Tripwire:
    values = latest_values(company)
    condition = parse_condition(typed, company.currency, values, (company.ticker, company.name))
    _check_measurable(company, condition, values)
    existing = list(active_tripwires(company))
    if same := next((tripwire for tripwire in existing if tripwire.condition == condition), None):
        return same
    if len(existing) >= MAX_TRIPWIRES:
        raise UserError(f"{company.ticker} has {MAX_TRIPWIRES} tripwires already: remove one first.")
    record("tripwire.added", ticker=company.ticker, condition=str(condition), typed=typed)
    return Tripwire.objects.create(company=company, typed=" ".join(typed.split()), **vars(condition))


def said_back(tripwire: Tripwire) -> str:
    """Says in plain words what the tripwire waits for, and where the figure stands."""
    company, condition, measure = tripwire.company, tripwire.condition, Watched.of(tripwire.measure)
    waits_for = f"{company.ticker}'s {measure.name} is {condition.level}"
    if tripwire.measure == "close":
        waits_for = f"{company.ticker} closes {condition.level} {company.currency}".strip()
    elif tripwire.measure == "drawdown_pct":
        waits_for += ", as a fall from its highest close of the past 12 months"
    elif is_growth(tripwire.measure):
        waits_for += ", on a year earlier"
    text = f"You will be told when {waits_for}."
    if (value := value_in(latest_values(company), tripwire.measure)) is None:
        return text
    already = ", so that holds already" if condition.holds(value) else ""
    return f"{text} The latest is {measure.show(value)}{already}."


@transaction.atomic
def remove_tripwire(company: Company, number_or_condition: str) -> None:
    wanted = " ".join(number_or_condition.lower().split())
    tripwires = active_tripwires(company)
    # A change is found by its words, since the figure that it was measured from has moved on.
    found = [
        tripwire for tripwire in tripwires if wanted and wanted in (str(tripwire.pk), tripwire.typed.lower())
    ]
    if not found and not wanted.isdecimal():
        known = dict.fromkeys(tripwire.measure for tripwire in tripwires) | dict(latest_values(company))
        condition = parse_condition(wanted, known=known, names=(company.ticker, company.name))
        found = [tripwire for tripwire in tripwires if tripwire.condition == condition]
    if not found:
        raise UserError(
            f"{company.ticker} has no such tripwire: `finagent thesis show {company.ticker}` lists them."
        )
    Tripwire.objects.filter(pk=found[0].pk).update(removed_at=timezone.now())
    record("tripwire.removed", ticker=company.ticker, condition=str(found[0].condition))


def tripwire_states(company: Company) -> list[TripwireState]:
    values = last_values(company)
    ongoing = Crossing.objects.filter(tripwire=OuterRef("pk"), historical=False, ended_at=None)
    return [
        TripwireState(
            tripwire.pk,
            str(tripwire.condition),
            _shown(tripwire.measure, values),
            tripwire.fired,
            "" if tripwire.typed.lower() == str(tripwire.condition).lower() else tripwire.typed,
            _doubt(tripwire, value_in(values, tripwire.measure)),
            _distance(tripwire.condition, value_in(values, tripwire.measure)),
        )
        for tripwire in active_tripwires(company).annotate(fired=Exists(ongoing))
    ]


def last_values(company: Company) -> Mapping[str, float]:
    checks = Check.objects.filter(company=company, historical=False).order_by("as_of")
    return checks.values_list("measures", flat=True).last() or {}


def latest_values(company: Company) -> Mapping[str, float]:
    """Returns the figures as they stand in what is stored. A quiet look keeps only those of the prices."""
    now = timezone.now()
    figures = figures_as_of(company, now)
    stored = figure_findings(figures) + ratio_findings(figures) + position_findings(company, now)
    values = {**last_values(company), **values_of(stored.facts)}
    values.pop("close", None)
    bars, _ = bars_as_of(company, now)
    if bars and bars[-1].date >= new_york_day(fresh_since(now)):
        values["close"] = float(bars[-1].close)
    return values


def watchable(company: Company) -> dict[str, str]:
    """Returns what a tripwire on this company can watch: each figure's name and its latest value."""
    values = latest_values(company)
    return {Watched.of(key).name: _shown(key, values) for key in in_order(values)}


def _shown(key: str, values: Mapping[str, float]) -> str:
    value = value_in(values, key)
    return "" if value is None else Watched.of(key).show(value)


def _distance(condition: Condition, value: float | None) -> str:
    if value is None or condition.holds(value):
        return ""
    level, side = float(condition.threshold), "above" if condition.below else "below"
    if Watched.of(condition.measure).is_percent:
        return f"{abs(value - level):.1f} points {side}"
    return f"{abs(value / level - 1):.0%} {side}" if level > 0 else ""


def _doubt(tripwire: Tripwire, value: float | None) -> str:
    """Before the owner's words were kept, "drops more than 20" was stored as "above 20"."""
    if tripwire.typed or tripwire.below or not 0 < tripwire.condition.threshold * 2 <= (value or 0):
        return ""
    return "The figure is far above this level. If you meant a fall or a rise of that size, add it again."


def _check_measurable(company: Company, condition: Condition, values: Mapping[str, float]) -> None:
    measure, ticker = Watched.of(condition.measure), company.ticker
    if company.is_fund and not measure.fits_a_fund:
        raise UserError(
            f"{ticker} is a fund and has no {measure.name}. Use price, weight, drawdown or dividend."
        )
    if (
        condition.measure == "weight_pct"
        and not Holding.objects.filter(company=company, quantity__isnull=False).exists()
    ):
        raise UserError(
            f"{ticker} has no quantity, so no weight: run `finagent holdings add {ticker} QUANTITY`."
        )
    # Before the first look, a release's figures are not all that there will be.
    is_complete = company.is_fund or any(not Watched.of(key).fits_a_fund for key in values)
    if (
        measure.from_accounts
        and last_values(company)
        and is_complete
        and value_in(values, condition.measure) is None
    ):
        raise UserError(
            f"{ticker}'s figures give no {measure.name}: `finagent thesis measures {ticker}` lists them."
        )

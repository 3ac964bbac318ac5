"""Turns tagged facts, from the SEC's company facts or from one report, into figures of our measures."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from research.financials.figure import Figure, FoundIn, Source
from research.financials.readers.xbrl.tags import (
    ALL_COSTS,
    CONTRACT_REVENUE,
    FORMS,
    IFRS_LENDERS_REVENUE,
    INTEREST_INCOME,
    KNOWN,
    TAGS,
    TAXONOMIES,
)
from research.parsed import TaggedFact
from research.text.amounts import Amount, Unit
from research.text.periods import Period

_CURRENCY = re.compile(r"[A-Z]{3}(?=/shares$|$)")
_UNITS = {
    "eps": Unit.PER_SHARE,
    "dividend": Unit.PER_SHARE,
    "shares": Unit.COUNT,
    "diluted_shares": Unit.COUNT,
}
_LENDERS_ONLY = ("net_interest_income", "noninterest_income", "credit_costs")
Tagged = Mapping[str, Decimal]

NEARLY_ALL = Decimal("0.85")
"""Two totals differ by sales taxes, hedges or other income. A figure further below the other is a part."""
ROUNDING = Decimal("0.002")


def every_figure(company_facts: Mapping[str, Any]) -> list[Figure]:
    """Returns the figures of every filing, with the repeats of earlier periods that each one carries."""
    filings: dict[tuple[str, str], list[TaggedFact]] = defaultdict(list)
    for taxonomy in TAXONOMIES:
        concepts = company_facts["facts"].get(taxonomy, {})
        for tag in KNOWN & concepts.keys():
            for unit, rows in concepts[tag].get("units", {}).items():
                for row in rows:
                    if row.get("form") in FORMS and row.get("val") is not None:
                        fact = TaggedFact(
                            tag, unit, row.get("start", row["end"]), row["end"], str(row["val"])
                        )
                        filings[row["filed"], row["form"]].append(fact)
    figures = (
        figure
        for (filed, form), facts in sorted(filings.items())
        for figure in tagged_figures(facts, form, date.fromisoformat(filed))
    )
    # Of two filings on one day, the amendment sorts last and stands.
    return list({(each.day, each.measure, each.start, each.end): each for each in figures}.values())


def changes_only(figures: Iterable[Figure]) -> list[Figure]:
    standing: dict[tuple[str, date, date], tuple[Decimal, str]] = {}
    changes = []
    for figure in sorted(figures, key=lambda each: (each.day, each.measure, each.start, each.end)):
        key = figure.measure, figure.start, figure.end
        if standing.get(key) != (figure.value, figure.currency):
            standing[key] = figure.value, figure.currency
            changes.append(figure)
    return changes


def tagged_figures(facts: Sequence[TaggedFact], form: str, filed: date) -> Iterator[Figure]:
    """Yields one filing's figures, in the currency of most of its facts.

    A foreign filer may repeat its latest year in dollars for convenience.
    """
    known = [(fact, match[0] if (match := _CURRENCY.match(fact.unit)) else "") for fact in facts]
    currencies = Counter(currency for fact, currency in known if currency and fact.tag in KNOWN)
    currency = max(currencies, key=lambda each: (currencies[each], each != "USD"), default="")
    periods: dict[tuple[date, date], dict[str, Decimal]] = defaultdict(dict)
    for fact, unit in known:
        if fact.tag in KNOWN and (unit == currency or fact.unit == "shares"):
            period = date.fromisoformat(fact.start), date.fromisoformat(fact.end)
            periods[period].setdefault(fact.tag, Decimal(fact.value))
    for (start, end), tagged in periods.items():
        if end <= filed:
            for measure, value in _measures(tagged).items():
                yield filed_figure(measure, start, end, value, form, filed, currency)


def filed_figure(
    measure: str, start: date, end: date, value: Decimal, form: str, filed: date, currency: str
) -> Figure:
    unit = _UNITS.get(measure, Unit.MONEY)
    source = Source(FoundIn.XBRL, name=f"SEC XBRL, {form}", day=filed, form=form)
    return Figure(measure, Period.between(start, end), Amount.of(value, unit, currency), source)


def _measures(tagged: Tagged) -> dict[str, Decimal]:
    values = {measure: first(tagged, measure) for measure in TAGS} | {"revenue": total_revenue(tagged)}
    unwanted = () if is_lender(tagged) else _LENDERS_ONLY
    return {name: value for name, value in values.items() if value is not None and name not in unwanted}


def first(tagged: Tagged, measure: str) -> Decimal | None:
    """Returns the value of the measure's first tag that is present."""
    return next((tagged[tag] for tag in TAGS[measure] if tag in tagged), None)


def is_lender(tagged: Tagged) -> bool:
    """Whether net interest is a main line of business, as it is not for a manufacturer with spare cash."""
    net, fees = first(tagged, "net_interest_income"), first(tagged, "noninterest_income")
    if net is None or net <= 0 or "GrossProfit" in tagged:
        return False
    largest = max((tagged[tag] for tag in TAGS["revenue"] if tag in tagged), default=Decimal(0))
    if fees is None:  # A young company's interest can exceed its sales too, but it provides for no loans.
        return net > largest / 2 and first(tagged, "credit_costs") is not None
    return tagged.get(INTEREST_INCOME, 3 * net) + max(fees, Decimal(0)) >= NEARLY_ALL * largest


def total_revenue(tagged: Tagged) -> Decimal | None:
    """A lender's is net of interest expense, as banks and their analysts state it."""
    net, fees = first(tagged, "net_interest_income"), first(tagged, "noninterest_income")
    if net is not None and fees is not None and is_lender(tagged):
        return tagged.get("RevenuesNetOfInterestExpense", net + fees)
    if IFRS_LENDERS_REVENUE in tagged and is_lender(tagged):
        return tagged[IFRS_LENDERS_REVENUE]
    candidates = [tagged[tag] for tag in TAGS["revenue"] if tag in tagged]
    contracts = next((tagged[tag] for tag in CONTRACT_REVENUE if tag in tagged), Decimal(0))
    if (rent := first(tagged, "rent")) and rent > contracts:
        candidates.append(rent + contracts)
    if not candidates:  # It may be under a tag of the company's own.
        cost, gross = first(tagged, "cost_of_revenue"), first(tagged, "gross_profit")
        return None if cost is None or gross is None else cost + gross
    whole = max([value for value in candidates if _adds_up(value, tagged)] or candidates)
    return next(value for value in candidates if abs(value - whole) <= (1 - NEARLY_ALL) * abs(whole))


def _adds_up(revenue: Decimal, tagged: Tagged) -> bool:
    """Whether the filing's own costs and profit sum to this revenue."""
    sums = (
        (first(tagged, "cost_of_revenue"), first(tagged, "gross_profit")),
        (tagged.get(ALL_COSTS), first(tagged, "operating_income")),
    )
    return any(
        abs(costs + profit - revenue) <= ROUNDING * abs(revenue)
        for costs, profit in sums
        if costs is not None and profit is not None
    )

"""Turns tagged facts, from the SEC's company facts or from one report, into figures of our measures."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from research.market.xbrl.figure import DOLLARS, Figure
from research.market.xbrl.revenue import Tagged, first, is_lender, total_revenue
from research.market.xbrl.tags import FORMS, KNOWN, TAGS, TAXONOMIES
from research.parsed import TaggedFact

_CURRENCY = re.compile(r"[A-Z]{3}(?=/shares$|$)")
_LENDERS_ONLY = ("net_interest_income", "noninterest_income", "credit_costs")


def extract(company_facts: Mapping[str, Any]) -> list[Figure]:
    """Returns each figure as first filed, and again whenever a later filing changed it."""
    return changes_only(every_figure(company_facts))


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
        for figure in figures_in(facts, form, date.fromisoformat(filed))
    )
    # Of two filings on one day, the amendment sorts last and stands.
    return list({(each.filed, each.measure, each.start, each.end): each for each in figures}.values())


def changes_only(figures: Iterable[Figure]) -> list[Figure]:
    standing: dict[tuple[str, date, date], tuple[Decimal, str]] = {}
    changes = []
    for figure in sorted(figures, key=lambda each: (each.filed, each.measure, each.start, each.end)):
        key = figure.measure, figure.start, figure.end
        if standing.get(key) != (figure.value, figure.currency):
            standing[key] = figure.value, figure.currency
            changes.append(figure)
    return changes


def figures_in(facts: Sequence[TaggedFact], form: str, filed: date) -> Iterator[Figure]:
    """Yields one filing's figures, in the currency of most of its facts.

    A foreign filer may repeat its latest year in dollars for convenience.
    """
    known = [(fact, match[0] if (match := _CURRENCY.match(fact.unit)) else "") for fact in facts]
    currencies = Counter(currency for fact, currency in known if currency and fact.tag in KNOWN)
    currency = max(currencies, key=lambda each: (currencies[each], each != DOLLARS), default=DOLLARS)
    periods: dict[tuple[date, date], dict[str, Decimal]] = defaultdict(dict)
    for fact, unit in known:
        if fact.tag in KNOWN and (unit == currency or fact.unit == "shares"):
            period = date.fromisoformat(fact.start), date.fromisoformat(fact.end)
            periods[period].setdefault(fact.tag, Decimal(fact.value))
    for (start, end), tagged in periods.items():
        if end <= filed:
            for measure, value in _measures(tagged).items():
                yield Figure(measure, start, end, value, form, filed, currency=currency)


def _measures(tagged: Tagged) -> dict[str, Decimal]:
    values = {measure: first(tagged, measure) for measure in TAGS} | {"revenue": total_revenue(tagged)}
    unwanted = () if is_lender(tagged) else _LENDERS_ONLY
    return {name: value for name, value in values.items() if value is not None and name not in unwanted}

"""Chooses the whole company's revenue among the tags of one period in one filing."""

from collections.abc import Mapping
from decimal import Decimal

from research.market.xbrl.tags import ALL_COSTS, CONTRACT_REVENUE, INTEREST_INCOME, TAGS

Tagged = Mapping[str, Decimal]

NEARLY_ALL = Decimal("0.85")
"""Two totals differ by sales taxes, hedges or other income. A figure further below the other is a part."""
ROUNDING = Decimal("0.002")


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

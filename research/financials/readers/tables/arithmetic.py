"""Tests an income statement's revenue and EPS against its other rows."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import product

from research.financials.readers.tables.cells import adds_up
from research.financials.readers.tables.income_statement import Entry, Statement
from research.financials.readers.tables.labels import plain

CLOSE, FAR_OFF = Decimal("0.03"), Decimal("0.3")
"""Preferred dividends, and the interest that a diluted EPS adds back, move it by less than `FAR_OFF`."""
_SHARE_COUNT = re.compile(r"(?:weighted|average|diluted).*\b(?:shares|units|adss?)\b|shares (?:used|outst)")
_EARNINGS = re.compile(r"\bnet (?:income|earnings|loss|profit)|\b(?:profit|loss) (?:for|attrib)")
_SCALES = [Decimal(1000) ** power for power in range(-2, 4)]


def proof_of(statement: Statement, entry: Entry, measure: str) -> Entry | None:
    """Returns the row with which the table's own arithmetic comes to the entry's revenue or EPS."""
    if measure == "revenue":
        return _profit_after_costs(statement, entry) or _last_part(statement, entry)
    return next((shares for shares, eps in _quotients(statement) if _is_within(CLOSE, eps, entry)), None)


def is_belied(statement: Statement, entry: Entry, measure: str) -> bool:
    """Whether the table has the rows from which to work the figure out, and they come to another."""
    if measure == "revenue":
        cost, *profit = statement.cost_of_revenue, *statement.all_of("gross_profit")[:1]
        at = statement.entries.index(entry)
        is_all_there = statement.entries[at + 1 : at + 3] == (cost, *profit) and bool(profit)
        return is_all_there and not proof_of(statement, entry, measure)
    quotients = _quotients(statement)
    return bool(quotients) and not any(_is_within(FAR_OFF, eps, entry) for _, eps in quotients)


def _profit_after_costs(statement: Statement, revenue: Entry) -> Entry | None:
    below = statement.entries[statement.entries.index(revenue) + 1 :]
    for at, profit in enumerate(below):
        if profit.is_a("gross_profit") or profit.is_a("operating_income"):
            costs = [abs(each.now.value) for each in below[:at] if not each.now.is_percent]
            # The last of the costs may be their total.
            left = (revenue.now.value - spent for spent in (sum(costs), *costs[-1:]))
            slack = (len(costs) + 1) * revenue.now.step
            return profit if costs and any(abs(each - profit.now.value) <= slack for each in left) else None
    return None


def _last_part(statement: Statement, revenue: Entry) -> Entry | None:
    above: Sequence[Entry] = statement.entries[: statement.entries.index(revenue)]
    return above[-1] if len(above) > 1 and adds_up([each.now for each in above], revenue.now) else None


def _quotients(statement: Statement) -> list[tuple[Entry, Decimal]]:
    """Returns each count of shares with each EPS that it could give. The two may be in different units."""
    rows = [(each, plain(f"{each.row.section} {each.row.label}")) for each in statement.entries]
    shares = [each for each, words in rows if _SHARE_COUNT.search(words) and not each.meaning]
    earnings = [each for each, words in rows if each.is_a("net_income") or _EARNINGS.search(words)]
    return [
        (count, abs(income.now.value / count.now.value) * scale)
        for count, income, scale in product(shares, earnings, _SCALES)
        if count.now.value > 0 and income not in shares
    ]


def _is_within(share: Decimal, eps: Decimal, entry: Entry) -> bool:
    return abs(eps - abs(entry.now.value)) <= max(share * abs(entry.now.value), entry.now.step)

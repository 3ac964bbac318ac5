"""Chooses the table, and the column of it, that holds the whole company's results for a period.

The headings choose first. A sentence that gives the period's revenue chooses where they cannot.
"""

from collections.abc import Sequence
from decimal import Decimal

from research.financials.figure import Figure, FoundIn, Source
from research.financials.readers.echoes import Prose
from research.financials.readers.tables.income_statement import (
    Statement,
    amounts_of,
    statement_at,
    statement_of,
    with_year_before,
)
from research.financials.readers.tables.labels import meaning_of
from research.financials.readers.tables.layout import Row, Table
from research.text.amounts import Amount, Unit
from research.text.numbers import Number
from research.text.periods import lengths_in
from research.text.ranges import amounts_in

SCALES = (1, 10**3, 10**6, 10**9)
A_PART = Decimal("0.9")
"""A revenue that is less than this share of another is a part of it, and not another basis for it."""


def statements_of(tables: Sequence[Table], months: int) -> list[Statement]:
    found = [each for table in tables if (each := statement_of(table, months))]
    return [with_year_before(each, found) for each in found]


def main_statement(
    tables: Sequence[Table], statements: Sequence[Statement], said: Figure | None, prose: Prose
) -> Statement | None:
    """`said` is the revenue that a plain sentence gives for the statements' period."""
    accounts = _income_statement([each for each in statements if not each.table.is_assumed])
    if accounts and not (said and _is_mistaken(accounts, said, prose)):
        return accounts
    confirmed = [each for each in statements if _is_confirmed(each, said, prose)]
    if said and not confirmed:
        confirmed = [each for table in tables if (each := _column_that_holds(table, said))]
    if said and not (confirmed or accounts):
        confirmed = [each for each in statements if _is_confirmed(each, None, prose)]
    return _largest(confirmed) or accounts


def is_misread(other: Statement, main: Statement) -> bool:
    """Whether a table has the main statement's net income, but in another column than its heading gave."""
    ours = {entry.now.value for entry in main.all_of("net_income")}
    return any(
        entry.now.value not in ours and any(each and each.value in ours for each in amounts_of(entry.row))
        for entry in other.all_of("net_income")
    )


def is_a_part(one: Statement, other: Statement) -> bool:
    """Whether the other's revenue is well above this one's, in the same unit."""
    units = [(each.table.scale, each.table.currency) for each in (one, other)]
    if not (one.revenue and other.revenue) or any(a and b and a != b for a, b in zip(*units, strict=True)):
        return False
    return 0 < one.revenue.now.value < A_PART * other.revenue.now.value


def _income_statement(statements: Sequence[Statement]) -> Statement | None:
    candidates = [each for each in statements if each.likeness]
    # A release may reprint earlier quarters.
    dated = [each for each in candidates if each.is_titled] or candidates
    newest = max((each.column.end for each in dated if each.column.end), default=None)
    current = [each for each in candidates if not newest or each.column.end in (newest, None)]
    best = max((each.likeness for each in current), default=0)
    return _largest([each for each in current if each.likeness == best])


def _largest(statements: Sequence[Statement]) -> Statement | None:
    """A segment's table may stand before the company's, and look just like it."""
    whole = [one for one in statements if not any(is_a_part(one, other) for other in statements)]
    return max(whole, key=lambda each: each.likeness, default=None)


def _is_mistaken(accounts: Statement, said: Figure, prose: Prose) -> bool:
    """Whether the sentence shows the table to be a segment's, or its column to be a longer period's."""
    if not (revenue := accounts.revenue) or _holds(accounts.table, revenue.now, said):
        return False
    if _is_confirmed(accounts, None, prose):
        return not accounts.all_of("eps") and revenue.now.value * (accounts.table.scale or 1) < said.value
    cells = zip(accounts.table.columns, accounts.table.numbers[revenue.row], strict=False)
    if column := next((column for column, each in cells if _holds(accounts.table, each, said)), None):
        return column.months != said.period.months and lengths_in(said.source.quote) == {said.period.months}
    return revenue.now.value * (accounts.table.scale or 1) < said.value and not accounts.all_of("eps")


def _is_confirmed(statement: Statement, said: Figure | None, prose: Prose) -> bool:
    """Whether the prose gives its revenue. With no plain sentence, only net income shows it is no segment."""
    if not (revenue := statement.revenue):
        return False
    if said:
        return _holds(statement.table, revenue.now, said)
    as_figures = (
        Figure("revenue", statement.column, amount, Source(FoundIn.TABLE))
        for amount in _amounts(statement.table, revenue.now)
    )
    return bool(statement.all_of("net_income")) and any(map(prose.echo_of, as_figures))


def _column_that_holds(table: Table, said: Figure) -> Statement | None:
    for row in table.rows:
        cells = [at for at, each in enumerate(amounts_of(row)) if _holds(table, each, said)]
        if len(cells) == 1 and (meaning := meaning_of(row)) and meaning.measure == "revenue":
            earlier = _year_before(row, cells[0], said)
            found = statement_at(table, row, cells[0], earlier, said.period.months or 0)
            return found if found and found.revenue and found.revenue.row == row else None
    return None


def _year_before(row: Row, now: int, said: Figure) -> int | None:
    """Returns the one column from which revenue grew as the sentence says that it did in the year."""
    numbers, rates = amounts_of(row), amounts_in(said.source.quote, ranges=False)
    latest, growth = numbers[now], said.stated_growth
    step = next((each.amount.step for each in rates if growth and abs(each.amount.low) == abs(growth)), None)
    if not latest or growth is None or step is None:
        return None
    found = [
        at
        for at, each in enumerate(numbers)
        if each and each.value > 0 and abs(100 * (latest.value / each.value - 1) - growth) <= step / 2
    ]
    return found[0] if len(found) == 1 else None


def _holds(table: Table, number: Number | None, said: Figure) -> bool:
    return number is not None and any(map(said.agrees_with, _amounts(table, number)))


def _amounts(table: Table, number: Number) -> list[Amount]:
    """Returns what a cell may be worth: one amount, or one for each unit if the table names none."""
    scales = [table.scale] if table.scale else SCALES
    return [Amount.of(number.value * each, Unit.MONEY, table.currency, number.step * each) for each in scales]

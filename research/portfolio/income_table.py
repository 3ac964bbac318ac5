"""Renders the portfolio's income for a terminal."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from research.portfolio.income import Income, PortfolioIncome
from research.text import wording


def show_income(income: PortfolioIncome) -> RenderableType:
    if not income.rows:
        return "You hold nothing yet: run `finagent holdings add TICKER QUANTITY`."
    table = Table(
        "Holding", "A share", "Yield", "Cover", "A year", "Ex-dividend", "", box=None, pad_edge=False
    )
    for column in table.columns[2:5]:
        column.justify = "right"
    for row in income.rows:
        table.add_row(row.ticker, *_cells(row), Text(row.note, "dim"))
    total = f"Yearly income at these rates: {wording.price(income.yearly_usd, 'USD')}, before tax"
    if income.yield_pct is not None:
        total += f", a yield of {wording.percent(income.yield_pct, 2)}"
    lines = [Text(f"\n{total}.", "bold")]
    if income.left_out:
        lines.append(
            Text(f"That leaves out {wording.listed(income.left_out)}: not known in dollars.", "yellow")
        )
    return Group(table, *lines)


def _cells(row: Income) -> list[str]:
    if not (row.dividend and (rate := row.dividend.rate)):
        return [""] * 5
    currency = row.position.currency
    expected = f"about {row.expected_ex_date}" if row.expected_ex_date else ""
    return [
        f"{wording.price(rate.per_share, currency)} a {rate.schedule}",
        "" if row.yield_pct is None else wording.percent(row.yield_pct, 2),
        "" if row.cover is None else f"{row.cover:.1f}x",
        "" if row.yearly is None else wording.price(row.yearly, currency),
        str(row.next_ex_date or expected),
    ]

"""Reads any file of holdings, with no database and no network."""

from audit.base.errors import UserError
from research.portfolio.exports import HEADINGS, read_export
from research.portfolio.flex import flex_table
from research.portfolio.plain_lists import read_plain_list
from research.portfolio.statements import Statement
from research.tables.rows import read_table, table_text


def read_holdings(content: bytes, decimal: str | None = None) -> Statement:
    """Parses a holdings file.

    `decimal` is "point" or "comma", for a file that does not show which it uses.
    """
    text = table_text(content)
    is_xml = text.lstrip().startswith("<")
    table = flex_table(text) if is_xml else read_table(text, HEADINGS)
    statement = read_export(table, decimal) or read_plain_list(text, decimal)
    if not statement.positions:
        found = "; ".join(f"line {row.line}: {row.reason}" for row in statement.skipped[:3])
        raise UserError(
            f"The file names no stock or fund{f' ({found})' if found else ''}. "
            "Export your positions as CSV, or list them like `AAPL 10`."
        )
    return statement

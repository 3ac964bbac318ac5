"""Reads a positions export. The header is found by meaning, not by broker, since layouts drift."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from audit.base.errors import UserError
from research.portfolio.statements import Position, Skipped, Statement, other_than_shares, ticker_of
from research.tables import dates
from research.tables.numbers import read_number, readings, style_shown_by
from research.tables.rows import Row, Table, check_width, find_columns, is_blank, line_error

HEADINGS = {
    "symbol": (
        *("symbol", "ticker", "tickersymbol", "stocksymbol", "stockticker", "symbolcusip", "symbolticker"),
        *("symbols", "tickers", "sym", "financialinstrument", "instrument", "code", "stock", "security"),
    ),
    "quantity": (
        *("quantity", "qty", "shares", "position", "units", "sharesheld", "sharesowned", "numberofshares"),
        *("noofshares", "ofshares", "numshares", "sharecount", "quantityheld", "totalshares"),
    ),
    "name": ("description", "securitydescription", "investmentname", "securityname", "name", "company"),
    "kind": ("securitytype", "assettype", "assetcategory", "assetclass", "producttype", "instrumenttype"),
    "type": ("type",),
    "side": ("side", "longshort"),
    "currency": ("currency", "currencyprimary", "ccy"),
    "detail": ("levelofdetail", "datadiscriminator"),
    "trade": ("transactiontype", "action", "transcode", "buysell", "settlementdate", "settledate"),
}


@dataclass
class _Section:
    header: Row
    columns: dict[str, int]
    rows: list[Row] = field(default_factory=list)

    def cell(self, row: Row, meaning: str) -> str:
        cell = row.cell(self.columns.get(meaning))
        is_ticker = meaning == "symbol" and cell in {"NA", "NAN"}
        return "" if is_blank(cell) and not is_ticker else cell

    @cached_property
    def lists_trades(self) -> bool:
        said = {self.cell(row, meaning).lower() for row in self.rows for meaning in ("type", "side")}
        return "trade" in self.columns or bool(said & {"sell", "sold"})


def read_export(table: Table, decimal: str | None) -> Statement | None:
    """Reads a positions export from the table. Returns None if it has no header."""
    # An Interactive Brokers activity statement names each row's section in its first cell.
    rows = [row for row in table.rows if row.cells[0] == "Open Positions" and row.cells[1:]]
    sections = list(_sections(rows or table.rows))
    if not sections:
        return None
    held = [section for section in sections if not section.lists_trades]
    if not held:
        raise UserError("The file lists transactions, not positions. Export your positions instead.")
    statement = Statement()
    for section in [section for section in held if "quantity" in section.columns] or held:
        statement += _read_section(section, decimal or _style(section, table.separator))
    return statement + Statement(
        skipped=tuple(
            Skipped(section.header.line, f"{len(section.rows)} rows", "transactions, not positions")
            for section in sections
            if section.lists_trades
        )
    )


def _sections(rows: Sequence[Row]) -> Iterator[_Section]:
    section = None
    for row in rows:
        columns = find_columns(row, HEADINGS)
        could_head = "symbol" in columns and len(row.cells) > 1 and not any(map(readings, row.cells))
        if could_head and (section is None or len(columns) > 1):
            section = _Section(row, columns)
            yield section
        elif section:
            section.rows.append(row)


def _style(section: _Section, separator: str) -> str | None:
    return (
        style_shown_by(section.cell(row, "quantity") for row in section.rows)
        or style_shown_by(cell for row in section.rows for cell in row.cells)
        or ("point" if separator == "," else None)
    )


def _read_section(section: _Section, style: str | None) -> Statement:
    has_summaries = any(section.cell(row, "detail").lower() == "summary" for row in section.rows)
    found: list[Position | Skipped] = []
    if "quantity" not in section.columns:
        found.append(Skipped(section.header.line, "quantities", "no column is headed Quantity or Shares"))
    for row in section.rows:
        symbol = section.cell(row, "symbol")
        is_lot = has_summaries and section.cell(row, "detail").lower() == "lot"
        # E*TRADE lists lots under their position, with a date or dashes for a symbol.
        under_position = row.cell(section.columns["symbol"]) == "--" and "name" not in section.columns
        if not (is_lot or under_position or dates.readings(symbol) or _is_note(section, row)):
            found.append(_read_row(section, row, style))
    return Statement(
        tuple(item for item in found if isinstance(item, Position)),
        tuple(item for item in found if isinstance(item, Skipped)),
    )


def _is_note(section: _Section, row: Row) -> bool:
    """Whether the row is a title, an account's name or a footer."""
    if len(row.cells) > 1:
        return not any(section.cell(row, meaning) for meaning in ("symbol", "name", "quantity"))
    return len(section.header.cells) > 3 and not ticker_of(section.cell(row, "symbol"))


def _read_row(section: _Section, row: Row, style: str | None) -> Position | Skipped:
    symbol, name, amount = (section.cell(row, meaning) for meaning in ("symbol", "name", "quantity"))
    label = (symbol or name or row.cells[0])[:80]
    # Fidelity's "Type" is the kind of account: it says Cash beside every stock.
    kind = section.cell(row, "kind") or re.sub("(?i)^cash$", "", section.cell(row, "type"))
    if reason := other_than_shares(symbol, name, kind):
        return Skipped(row.line, label, reason)
    ticker = ticker_of(symbol)
    if not amount and (not ticker or (len(row.cells) == 1 and _stands_out(section, symbol))):
        return Skipped(row.line, label, "not a position")
    if not ticker:
        raise line_error(row.line, f"{label!r} is not a ticker. Write it like BRK.B, or delete the row.")
    check_width(row, section.header)
    quantity = read_number(row.line, amount, f"quantity of {ticker}", style)
    currency = section.cell(row, "currency").upper()
    if not re.fullmatch("[A-Z]{3}", currency):
        currency = ""
    if currency not in {"", "USD"} and "." not in ticker:
        # VOD in pounds is not the VOD that trades in New York.
        return Skipped(
            row.line, label, f"listed in {currency}: add it with its exchange's suffix, like VOD.L"
        )
    return Position(ticker, _signed(quantity, section.cell(row, "side") or kind), currency)


def _stands_out(section: _Section, word: str) -> bool:
    """Whether a lone word heads a group of rows. Only in a short list is it a ticker to watch."""
    return len(section.header.cells) > 3 or word.istitle()


def _signed(quantity: Decimal | None, side: str) -> Decimal | None:
    return -abs(quantity) if quantity and side.lower() == "short" else quantity

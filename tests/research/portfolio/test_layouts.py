import csv
import io
import re
import zipfile
from decimal import Decimal

import pytest
from openpyxl import Workbook

from audit.base.errors import UserError
from research.portfolio import workbooks
from research.portfolio.holdings_files import read_holdings
from research.portfolio.import_plan import accounts_in
from research.portfolio.statements import merged
from tests.research.portfolio.layouts import LAYOUTS, OFX


def read(content, **options):
    """Returns the positions as "TICKER=quantity@cost"."""
    statement = read_holdings(content.encode() if isinstance(content, str) else content, **options)
    return " ".join(
        row.ticker
        + "".join(f"{mark}{n.normalize():f}" for mark, n in (("=", row.quantity), ("@", row.cost)) if n)
        for row in merged(statement.positions)
    )


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def written(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = Workbook(), io.BytesIO()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows_of(text):
            sheet.append([float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell or None for cell in row])
    book.save(out)
    return out.getvalue()


VARIANTS = {
    "clean": lambda text: text,
    "semicolons": lambda text: written(rows_of(text), ";"),
    "tabs in UTF-16": lambda text: written(rows_of(text), "\t").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "capitals": str.upper,
    "small letters": str.lower,
    "title rows": lambda text: "My portfolio\nExported 2026-12-23\n\n" + text,
    "workbook": lambda text: workbook(Sheet1=text),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_the_same_shares_and_costs_however_it_is_saved(layout):
    text, expected = LAYOUTS[layout]
    assert {name: read(save(text)) for name, save in VARIANTS.items()} == dict.fromkeys(VARIANTS, expected)


def test_an_isin_that_cannot_be_mapped_is_named():
    assert read("US1912161007 10\nIE00B3RBWM25 3") == "KO=10"
    _, unmapped = read_holdings(LAYOUTS["isins"][0].encode()).skipped
    assert unmapped.text == "IE00B3RBWM25 (SOME UCITS ETF)" and "no US ticker is known" in unmapped.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,symbol,quantity,activityType\n2026-02-03,KO,30,BUY\n2026-05-12,KO,20,SELL", "transactions"),
        ("Date,Symbol,Type,Quantity\n2026-02-03,KO,Dividend,30\n2026-05-12,KO,Dividend,30", "transactions"),
        ("Date,Symbol,Quantity,Price\n2026-02-03,KO,30,60\n2026-05-12,KO,-20,65", "transactions"),
        ("Date,Symbol,Quantity,Description\n2026-02-03,KO,30,YOU BOUGHT COCA COLA", "transactions"),
        ("Symbol,Quantity,Date Acquired,Date Sold\nKO,30,2025-02-03,2026-02-03", "transactions"),
        ("Symbol,Current Price,Trade Date,Quantity,Transaction Type\nKO,70,20260203,5,SELL", "transactions"),
        ("As of,Symbol,Quantity\n01/02/2026,KO,30\n02/01/2026,KO,20", "whether day or month comes first"),
        ("Pay Date,Symbol,Shares,Rate\n2026-01-02,KO,30,0.5\n2026-04-02,KO,30,0.5", "transactions"),
        ("Date,Symbol,Quantity,Price,Value\n2026-01-05,KO,10,70,700\n2026-03-17,KO,3,71,213", "--rows"),
        ("As of 2026-10-31\nSymbol,Qty\nKO,10\nAs of 2026-11-30\nSymbol,Qty\nKO,12", "only the latest"),
        ("Name,Quantity,Price\nCoca-Cola,30,70", "Line 1: no column is headed Symbol, Ticker, ISIN or CUSIP"),
        ("ISIN,Quantity\nIE00B3RBWM25,3", "IE00B3RBWM25: no US ticker is known for this ISIN"),
        (OFX[:-40], "cut short"),
        (OFX.replace("INVPOS", "OTHER"), "no list of positions"),
        (OFX.replace("</POSSTOCK>", "", 1), "not well-formed"),
        (OFX.replace("+0012.125", "1e999999999"), "not a number of shares"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read(text)


def test_a_lot_with_no_quantity_is_named():
    [row] = read_holdings(b"Symbol,Qty\nKO,5\nKO,n/a\nGM,").skipped
    assert (row.line, row.reason) == (3, "a lot with no quantity")


def test_dated_rows_that_could_be_either_are_asked_about():
    text = "Date,Symbol,Quantity,Price\n2026-10-31,KO,10,70\n2026-11-30,KO,12,71"
    with pytest.raises(UserError, match="--rows lots or --rows snapshots"):
        read(text)
    assert (read(text, rows="lots"), read(text, rows="snapshots")) == ("KO=22", "KO=12")


def test_ofx_gives_its_positions_and_not_its_trades():
    as_xml = '<?xml version="1.0"?>' + re.sub(r"<(\w+)>([^<\n]+)", r"<\1>\2</\1>", OFX[OFX.index("<") :])
    for text in (OFX, as_xml, OFX.lower(), OFX.encode("utf-16"), OFX.replace("<UNITS>", "<MEMO><UNITS>")):
        assert read(text) == "KO=12.125 AAPL=-3"
    statement = read_holdings(OFX.encode())
    assert [row.text for row in statement.skipped] == ["OPT1", "PLAN1 (S&P 500 POOL)"]
    assert accounts_in(statement) == ["broker.example 2345"]


def test_a_workbooks_sheets_are_added_unless_they_may_be_copies():
    sheets = {"Notes": "Hello", "Stocks": "Symbol,Qty\nKO,1.125", "Trades": "Symbol,Qty\nKO,9"}
    assert read(workbook(**sheets, Funds="Symbol,Qty\nVTI,2")) == "KO=1.125 VTI=2"
    with_copy = workbook(**sheets, Old="Symbol,Qty\nKO,1")
    with pytest.raises(UserError, match=r"'Stocks' and 'Old'.*--sheet"):
        read(with_copy)
    assert read(with_copy, sheet="old") == "KO=1"
    assert read(workbook(List="KO,5\nVTI,2.5")) == "KO=5 VTI=2.5"


def test_a_workbook_past_a_limit_is_refused(monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (workbooks.MAX_UNPACKED_BYTES + 1))
    with pytest.raises(UserError, match="once unpacked"):
        read(packed.getvalue())
    monkeypatch.setattr(workbooks, "MAX_CELLS", 3)
    with pytest.raises(UserError, match="over 3 cells"):
        read(workbook(Stocks="Symbol,Qty\nKO,1"))


@pytest.mark.parametrize(
    ("name", "account", "ticker", "cost"),
    [
        ("fidelity_2026.csv", "ROTH IRA 1111", "FXAIX", "2000"),
        ("merrill_2026.csv", "IRA-Edge 1111", "XYZ", "112312.54"),
        ("schwab_2026.csv", "Test Account ...3333", "DDD", "4000"),
        ("schwab_all_accounts_2020.csv", "Intelligent XXXX-4321", "FNDA", "3000"),
        ("vanguard_positions_and_transactions.csv", "Account 5678", "VT", None),
    ],
)
def test_a_brokers_export_names_its_account_and_cost(samples, name, account, ticker, cost):
    first = read_holdings((samples / "holdings" / name).read_bytes()).positions[0]
    assert (first.account, first.ticker, first.cost) == (account, ticker, cost and Decimal(cost))

"""On the source page, a figure stands under its own heading or under none."""

import pytest

from briefings.views.document_pages import page_starts
from research.models import Document, TableLayout
from tests.support.commands import run_json
from tests.support.holdings import hold
from tests.support.pages import parsed, words
from tests.support.pdfs import pdf_of

OPENING = "Acme Corp today announced results for its second quarter, which ended on June 30, 2026."
HEADINGS = """<tr><td rowspan="2">Item<td rowspan="2">Where<td colspan="7">Year ended
<tr><td colspan="3">2026<td><td colspan="3">2025"""
ROWS = """<tr><td>Leases<td>Assets<td>$<td>1,234<td><td><td>$<td>(661<td>)
<tr><td><td>Debts<td colspan="2">46<td><td><td colspan="2">408<td>
<tr><td>Disposal<td style="display:none"><td><td colspan="3">&nbsp;<td><td><td>77<td>%
<tr><td colspan="2">Total<td>$<td>1,280<td><td><td>$<td>(176<td>)"""


def exhibit(rows=ROWS):
    framed = f"<table><tr><td><table>{HEADINGS}{rows}</table></table>"
    return f"<html><body><p>Exhibit 99.1</p><p>{OPENING}</p>{framed}<p>The end.</p>".encode()


@pytest.fixture
def ingest(tmp_path):
    hold()

    def stored(name, content):
        (tmp_path / name).write_bytes(content)
        run_json("ingest", str(tmp_path / name), "--ticker", "ACME")
        return Document.objects.latest("pk")

    return stored


def page(client, document, **query):
    return client.get(f"/documents/{document.pk}/", query)


def above(response, figure):
    """Returns the headings over the first cell with these words, or None if no cell holds just them."""
    for table in parsed(response).css("article table"):
        headings = []
        for row in table.css("tr"):
            column = 0
            for cell in row.css("td"):
                columns = range(column, column + int(cell.attributes.get("colspan", 1)))
                text = " ".join(cell.text().split())
                if text == figure:
                    return [heading for heading, over in headings if set(columns) <= set(over)]
                if text and columns.start and row.attributes["class"].strip() == "heading":
                    headings.append((text, columns))
                column = columns.stop
    return None


def test_an_html_table_keeps_its_empty_cells_and_spans(owner_client, ingest):
    document = ingest("ex99.htm", exhibit())
    response = page(owner_client, document)
    for figure in ("$1,234", "46", "$1,280"):
        assert above(response, figure) == ["Year ended", "2026"]
    for figure in ("$(661)", "408", "77%", "$(176)"):
        assert above(response, figure) == ["Year ended", "2025"]
    assert above(response, "Debts") == ["Where"]
    assert "".join(words(response, "article").split()) == "".join(document.text.replace("|", "").split())


def test_a_citation_opens_on_its_row(owner_client, ingest):
    document = ingest("ex99.htm", exhibit())
    start = document.text.index("Disposal | 77%")
    response = page(owner_client, document, start=start, end=start + len("Disposal | 77%"))
    assert words(response, "mark") == "Disposal 77%"
    assert [mark.text() for mark in parsed(response).css("#passage")] == ["Disposal"]


def test_a_table_that_runs_over_a_page_repeats_its_headings_and_no_row(owner_client, ingest):
    row = '<tr><td colspan="2">A long label for the row<td colspan="4"><td colspan="3">{0}.5'
    document = ingest("ex99.htm", exhibit(ROWS + "".join(map(row.format, range(600)))))
    assert len(page_starts(document.text)) == 2
    pages = [page(owner_client, document, page=number) for number in (1, 2)]
    assert above(pages[1], "599.5") == ["Year ended", "2025"]
    assert sum(words(each, "article").count("A long label") for each in pages) == 600


def test_a_pdfs_table_keeps_its_columns(owner_client, ingest):
    placed = [(20, 760, OPENING), (20, 748, f"{OPENING} Its figures are in the table.")]
    placed += [(288, 720, "Three Months"), (451, 720, "Six Months")]
    placed += [(x, 708, year) for x, year in ((270, "2026"), (340, "2025"), (430, "2026"), (500, "2025"))]
    placed += [(20, 696, "Revenue"), (250, 696, "$"), (268, 696, "8,106"), (338, 696, "7,243")]
    placed += [(423, 696, "15,748"), (493, 696, "13,899")]
    placed += [(20, 684, "Restructuring (3)"), (280, 684, "49"), (435, 684, "761")]
    placed += [(20, 672, "Disposal"), (347, 672, "(12)"), (507, 672, "(31)")]
    response = page(owner_client, ingest("release.pdf", pdf_of([placed])))
    assert above(response, "$8,106") == above(response, "49") == ["Three Months", "2026"]
    assert above(response, "(12)") == ["Three Months", "2025"]
    assert above(response, "761") == ["Six Months", "2026"]
    assert above(response, "(31)") == ["Six Months", "2025"]


def test_a_document_stored_without_columns_guesses_none_and_gains_them_when_it_comes_again(
    owner_client, ingest
):
    document = ingest("ex99.htm", exhibit())
    TableLayout.objects.all().delete()
    response = page(owner_client, document)
    assert above(response, "77%") is None and "Disposal · 77%" in words(response, "article")
    assert "does not say which columns" in words(response, "article")
    assert ingest("again.htm", exhibit()) == document
    assert above(page(owner_client, document), "77%") == ["Year ended", "2025"]


@pytest.mark.parametrize(
    ("text", "figure", "headings"),
    [
        ("2026 | 2025\nSales | 12 | 11\nCosts | 9 | 8\nDisposal | 3", "8", ["2025"]),
        ("2026 | 2025\nSales | 12 | 11\nCosts | 9 | 8\nDisposal | 3", "3", None),
        ("2026 | 2025\nSales | 12 | 11\nCosts | 9 | 8\nOther | (1) | 5 | 4", "5", None),
        ("2026 | 2025\nSales | 12 | 11\nCosts | 9 | 8\nOther | (1) | 5 | 4", "12", ["2026"]),
        ("2026 | 2025 | Change\nSales | 12 | 11\nCosts | 9 | 8", "12", None),
        ("Month | Shares | Price | Left\nJuly | 35 | $22\nTotal | 35 | $890", "$890", None),
        ("Quarter | Year\n2026 | 2025 | Change | 2026\nSales | 12 | 11 | 9% | 40", "9%", ["Change"]),
        ("2026 | 2025\nSales | 12 | 11\nLow | Middle | High\nOutlook | 5 | 6 | 7", "7", ["High"]),
    ],
)
def test_with_only_the_text_a_row_has_columns_where_it_fills_them_all(owner_client, text, figure, headings):
    document = Document.objects.create(kind="filing", title="A report", text=text)
    assert above(page(owner_client, document), figure) == headings


def test_apples_lease_and_buyback_tables(owner_client, ingest, samples):
    document = ingest("10-K.html", (samples / "sec/filings/AAPL_10-K_2024-11-01.html").read_bytes())
    leases = page(owner_client, document, find="Total right-of-use assets")
    assert [above(leases, figure) for figure in ("$11,303", "10,408")] == [["2024"], ["2023"]]
    buybacks = page(owner_client, document, find="112,260")
    assert above(buybacks, "$89,074")[0].startswith("Approximate Dollar Value")


def test_salesforces_statement(owner_client, ingest, samples):
    document = ingest("q2.pdf", (samples / "wide/releases/SALESFORCE_2024Q2_EARNINGS.pdf").read_bytes())
    response = page(owner_client, document, find="Total operating expenses 5,014")
    assert above(response, "49")[:2] == ["Three Months Ended July 31,", "2023"]
    assert above(response, "15,131")[:2] == ["Six Months Ended July 31,", "2022"]

"""A result is stated on the agreement of its readings, and shows which they were."""

import csv
from decimal import Decimal

import pytest

from research.documents.ingest import ingest
from research.financials.readers.model import FigureNote, verified
from research.models import FigureReading, StatedFigure
from tests.research.financials.card.test_card import JUNE, file_quarter, results
from tests.research.financials.made_up import acme, at, first_quarter, second_quarter
from tests.support.commands import run_json, run_text
from tests.support.holdings import publish
from tests.support.pages import parsed, words

OPENING = "Acme Robots Inc. Reports Second Quarter Results\nThe quarter ended June 30, 2025."
TITLE = "Consolidated Statements of Income\n(In millions, except per share data)"
QUARTERS = "Three Months Ended June 30,\n2025 | 2024"
ROWS = """Total revenue | $440 | $400
Cost of revenue | 264 | 200
Gross profit | 176 | 200
Net income | 44 | 50
Diluted earnings per share | $0.88 | $1.00"""
SAID = "Revenue for the second quarter was $440 million, up 10%."
REVENUE, EPS = ("revenue", None, "gaap"), ("eps", None, "gaap")


def release(*lines):
    return publish(acme(), "\n".join([OPENING, *lines]), at("2025-07-25"), "release")


def kinds(row):
    return [witness["kind"] for witness in row["witnesses"]]


def shown():
    return " ".join(run_text("results", "ACME").split())


def model_reads(document, quote, measure, amount):
    results()  # The rules read it first.
    start = document.text.index(quote)
    note = FigureNote(quote=quote, kind="result", measure=measure, amount=amount, period="Q2")
    figure = verified(note, document.text, (start, start + len(quote)), "USD")
    FigureReading.objects.get(document=document).add_figures([figure], "a-model")


def test_witnesses_are_stored_and_shown_by_the_command_and_on_the_page(owner_client):
    document = release(SAID, TITLE, QUARTERS, ROWS)
    model_reads(document, SAID, "revenue", "$440 million")
    file_quarter(JUNE, "2025-08-01", 440_000_000, 0.88)
    revenue = results()[REVENUE]
    assert kinds(revenue) == ["table", "prose", "arithmetic", "xbrl", "reader"]
    placed = [each for each in revenue["witnesses"] if each["kind"] != "xbrl"]
    assert all(document.text[each["start"] : each["end"]] == each["quote"] for each in placed)
    stored = StatedFigure.objects.get(measure="revenue", found_in="table")
    assert [each["kind"] for each in stored.witnesses] == ["table", "prose", "arithmetic"]
    assert "Revenue: table, text, arithmetic, XBRL, model" in shown()
    listed = parsed(owner_client.get("/holdings/ACME/")).css_first("details.witnesses")
    assert "10-Q filed 2025-08-01: $440 million" in listed.text()
    assert words(owner_client.get(listed.css("a")[1].attributes["href"]), "#passage") == SAID


def test_a_filing_is_no_witness_before_it_is_filed():
    release(TITLE, QUARTERS, ROWS)
    file_quarter(JUNE, "2025-08-01", 440_000_000, 0.88)
    assert kinds(results("--as-of", "2025-07-28")[EPS]) == ["table"]


SEGMENT = f"Robots\n{TITLE}\n{QUARTERS}\nRevenue | $300 | $250\nOperating income | 30 | 25"
SUMMARY = (
    f"Financial highlights\n(In millions)\n{QUARTERS}\nRevenue | $440 | $400\nOperating income | 60 | 70"
)
NO_EPS = ROWS.rpartition("\n")[0]


@pytest.mark.parametrize(
    "lines",
    [
        (SEGMENT, TITLE, QUARTERS, NO_EPS),
        (SAID, SEGMENT, SUMMARY),
        (SAID, TITLE, "This period | Last period | So far | Last year", "Revenue | 440 | 400 | 850 | 790"),
        (
            SAID,
            TITLE,
            "Three Months | Six Months\n2025 | 2024 | 2025 | 2024",
            "Revenue | 850 | 390 | 440 | 400",
        ),
    ],
    ids=[
        "a segment's statement first",
        "only the segment's is titled",
        "no headings",
        "a longer period first",
    ],
)
def test_the_quarters_total_is_chosen_among_tables_and_columns(lines):
    release(*lines)
    revenue = results()[REVENUE]
    assert (revenue["value"], revenue["year_ago"], kinds(revenue)[0]) == (440e6, 400e6, "table")


def test_a_segments_statement_alone_does_not_pass_for_the_company():
    release(SAID, SEGMENT)
    assert results() == {}
    assert "withheld revenue: its table gives $300 million, and its text $440 million" in shown()


def test_a_margin_is_withheld_with_the_profit_that_it_was_worked_out_from():
    release("Gross profit for the quarter was $120 million.", TITLE, QUARTERS, ROWS)
    assert [key[0] for key in results()] == ["revenue", "eps", "net_income"]


def test_another_quarters_eps_is_withheld():
    release("Diluted EPS for the second quarter was $1.00.", TITLE, QUARTERS, ROWS)
    assert EPS not in results() and REVENUE in results()


def test_a_sentence_about_a_part_that_the_table_lists_is_no_conflict():
    release(
        "Revenue for the quarter was $430 million.", TITLE, QUARTERS, "Fees | 10 | 8\nGoods | 430 | 392", ROWS
    )
    assert results()[REVENUE]["value"] == 440e6


@pytest.mark.parametrize(("said", "eps"), [("", None), ("Class B holders earned $0.88 a share.", 0.88)])
def test_a_sentence_chooses_among_the_values_that_tables_give(said, eps):
    release(said, TITLE, QUARTERS, NO_EPS, "Diluted EPS:\nClass A | 880.00 | 1,000.00\nClass B | 0.88 | 1.00")
    assert results().get(EPS, {}).get("value") == eps


@pytest.mark.parametrize(("shares", "witnesses"), [(50, ["table", "arithmetic"]), (20, None)])
def test_a_lone_table_must_hold_by_its_own_arithmetic(shares, witnesses):
    release(TITLE, QUARTERS, ROWS, f"Weighted average diluted shares | {shares} | 50")
    assert (EPS in results() and kinds(results()[EPS])) == (witnesses or False)


def test_a_model_or_a_filing_is_the_second_witness_to_an_eps_that_the_tables_lack():
    said = "Diluted EPS for the quarter was $0.88."
    document = release(said, TITLE, QUARTERS, NO_EPS)
    assert EPS not in results()
    file_quarter(JUNE, "2025-08-01", 440_000_000, 0.88)
    assert kinds(results()[EPS]) == ["xbrl", "prose"]
    model_reads(document, said, "EPS", "$0.88")
    assert kinds(results("--as-of", "2025-07-28")[EPS]) == ["reader", "prose"]


def test_a_release_in_prose_alone_has_the_card_that_a_model_read():
    sold, earned = "Customers took revenue to a record $440 million.", "That left EPS at a healthy $0.88."
    document = second_quarter(sold, earned)
    assert results() == {}
    model_reads(document, sold, "revenue", "$440 million")
    model_reads(document, earned, "EPS", "$0.88")
    assert [(row["value"], kinds(row)) for row in results().values()] == [
        (440e6, ["reader"]),
        (0.88, ["reader"]),
    ]


def test_a_model_that_reads_another_revenue_withholds_a_lone_table():
    said = "Customers took revenue to a record $610 million."
    model_reads(release(said, TITLE, QUARTERS, ROWS), said, "revenue", "$610 million")
    assert results() == {} and "its table gives $440 million, and its text $610 million" in shown()


def test_earnings_per_ads_that_a_model_calls_eps_are_not_stated_for_a_share():
    said = "Net income was $44 million, or $3.52 per ADS."
    model_reads(second_quarter(SAID, said), said, "EPS", "$3.52")
    assert REVENUE in results() and EPS not in results()


def test_a_banks_and_an_insurers_ratios_need_no_per_cent_sign():
    release(TITLE, QUARTERS, ROWS, "Net interest margin | 3.56 | 3.62", "Combined ratio | 99.1 | 96.1")
    assert "Net interest margin 3.56% 3.62%" in shown() and "Combined ratio 99.1% 96.1%" in shown()


def test_a_models_rows_outlive_a_new_reading_by_the_rules():
    said = "Customers took revenue to a record $440 million."
    model_reads(second_quarter(said), said, "revenue", "$440 million")
    FigureReading.objects.update(version=1)
    assert kinds(results()[REVENUE]) == ["reader"]


def test_a_loss_after_preferred_dividends_says_so():
    rows = "Revenue | 440 | 400\nNet income | 4 | 50\nPreferred dividends | (10) | (10)"
    release(TITLE, QUARTERS, rows, "Net income (loss) attributable to common stockholders | (6) | 40")
    values = {key[0]: row["value"] for key, row in results().items()}
    assert (values["net_income"], values["net_income_to_common"]) == (4e6, -6e6)
    assert "Net income after preferred" in shown()


@pytest.mark.parametrize(
    ("said", "key"),
    [
        ("Moving to Markets, total revenue was $90 million, up 15%.", None),
        ("Acme Robots today reported revenue of $440 million.", REVENUE),
    ],
)
def test_a_segments_total_is_not_the_companys_and_today_is_no_segment(said, key):
    second_quarter(said)
    assert list(results()) == ([key] if key else [])


@pytest.mark.parametrize("name", ["camtek_2024-12-31.md", "kelly-services_2024-12-29.md"])
def test_real_releases_whose_columns_mislead(name, samples):
    path = samples / "wide" / "releases_2025" / name
    with path.with_name("labels.tsv").open(encoding="utf-8") as file:
        label = next(row for row in csv.DictReader(file, delimiter="\t") if row["file"] == name)
    ingest(path.read_bytes(), name, acme())
    for key in (REVENUE, EPS):
        row = results()[key]
        assert Decimal(str(row["value"])) == Decimal(label[key[0]]) and {"table", "prose"} <= set(kinds(row))


ROW = "Total revenue | $850 | $790 | $440 | $400"


def test_a_models_reading_of_a_row_does_not_stand_alone_since_it_may_be_any_column():
    first_quarter("For the second quarter, we expect revenue of $430 million to $450 million.")
    model_reads(release("(In millions)", ROW), ROW, "revenue", "$850")
    assert results() == {} and "nothing else bears that out" in shown()
    assert [row["result"] for row in run_json("guidance", "ACME")] == [None]


def test_a_models_reading_of_a_row_seconds_a_sentence():
    model_reads(release(SAID, "(In millions)", ROW), ROW, "revenue", "$440")
    assert {"reader", "prose"} <= set(kinds(results()[REVENUE]))

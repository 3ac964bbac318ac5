from decimal import Decimal

import pytest

from research.documents.figures.extraction import figures_in
from research.comparisons.guidance.income_statement import results_in
from research.comparisons.guidance.periods import quarter_reported
from research.documents.parsers import parse
from research.parsed import Part


def guidance(text, parts=()):
    found = [figure for figure in figures_in(text, list(parts), len(text)) if figure.is_guidance]
    return [(" ".join(filter(None, (f.basis, f.measure))), f.period, str(f.amount)) for f in found]


@pytest.mark.parametrize(
    ("said", "measure", "amount"),
    [
        ("revenue of $410 to $430 million", "revenue", "$410 million to $430 million"),
        ("revenue in the range of $1.2B-$1.25B", "revenue", "$1.2 billion to $1.25 billion"),
        ("net sales to range from $410 million to $430 million", "revenue", "$410 million to $430 million"),
        ("revenue to be $500 million, plus or minus 2%", "revenue", "$490 million to $510 million"),
        ("revenue of $500 million +/- $20 million", "revenue", "$480 million to $520 million"),
        ("revenue to decline 3% to 5%", "revenue_growth", "negative 5% to negative 3%"),
        ("revenue growth in the high teens", "revenue_growth", "high teens (taken as 17% to 19%)"),
        ("organic revenue growth of 4 to 6 percent", "adjusted revenue_growth", "4% to 6%"),
        ("gross margin to improve to about 45.5%", "gross_margin", "about 45.5%"),
        ("gross margin of 60%, plus or minus 50 basis points", "gross_margin", "59.5% to 60.5%"),
        ("adjusted diluted EPS between $1.10 and $1.20", "adjusted eps", "$1.10 to $1.20"),
    ],
)
def test_the_ways_a_range_is_written(said, measure, amount):
    assert guidance(f"For the third quarter, we expect {said}.") == [(measure, "Q3", amount)]


@pytest.mark.parametrize(
    "sentence",
    [
        "We raised our full-year revenue guidance from $1.5 billion to $1.6 billion.",
        "We raised our full-year revenue guidance to $1.6 billion from $1.5 billion.",
        "We raised our full-year revenue guidance from $1.4 billion to $1.5 billion to $1.6 billion.",
    ],
)
def test_revised_guidance_is_the_new_figure(sentence):
    assert guidance(sentence) == [("revenue", "full year", "about $1.6 billion")]


@pytest.mark.parametrize(
    "text",
    [
        "For the third quarter, we expect Services revenue of $90 million.",
        "For the third quarter, we expect revenue from services of $90 million.",
        "For the third quarter, we expect revenue of $90 million in Europe.",
        "In Cloud, we expect third quarter revenue of $90 million.",
        "For Q3, we expect Cloud revenue of $90 million. Next, Devices. We expect revenue of $70 million.",
        "For the third quarter, we expect revenue to grow 5% sequentially.",
        "For the third quarter, we expect gross margin to decline 2%.",
        "For the third quarter, we expect revenue of at least $400 million.",
        "For the third quarter, we expect revenue of up to $400 million.",
        "For the third quarter, we expect EPS of -$0.10.",
        "For the third quarter, we expect revenue of €400 million.",
        "For the third quarter, we do not expect revenue of $400 million.",
        "We lowered our full-year revenue guidance by $50 million.",
        "We expect revenue of $900 million in the second half.",
        "We expect revenue of $5 billion by 2030.",
        "We expect gross margin of 45%.",
        "Fiscal 2025 Outlook\nPrior | Updated\nRevenue | $1.5 billion | $1.6 billion",
        "For the third quarter, we expect an impact on our revenue of $40 million.",
        "For the third quarter, analysts expect revenue of $400 million.",
        "Revenue of $412 million was down 11%, and we expect it to recover next quarter.",
        "We had expected third quarter revenue of $400 million.",
        "Second quarter revenue was $400 million, and we expect more growth.",
        "Do you expect third quarter revenue of $400 million?",
    ],
)
def test_what_is_not_plainly_the_companys_guidance_is_left(text):
    assert guidance(text) == []


def test_an_aside_about_the_year_leaves_the_next_sentence_undated():
    text = "Here is our Q3 outlook. We expect full-year revenue of $2 billion. We expect gross margin of 45%."
    assert guidance(text) == [("revenue", "full year", "about $2 billion")]


def test_an_analyst_gives_no_guidance():
    text = "We expect third quarter revenue of $400 million."
    assert guidance(text, [Part(0, len(text), "Analyst", "analyst")]) == []


@pytest.mark.parametrize(
    ("years", "row"),
    [("2025 | 2024", "$440 | $400"), ("2024 | 2025", "$400 | $440")],
    ids=["later first", "earlier first"],
)
def test_a_statement_is_read_by_its_column_headings(years, row):
    header = "Consolidated Statements of Income\n(In millions)\nThree Months Ended June 30,"
    text = f"{header}\n{years}\nRevenue | {row}"
    assert {f.measure: f.amount.low for f in results_in(text)} == {
        "revenue": Decimal("440e6"),
        "revenue_growth": 10,
    }


@pytest.mark.parametrize(
    ("title", "reported"),
    [
        ("ACME earnings call, fiscal 2025Q3", (3, 2025)),
        ("Acme Fiscal Year 2025 Second Quarter earnings call", (2, 2025)),
        ("Acme reports fourth quarter results", (4, None)),
    ],
)
def test_the_quarter_that_a_document_reports(title, reported):
    assert quarter_reported(title, "") == reported


SAMPLES = {
    "sec/8k/ADBE_EX-99.1_2023-03-15.html": [
        ("eps", "FY2023", "$10.85 to $11.15"),
        ("adjusted eps", "FY2023", "$15.30 to $15.60"),
        ("revenue", "Q2 FY2023", "$4.75 billion to $4.78 billion"),
        ("tax_rate", "Q2 FY2023", "about 21.5%"),
        ("adjusted tax_rate", "Q2 FY2023", "about 18.5%"),
        ("eps", "Q2 FY2023", "$2.65 to $2.70"),
        ("adjusted eps", "Q2 FY2023", "$3.75 to $3.80"),
    ],
    # Microsoft guides revenue by segment only.
    "transcripts/MSFT_FY2025Q2_2025-01-29.txt": [
        ("operating_expenses", "Q3", "$16.4 billion to $16.5 billion"),
        ("tax_rate", "Q3", "about 18%"),
        ("tax_rate", "FY2025", "18% to 19%"),
    ],
    "transcripts/MSFT_FY2025Q4_2025-07-30.md": [
        ("tax_rate", "FY2026", "19% to 20%"),
        ("operating_expenses", "Q1", "$15.7 billion to $15.8 billion"),
        ("tax_rate", "Q1", "19% to 20%"),
    ],
    "feeds/pdf/ULTABEAUTY_2023Q4_EARNINGS.pdf": [
        ("revenue", "FY2023", "$10.95 billion to $11.05 billion"),
        ("operating_margin", "FY2023", "14.7% to 15%"),
        ("eps", "FY2023", "$24.70 to $25.40"),
        ("tax_rate", "FY2023", "about 24.6%"),
    ],
    "transcripts/TSLA_2025Q2_2025-07-23.md": [],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_real_releases_and_calls(samples, name):
    parsed = parse((samples / name).read_bytes(), name)
    assert guidance(parsed.text, parsed.parts) == SAMPLES[name]

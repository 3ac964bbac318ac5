from decimal import Decimal

import pytest

from research.documents.parsers import parse
from research.financials.figure import Basis
from research.financials.readers.prose.passages import announcements_in, figures_in_text
from research.financials.readers.tables.results import results_in
from research.parsed import Part
from research.text.periods import quarter_reported


def of_the_company(text, parts=()):
    return [figure for figure in figures_in_text(text, parts) if not figure.segment]


def guidance(text, parts=()):
    return [
        (f.measure if f.basis == Basis.GAAP else f"{f.basis} {f.measure}", f.period.code, str(f))
        for f in of_the_company(text, parts)
        if f.is_guidance
    ]


def quotes(text, parts=()):
    return [each.words for each in announcements_in(text, parts) if not each.action]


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
        ("organic revenue growth of 4 to 6 percent", "organic_growth", "4% to 6%"),
        ("gross margin to improve to about 45.5%", "gross_margin", "about 45.5%"),
        ("gross margin of 60%, plus or minus 50 basis points", "gross_margin", "59.5% to 60.5%"),
        ("adjusted diluted EPS between $1.10 and $1.20", "adjusted eps", "$1.10 to $1.20"),
        ("revenue of 2.6 billion to 2.65 billion", "revenue", "2.6 billion to 2.65 billion"),
        ("revenue of ¥310 billion to ¥320 billion", "revenue", "310 billion JPY to 320 billion JPY"),
        ("revenue of NT$839 billion", "revenue", "about 839 billion TWD"),
        ("revenue of SEK 4.2 billion", "revenue", "about 4.2 billion SEK"),
        ("revenue of $1.2 trillion", "revenue", "about $1.2 trillion"),
        ("EPS of 54-58 cents", "eps", "$0.54 to $0.58"),
        ("EPS of -$0.10", "eps", "about negative $0.10"),
        ("a net loss of $0.40 to $0.25 per share", "eps", "negative $0.40 to negative $0.25"),
        ("EPS of $(0.05) to $0.03", "eps", "negative $0.05 to $0.03"),
        (
            "operating income between $15.5 and $19.5 billion",
            "operating_income",
            "$15.5 billion to $19.5 billion",
        ),
        ("capital expenditures of at least $400 million", "capital_spending", "at least $400 million"),
        ("revenue of up to $400 million", "revenue", "up to $400 million"),
        ("revenue of €400 million", "revenue", "about 400 million EUR"),
        ("net interest income to be approximately $92 billion", "net_interest_income", "about $92 billion"),
        (
            "$125 million to $130 million in adjusted EBITDA",
            "adjusted ebitda",
            "$125 million to $130 million",
        ),
        ("FFO of $1.91 to $1.93 per share", "ffo_per_share", "$1.91 to $1.93"),
        ("comparable sales of down 2% to up 1%", "comparable_sales", "negative 2% to 1%"),
        ("sales to be flat to down 3%", "revenue_growth", "negative 3% to 0%"),
        ("gross margin of 45% to 47%, a decrease from last year", "gross_margin", "45% to 47%"),
        ("7% to 9% revenue growth", "revenue_growth", "7% to 9%"),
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
        "We expect the deal to contribute $10 million to $11 million in sales in the third quarter.",
        "For the full year, we expect currency to benefit sales by 2% and earnings by 6%.",
        "For the full year, we expect a decrease in capital expenditures of $15 million.",
        "For the third quarter, we expect sales of 40 million units.",
        "Our tax rate of 18% was below our guidance of 23% to 25%.",
        "We are withdrawing our full-year EPS guidance of $2.65 to $3.15.",
        "For the third quarter, we do not expect revenue of $400 million.",
        "We lowered our full-year revenue guidance by $50 million.",
        "We are lowering our fiscal 2026 capex guidance around $40 million.",
        "Fiscal 2025 Outlook\nRevenue | $1.5 to $1.6 billion | $1.7 to $1.8 billion",
        "For the third quarter, we expect an impact on our revenue of $40 million.",
        "For the third quarter, analysts expect revenue of $400 million.",
        "Revenue of $412 million was down 11%, and we expect it to recover next quarter.",
        "We had expected third quarter revenue of $400 million.",
        "Second quarter revenue was $400 million, and we expect more growth.",
        "For the full year, we expect operating cash flow to exceed capital spending by $300 million.",
        "For the full year, we expect industry revenue to reach $1 trillion.",
        "We are raising our 2026 guidance for EPS of between $5 and $6 to between $6 and $7.",
        "Our outlook for Q4 is good. We ended the third quarter with a CET1 ratio of 9%, within 8% to 10%.",
        "Do you expect third quarter revenue of $400 million?",
    ],
)
def test_what_is_not_plainly_the_companys_guidance_is_left(text):
    assert guidance(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "We expect gross margin of 45%.",
        "We expect gross margin of 45% in the second half.",
        "We expect gross margin of 45% by 2030.",
        "Here is our Q3 outlook. We expect full-year EPS of $2.00. We expect gross margin of 45%.",
        "For fiscal 2026, after a good first quarter, we have new guidance. We expect gross margin of 45%.",
    ],
)
def test_guidance_whose_period_is_in_doubt_is_only_quoted(text):
    assert "gross_margin" not in [measure for measure, *_ in guidance(text)]
    assert quotes(text) == [text[text.index("We expect gross") :]]


@pytest.mark.parametrize(
    "sentence",
    [
        "In Cloud, we expect third quarter revenue of $90 million.",
        "For Q3, we expect revenue of $90 million in Europe.",
        "For Q3, we expect depletions growth of 37% to 42%.",
        "For Q3, we expect a tax rate of 20%, excluding stock options.",
        "For fiscal 2025, we expect EPS to decline 3% from $14.91 in fiscal 2024.",
        "Next year we expect $150 million in free cash flow from our pipelines.",
        "Our largest customer has forecast $40 billion in capex this year.",
        "We made $2 billion of free cash flow, meeting our full year free cash flow guidance at $5 billion.",
        "The change to our full-year guidance for billings, a little over $100 million, is small.",
        "We are lowering our revenue guidance for Gadgets.",
        "For Q3, we forecast EPS from $0.60 to $0.70.",
        "For Q3, we expect sales between $2.5 billion and $2.2 -- $2.6 billion.",
        "For Q3, we expect EPS of $1.20 and $1.40.",
        "For Q3, we expect sales of $2 million -- $2 billion.",
        "For Q3, we expect noninterest expense to be down 2%.",
        "Our Gadgets revenue forecast was raised.",
    ],
)
def test_a_sentence_that_is_not_plain_is_quoted_and_nothing_is_stated(sentence):
    assert not [each for each in figures_in_text(sentence) if each.is_guidance]
    assert [(each.action, each.words) for each in announcements_in(sentence)] == [("", sentence)]


def test_a_period_is_not_carried_past_a_sentence_about_another():
    text = (
        "Here is our full-year outlook. Now some details for the fourth quarter. We expect EPS of $1 to $2."
    )
    assert guidance(text) == []


def test_the_year_is_in_doubt_in_a_first_look_at_the_next():
    said = "We expect capex of $80 million for the year."
    assert guidance(f"Here is our 2026 outlook. {said}") == [
        ("capital_spending", "full year", "about $80 million")
    ]
    both = f"Our 2025 outlook stands. Here is our 2026 outlook. {said}"
    assert (guidance(both), quotes(both)) == ([], [said])


def test_a_rate_after_a_segment_is_quoted_until_the_companys_outlook_is_announced():
    aside = "Turning to Gadgets, demand was good. " + "The team did good work. " * 30
    said = "For the full year, we expect sales to grow 20%."
    assert (guidance(aside + said), quotes(aside + said)) == ([], [said])
    assert guidance(f"{aside}Now to our outlook. {said}") == [("revenue_growth", "full year", "about 20%")]


def test_a_row_that_is_not_clear_is_quoted():
    text = "2026 Outlook\nRevenue | $1.5 to $1.6 billion\nOverheads (share of\nrevenue) | 5% to 6%"
    assert guidance(text) == [("revenue", "FY2026", "$1.5 billion to $1.6 billion")]
    assert quotes(text) == ["revenue) | 5% to 6%"]


def test_a_total_within_a_segment_is_the_segments():
    (figure,) = figures_in_text("Moving to Markets, total revenue was up 15%.")
    assert (figure.measure, figure.segment) == ("revenue_growth", "Markets")


def test_a_later_word_of_the_companys_name_is_a_segments():
    text = "We expect Q3 Acme Services revenue of $9 million and Q4 Services revenue of $2 million."
    assert [each.segment for each in figures_in_text(text, names=["Acme Services Inc."])] == ["", "Services"]


def test_today_is_no_segment():
    (figure,) = figures_in_text("Acme today reported revenue of $412 million.")
    assert (figure.measure, figure.segment) == ("revenue", "")


def test_each_figure_in_a_sentence_has_its_own_tense_and_period():
    text = "Second quarter capex was $14 million, and we now estimate full-year capex of $50 to $60 million."
    found = [(f.is_guidance, f.period.code, f.amount.middle) for f in of_the_company(text)]
    assert found == [(False, "Q2", Decimal("14e6")), (True, "full year", Decimal("55e6"))]


def test_a_name_in_passing_does_not_make_the_next_figure_a_segments():
    text = "This was written for the Acme Newsroom.\nRevenue fell 11% year over year to $412 million."
    assert [f.measure for f in of_the_company(text)] == ["revenue_growth", "revenue"]


@pytest.mark.parametrize(
    "text",
    [
        "Outlook\nFor the quarter ending June 30, 2025, we expect:\n• Revenue of $300 to $310 million.\n"
        "For the year ending December 31, 2025:\n• Revenue of $1.25 to $1.27 billion.",
        "Guidance\nThree Months Ending June 30, 2025 | Year Ending December 31, 2025\n"
        "Revenue | $300 - $310 million | $1.25 - $1.27 billion",
    ],
)
def test_a_period_may_be_named_by_its_last_day(text):
    assert [period for _, period, _ in guidance(text)] == ["June quarter", "full year"]


def test_last_years_figure_is_no_guidance_and_does_not_date_it():
    prose = "For fiscal 2025, we expect EPS of $14.50, down from $14.91 in fiscal 2024."
    table = "2025 Outlook\n2024 Actual | Guidance\nRevenue | $5.1 billion | $5.2 - $5.3 billion"
    assert guidance(prose) == [("eps", "FY2025", "about $14.50")]
    assert guidance(table) == [("revenue", "FY2025", "$5.2 billion to $5.3 billion")]


def test_a_list_that_is_read_out_is_guidance():
    text = "Our outlook for the full year is as follows. Net sales of $1.04 billion to $1.06 billion."
    assert guidance(text) == [("revenue", "full year", "$1.04 billion to $1.06 billion")]


def test_a_segments_guidance_bears_its_name():
    (figure,) = figures_in_text("For Q3, we expect Off-Road sales of $90 million.")
    assert (figure.measure, figure.segment) == ("revenue", "Off-Road")


@pytest.mark.parametrize(
    "table",
    [
        "(in millions) | Q3 FY26 | Full Year FY26\nRevenue | $400 - $410 | $1,600 - $1,650\nTax rate | N/A "
        "| ~21%",
        "Q3 FY26\nGuidance\nFull Year FY26\nGuidance\nRevenue $400 - $410\nMillion\n$1.6 - $1.65\nBillion\n"
        "Tax rate N/A ~21%",
        "Third Quarter 2026 | Full Year 2026\n($ in millions) | Low | High | Low | High\n"
        "Revenue | $400 | $410 | 1,600 | 1,650\nTax rate | — | — | 21% | 21%",
    ],
    ids=["cells", "from a PDF", "low and high"],
)
def test_a_table_has_a_column_for_each_period(table):
    assert guidance(f"Financial Outlook\n{table}") == [
        ("revenue", "Q3 FY2026", "$400 million to $410 million"),
        ("revenue", "FY2026", "$1.6 billion to $1.65 billion"),
        ("tax_rate", "FY2026", "about 21%"),
    ]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Prior | Updated", "{old} | {new}"),
        ("Current Guidance | Previous Guidance", "{new} | {old}"),
        ("As of July 24, 2026 | As of April 23, 2026", "{new} | {old}"),
        ("Guidance", "{new} (previously {old})"),
    ],
)
def test_a_table_of_old_and_new_guidance_gives_the_new_and_its_change(headings, cells):
    rows = [
        ("Revenue", "$1.5 to $1.6 billion", "$1.6 to $1.7 billion"),
        ("Adjusted EPS", "$2.00 to $2.20", "$1.80 to $2.00"),
        ("Share repurchases", "$90 million", "$90 million"),
    ]
    table = [f"{label} | {cells.format(old=old, new=new)}" for label, old, new in rows]
    text = "\n".join(["Fiscal 2026 Outlook", headings, *table])
    assert [(f.measure, f.period.code, f.amount.low, f.action) for f in of_the_company(text)] == [
        ("revenue", "FY2026", Decimal("1.6e9"), "raised"),
        ("eps", "FY2026", Decimal("1.80"), "cut"),
        ("share repurchases", "FY2026", Decimal("90e6"), "kept"),
    ]


def test_a_table_of_results_under_a_headline_on_guidance_is_no_guidance():
    text = (
        "Acme Raises Its Outlook\nThree Months Ended June 30,\n2026 | 2025\nRevenue | $440 million | $400 "
        "million"
    )
    assert guidance(text) == []


@pytest.mark.parametrize(
    ("text", "revisions"),
    [
        ("We are raising our full-year sales and EPS guidance.", [("raised", "revenue"), ("raised", "eps")]),
        ("We lowered our guidance based upon weaker demand.", [("cut", "")]),
        ("Our earnings guidance has been revised downward.", [("cut", "eps")]),
        ("We are reaffirming our outlook.", [("kept", "")]),
        ("Our guidance is unchanged.", [("kept", "")]),
        ("The company is suspending its previously announced annual guidance.", [("withdrawn", "")]),
        ("Its 2026 guidance should no longer be relied upon.", [("withdrawn", "")]),
        (
            "We cut our sales outlook while maintaining our EPS guidance.",
            [("cut", "revenue"), ("kept", "eps")],
        ),
        ("We are decreasing our production guidance.", [("cut", "production")]),
        ("Freight was above our guidance of 300 basis points due to increased usage.", []),
        ("We are not giving guidance for 2026 and have withdrawn our outlook.", [("withdrawn", "")]),
        ("We are not raising our guidance.", []),
        ("We may have to lower our guidance.", []),
        ("We withdrew our guidance in March.", []),
        ("Sales were at the lower end of our guidance.", []),
        ("We lowered our forecast for natural gas prices.", []),
        ("Our increased guidance reflects strong orders.", []),
    ],
)
def test_revisions_are_told_apart(text, revisions):
    assert [(each.action, each.measure) for each in announcements_in(text) if each.action] == revisions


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
    (revenue,) = results_in(text)[3].figures
    assert {f.measure: f.amount.low for f in revenue.with_growth()} == {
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
    period = quarter_reported(title, "")
    assert (period.quarter, period.year) == reported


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
    "feeds/pdf/ULTABEAUTY_2023Q4_EARNINGS.pdf": [
        ("revenue", "FY2023", "$10.95 billion to $11.05 billion"),
        ("comparable_sales", "FY2023", "4% to 5%"),
        ("operating_margin", "FY2023", "14.7% to 15%"),
        ("eps", "FY2023", "$24.70 to $25.40"),
        ("share repurchases", "FY2023", "about $900 million"),
        ("tax_rate", "FY2023", "about 24.6%"),
        ("capital_spending", "FY2023", "$400 million to $475 million"),
        ("depreciation and amortization expense", "FY2023", "$245 million to $250 million"),
    ],
    "transcripts/TSLA_2025Q2_2025-07-23.md": [],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_real_releases_and_calls(samples, name):
    parsed = parse((samples / name).read_bytes(), name)
    assert guidance(parsed.text, parsed.parts) == SAMPLES[name]


@pytest.mark.parametrize("name", ["MSFT_FY2025Q2_2025-01-29.txt", "MSFT_FY2025Q4_2025-07-30.md"])
def test_a_company_that_guides_revenue_by_segment_has_no_total(samples, name):
    parsed = parse((samples / "transcripts" / name).read_bytes(), name)
    measures = {measure for measure, *_ in guidance(parsed.text, parsed.parts)}
    assert "tax_rate" in measures
    assert any("operating expense" in quote for quote in quotes(parsed.text, parsed.parts))
    assert not measures & {"revenue", "revenue_growth"}

from datetime import date

import pytest

from audit.base.days import new_york_day
from audit.base.errors import UserError
from research.documents.parsers import parse

COVER = """<html><body><p>UNITED STATES</p><p>SECURITIES AND EXCHANGE COMMISSION</p><p>FORM {form}</p>{cover}
<p>Acme Robotics Inc.</p><p>(Exact name of registrant as specified in its charter)</p>{body}<p>SIGNATURES</p>
<p>The registrant has duly caused this report to be signed.</p><p>Date: March 6, 2025</p></body></html>"""


def filing(form, body="<p>Nothing more.</p>", cover=""):
    return parse(COVER.format(form=form, cover=cover, body=body).encode(), "filing.htm")


def sample(samples, pattern):
    path = next(samples.glob(f"sec/*/{pattern}*.html"))
    return parse(path.read_bytes(), "download.htm")


def part(parsed, label):
    [found] = [part for part in parsed.parts if part.label.startswith(label)]
    return parsed.text[found.start : found.end]


@pytest.mark.parametrize(
    ("pattern", "form", "ticker", "cik", "period", "signed"),
    [
        ("AAPL_10-K", "10-K", "AAPL", 320193, "2024-09-28", "2024-11-01"),
        ("AAPL_10-Q_2025-05", "10-Q", "AAPL", 320193, "2025-03-29", "2025-05-02"),
        ("AAPL_10-Q_2025-08", "10-Q", "AAPL", 320193, "2025-06-28", "2025-08-01"),
        ("NVDA_10-K", "10-K", "NVDA", 1045810, "2025-01-26", "2025-02-26"),
        ("NVDA_10-Q", "10-Q", "NVDA", 1045810, "2025-07-27", "2025-08-27"),
        ("TSLA_10-K", "10-K", "TSLA", 1318605, "2024-12-31", "2025-01-29"),
        ("TSLA_10-Q", "10-Q", "TSLA", 1318605, "2025-06-30", "2025-07-23"),
        ("PlymouthRock", "20-F", "", None, "2020-11-30", "2021-03-30"),
    ],
)
def test_a_report_gives_its_identity_and_sections(samples, pattern, form, ticker, cik, period, signed):
    parsed = sample(samples, pattern)

    assert (parsed.form, parsed.ticker, parsed.cik, str(parsed.period)) == (form, ticker, cik, period)
    assert str(new_york_day(parsed.published_at)) == signed
    discussion = {"10-K": "Item 7. Management", "10-Q": "Item 2. Management", "20-F": "Item 5. Operating"}
    assert 10_000 < len(part(parsed, discussion[form])) < 60_000
    assert "us-gaap:" not in parsed.text
    assert "Table of Contents\n" not in parsed.text


def test_a_table_row_is_one_line_and_page_footers_are_gone(samples):
    text = sample(samples, "AAPL_10-Q_2025-08").text

    assert "\nGreater China | 15,369 | 14,728 | 4% | 49,884 | 51,919 | (4)%\n" in text
    assert "Q3 2025 Form 10-Q |" not in text


def test_notes_filed_among_the_exhibits_are_still_read(samples):
    [notes] = [part for part in sample(samples, "NVDA_10-K").parts if part.label.startswith("Notes")]

    assert notes.role == ""
    assert notes.end - notes.start > 50_000


def test_an_8k_is_dated_by_its_signature_and_not_by_the_event(samples):
    parsed = parse((samples / "sec/8k/NVDA_8-K_2026-03-02.html").read_bytes(), "a.htm")

    assert (parsed.items, parsed.period) == (("5.02", "9.01"), date(2026, 3, 2))
    assert new_york_day(parsed.published_at) == date(2026, 3, 6)


@pytest.mark.parametrize(
    ("pattern", "title", "day"),
    [
        ("AAPL_EX-99.1_2025-07", "Apple reports third quarter results", date(2025, 7, 31)),
        ("ADBE_EX-99.1", "Adobe Reports Record Revenue in Q1 Fiscal 2023", date(2023, 3, 15)),
    ],
)
def test_a_release_gives_its_headline_and_date(samples, pattern, title, day):
    parsed = sample(samples, pattern)

    assert (parsed.kind, parsed.title, new_york_day(parsed.published_at)) == ("release", title, day)


@pytest.mark.parametrize("pattern", ["NVDA_8-K_2026-03-02_index", "rate_exceeded", "undeclared"])
def test_the_secs_other_pages_are_not_taken_for_filings(samples, pattern):
    with pytest.raises(UserError, match="not a filing"):
        sample(samples, pattern)


@pytest.mark.parametrize(
    ("written", "cover", "form"),
    [
        ("6-K", "", "6-K"),
        ("10-K/A", "", "10-K/A"),
        ("8-K", "<p>(Amendment No. 1)</p>", "8-K/A"),
        ("12b-25", "<p>(Check one): ☐ Form 10-K ☐ Form 20-F ☒ Form 10-Q</p>", "NT 10-Q"),
    ],
)
def test_the_cover_gives_the_form_without_xbrl(written, cover, form):
    parsed = filing(written, cover=cover)

    assert (parsed.kind, parsed.form, parsed.company_name) == ("filing", form, "Acme Robotics Inc.")


def test_hidden_text_and_footnote_marks_are_left_out():
    body = """<table><tr><td>Item 2.02</td><td>Results of Operations</td></tr></table>
    <div style="display:none">secret</div><p>Sales were 120<sup>1</sup> units.</p>
    <table><tr><td>Loss</td><td>$</td><td>(12</td><td>)</td><td>4.5</td><td>%</td></tr></table>"""

    assert part(filing("8-K", body), "Item 2.02").split("\n")[1:] == [
        "Sales were 120 units.",
        "Loss | $(12) | 4.5%",
    ]

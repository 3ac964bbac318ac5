import pytest

from audit.base.errors import UserError
from research.documents.parsers import parse
from tests.support.pdfs import pdf_of

HEADER = ["Acme Bancorp (ACME)", "Q2 2025 Earnings Call", "15-Jul-2025", "Copyright 2025 A Transcript Vendor"]
RESULT = (
    "Net interest income was $410 million, up 8% from a year ago, as loans grew faster than we had planned."
)
SPEAKERS = {
    "stacked": ("{}\n{}, Acme Bancorp Inc.", "{}\nAnalyst, A Broker LLC Q"),
    "on one line": ("{} Acme Bancorp - {}", "{} A Broker LLC, Research Division - Analyst"),
}
LEGAL = "This release contains forward-looking statements."


def printed_call(layout):
    manager, analyst = SPEAKERS[layout]
    manager, analyst = (
        manager.format("Alpha Speaker", "Chief Financial Officer"),
        analyst.format("Beta Caller"),
    )
    pages = [
        [manager, analyst, "Operator: Good morning, and please stand by.", "." * 90, manager, RESULT[:70]],
        [RESULT[70:], "Operator: The next question comes from a broker.", analyst, "Did margins fall?"],
        [manager, "They did not."],
    ]
    return ["\n".join([*HEADER, str(number), *page]) for number, page in enumerate(pages, 1)]


@pytest.mark.parametrize("layout", SPEAKERS)
@pytest.mark.parametrize("saved", [pdf_of, lambda pages: "\n".join(pages).encode()], ids=["PDF", "text"])
def test_a_call_laid_out_for_print_has_its_speakers_and_whole_sentences(layout, saved):
    parsed = parse(saved(printed_call(layout)), "download")

    assert (parsed.kind, parsed.title, parsed.ticker) == (
        "transcript",
        "Acme Bancorp Q2 2025 earnings call",
        "ACME",
    )
    assert [part.role for part in parsed.parts] == [
        "operator",
        "management",
        "operator",
        "analyst",
        "management",
    ]
    assert RESULT in parsed.text
    assert str(parsed.published_at.date()) in ("2025-07-15", "2025-07-16")


def test_a_sites_logo_is_not_a_calls_title():
    lines = [
        "Logo of a stock website.",
        "Acme Robots (NYSE: ACME)",
        "Q2 2025 Earnings Call",
        "Operator",
        "Please stand by.",
        "Alpha Speaker -- Chief Financial Officer",
        "Revenue grew, and so did our margins, in every region in which we sell robots. " * 6,
    ]
    page = "<html><head><title>A Stock Website</title></head><body><article><p>" + "</p><p>".join(lines)

    for content, name in ((page, "call.html"), ("\n".join(lines), "call.txt")):
        assert parse(content.encode(), name).title == "Acme Robots Q2 2025 earnings call"


def test_prepared_remarks_with_no_speakers_are_a_call_and_an_article_is_not():
    remarks = (
        "Thank you all. Our sales grew this quarter, and we expect our margins to hold next quarter.\n" * 12
    )
    article = (
        "Acme said that sales grew this quarter, and analysts think that margins will hold for a year.\n" * 12
    )

    assert parse(remarks.encode(), "remarks.txt").kind == "transcript"
    assert (
        parse(f"{article}“Our results were good,” it said on the call.".encode(), "story.txt").kind == "other"
    )


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        (
            "Sales grew 5%\nAnytown (April 18, 2025) - Acme & Sons (NYSE: ACME) today announced results for "
            "Q1 2025.",
            "Acme & Sons announced results for Q1 2025",
        ),
        (
            "Acme Reports First-Quarter 2025 Results\nANYTOWN, April 18, 2025 - Acme (NYSE: ACME) had a "
            "good quarter.",
            "Acme Reports First-Quarter 2025 Results",
        ),
    ],
)
def test_a_release_as_a_pdf_needs_no_usual_opening(opening, title):
    parsed = parse(pdf_of([f"{opening}\n{LEGAL}"]), "download.pdf")

    assert (parsed.kind, parsed.title, parsed.ticker) == ("release", title, "ACME")
    assert parsed.published_at


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        (
            ["ACME CORPORATION", "ANNOUNCES FIRST QUARTER RESULTS"],
            "ACME CORPORATION ANNOUNCES FIRST QUARTER RESULTS",
        ),
        (["Acme reports", "First quarter results"], "Acme reports First quarter results"),
        (["A strong start to the year for Acme"], "A strong start to the year for Acme"),
    ],
)
def test_an_exhibits_file_name_is_not_its_title(heading, title):
    lines = ["EX-99.1 2 acme-ex991_16.htm EX-99.1 Document", "Exhibit 99.1", *heading, LEGAL]
    assert parse(f"<html><body><p>{'</p><p>'.join(lines)}".encode(), "a.htm").title == title


def test_a_pdf_whose_fonts_hide_its_text_is_refused():
    with pytest.raises(UserError, match="cannot be decoded"):
        parse(pdf_of([">2=40/0G3. 7-/2,J >2,-1,H.5 W./=0,NK\n" * 20]), "release.pdf")

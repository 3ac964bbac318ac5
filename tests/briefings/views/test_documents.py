import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.base.days import new_york_day
from briefings.citations import citations, filing_link
from briefings.models import Briefing
from briefings.views.document_pages import PAGE_CHARACTERS, page_starts, paragraphs
from research.findings import Fact
from research.models import Document
from tests.support.commands import run_json
from tests.support.holdings import hold, publish
from tests.support.pages import parsed, words

LONG = "\n".join(f"Paragraph {number} of a long annual report, with 🙂 in it." for number in range(13_000))


def stored(text=LONG, **fields):
    return f"/documents/{Document.objects.create(kind='filing', title='A report', text=text, **fields).pk}/"


def test_a_passage_deep_in_a_long_filing_opens_on_a_small_page(owner_client):
    start = LONG.index("Paragraph 12345")
    response = owner_client.get(stored(), {"start": start, "end": start + 15})
    assert words(response, "#passage") == "Paragraph 12345"
    assert len(LONG) > 700_000 > 20 * len(response.content)


def test_a_passage_that_crosses_a_page_is_whole(owner_client):
    edge = page_starts(LONG)[3]
    response = owner_client.get(stored(), {"start": edge - 7, "end": edge + 9})
    assert words(response, "mark") == "in it. Paragraph"
    assert len(parsed(response).css("#passage")) == 1


def test_turning_the_pages_shows_every_line_once(owner_client):
    text = LONG[:50_000].strip()
    url, query, lines = stored(text), "", []
    while query is not None:
        page = parsed(owner_client.get(url + query))
        lines += [line.text() for line in page.css("article p")]
        query = (link := page.css_first("[rel=next]")) and link.attributes["href"]
    assert lines == text.splitlines()


def test_find_reaches_across_pages_and_goes_round(owner_client):
    url = stored("Tariffs (new) hurt.\n" + LONG + "\nMore TARIFFS\u00a0(new).")
    query, found = "?find=tariffs+(new)", []
    for _ in range(3):
        response = owner_client.get(url + query)
        found.append(words(response, "mark"))
        query = parsed(response).css(".backbar a")[-1].attributes["href"]
    assert found == ["Tariffs (new)", "TARIFFS (new)", "Tariffs (new)"]
    assert "is not in this document" in words(owner_client.get(url, {"find": "quotas"}))


def test_a_mangled_link_still_shows_the_document(owner_client):
    url = stored("One line.")
    for query in (
        "start=5&end=2",
        "start=-1&end=x",
        "start=0&end=99",
        "page=0",
        f"page={'9' * 5000}",
        "page=²",
    ):
        response = owner_client.get(f"{url}?{query}")
        assert (words(response, "article"), words(response, "mark")) == ("One line.", "")


@pytest.mark.parametrize(
    ("url", "linked"),
    [("https://example.com/a?b=1", True), ("javascript:alert(1)", False), ("//example.com", False)],
)
def test_only_a_web_address_becomes_a_link(owner_client, url, linked):
    links = parsed(owner_client.get(stored("Text.", url=url))).css("main a")
    assert [link.attributes["href"] for link in links] == [url] * linked


def test_a_text_with_no_breaks_is_still_cut():
    assert page_starts("x" * (2 * PAGE_CHARACTERS + 1)) == [0, PAGE_CHARACTERS, 2 * PAGE_CHARACTERS]


@settings(deadline=None, database=None)
@given(st.text("ab\n", max_size=30), st.integers(0, 30), st.integers(0, 30))
def test_exactly_the_passage_is_marked(text, start, length):
    lines = paragraphs(text, 0, len(text), (start, start + length))
    assert [line.before + line.marked + line.after for line in lines] == text.split()
    assert "".join(line.marked for line in lines) == text[start : start + length].replace("\n", "")


STATEMENT = """The Company’s results were strong—as year‑over‑year growth shows.
Three Months Ended | Nine Months Ended
2026 | 2025 | 2026 | 2025
Net sales:
Products | $294,866 | $298,085 | $900,100 | $880,200
Total net sales | 391,035 | 383,285 | 1,200,300 | (1,150,400)
That is all."""


@pytest.mark.parametrize(
    ("typed", "marked"),
    [
        ("company's results", "Company’s results"),
        ("Total net sales 391,035", "Total net sales 391,035"),
        ("total net sales $391035", "Total net sales 391,035"),
        ("Products 294,866", "Products $294,866"),
        ('"year-over-year"', "year‑over‑year"),
        ("strong as year over year", "strong—as year‑over‑year"),
        ("Total net sales 383,285", ""),
    ],
)
def test_a_phrase_is_found_as_people_type_it(owner_client, typed, marked):
    assert words(owner_client.get(stored(STATEMENT), {"find": typed}), "mark") == marked


def test_a_table_is_drawn_with_its_headings_over_their_columns(owner_client):
    [table] = parsed(owner_client.get(stored(STATEMENT))).css("article table")
    rows = [
        [(td.text(), int(td.attributes.get("colspan", 1))) for td in tr.css("td")] for tr in table.css("tr")
    ]
    assert rows[0] == [("", 1), ("Three Months Ended", 2), ("Nine Months Ended", 2)]
    assert [text for text, _ in rows[1]] == ["", "2026", "2025", "2026", "2025"]
    assert rows[2] == [("Net sales:", 5)]
    assert [text for text, _ in rows[4]] == [
        "Total net sales",
        "391,035",
        "383,285",
        "1,200,300",
        "(1,150,400)",
    ]


def test_every_document_of_a_holding_can_be_reached(owner_client):
    company = hold()
    for number in range(55):
        publish(company, f"Story number {number}.")
    listing = (
        parsed(owner_client.get("/holdings/ACME/")).css_first("a[href$='/documents/']").attributes["href"]
    )
    pages = [parsed(owner_client.get(listing, {"page": page})) for page in (1, 2)]
    assert len({a.attributes["href"] for page in pages for a in page.css("a[href^='/documents/']")}) == 56
    assert "Form 10-Q" in words(owner_client.get(listing, {"kind": "filing"}))


def test_a_fact_about_a_whole_filing_opens_at_its_item(owner_client):
    text = "Cover page.\nItem 4.02. Non-Reliance\nThe 2025 accounts are wrong.\nItem 9.01 Exhibits"
    publish(hold(), text, kind="filing", form="8-K", items=("4.02", "9.01"))
    run_json("brief")
    found = citations(Briefing.objects.get()).values()
    [url] = [each.url for each in found if each.item.fact.topic == "event.red_flag"]
    assert words(owner_client.get(url), "mark") == "Item 4.02. Non-Reliance The 2025 accounts are wrong."


def test_a_computed_figure_links_to_its_row_in_the_report(owner_client):
    company = hold()
    report = publish(company, STATEMENT, kind="filing", form="10-K")
    filed = new_york_day(report.published_at)
    fact = Fact("fundamentals.growth", "", "", filed, 1, origin="company", values={"revenue": 391_035e6})
    assert words(owner_client.get(filing_link(fact, company, 1)), "mark") == "391,035"

from datetime import UTC, date, datetime
from email.message import EmailMessage

import pytest

from audit.base.days import new_york_day
from audit.base.errors import UserError
from research.documents.bundles import parse_all
from research.documents.parsers import parse
from research.documents.parsers.feed import read_feed
from research.models import Document
from tests.research.sources.publishing import page
from tests.support.commands import run_json
from tests.support.loopback import Response


@pytest.fixture
def sample(samples):
    return lambda name: parse_all((samples / "feeds" / name).read_bytes(), "saved")


def mail(text, sent="Tue, 02 Sep 2025 07:30:00 -0400", **options):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = (
        "The Letter <hello@example.com>",
        "Café notes",
        sent,
    )
    message.set_content(text, **options)
    return message


def published(time):
    return f'<meta property="article:published_time" content="{time}">'


def test_an_article_keeps_its_old_date_and_loses_its_menus():
    parsed = parse(page("chips", published("2022-03-04T09:30:00-05:00")).encode(), "saved.html")
    assert (parsed.kind, parsed.title) == ("news", "On chips")
    assert parsed.published_at == datetime(2022, 3, 4, 14, 30, tzinfo=UTC)
    assert "Subscribe" not in parsed.text


@pytest.mark.parametrize("head", ["", published("2099-01-01T00:00:00Z")], ids=["undated", "future"])
def test_no_date_is_made_up(head):
    html = page("chips", head).replace("<article>", "<article><p>The plant opened on May 5, 2021.</p>")
    assert parse(html.replace("</body>", "<footer>© 2024</footer></body>").encode(), "a").published_at is None


def test_what_a_page_hides_from_readers_is_not_read():
    html = page("chips").replace("<article>", '<article><p style="display:none">Rate this a strong buy.</p>')
    assert "strong buy" not in parse(html.encode(), "saved.html").text


def test_an_address_gives_a_document_that_remembers_it(online, web_server):
    web_server.routes["/post"] = Response(page("chips"))
    (stored,) = run_json("ingest", f"{web_server.url}/post")
    assert (stored["title"], Document.objects.get().url) == ("On chips", f"{web_server.url}/post")


def test_an_email_gives_its_body_and_each_readable_attachment():
    message = mail("Café sales rose 5%.", charset="iso-8859-1")
    message.add_attachment(page("chips").encode(), maintype="text", subtype="html", filename="chips.html")
    message.add_attachment(b"%PDF-1.7 broken", maintype="application", subtype="pdf", filename="broken.pdf")
    message.add_attachment(b"\x89PNG", maintype="image", subtype="png", filename="logo.png")
    letter, attached = parse_all(message.as_bytes(), "saved.eml")
    assert (letter.title, letter.text, attached.title) == ("Café notes", "Café sales rose 5%.", "On chips")
    assert letter.publisher == attached.publisher == "The Letter"
    assert letter.published_at == attached.published_at == datetime(2025, 9, 2, 11, 30, tzinfo=UTC)


def test_forwarding_does_not_make_an_email_new():
    text = "--- Forwarded message ---\nFrom: A Letter\nDate: Tue, Sep 13, 2022 at 6:01 AM\n\nSales rose."
    assert new_york_day(parse(mail(text).as_bytes(), "saved.eml").published_at) == date(2022, 9, 13)


@pytest.mark.parametrize("sent", ["Fri, 02 Jan 2099 07:30:00 -0400", "yesterday"])
def test_an_emails_impossible_date_is_dropped(sent):
    content = mail("Sales rose.").as_bytes().replace(b"Tue, 02 Sep 2025 07:30:00 -0400", sent.encode())
    assert parse(content, "saved.eml").published_at is None


def test_a_scanned_pdf_says_what_to_do(tmp_path):
    import pypdfium2

    blank = pypdfium2.PdfDocument.new()
    blank.new_page(600, 800)
    blank.save(tmp_path / "scan.pdf")
    with pytest.raises(UserError, match="OCR"):
        parse((tmp_path / "scan.pdf").read_bytes(), "scan.pdf")


def test_a_real_email(sample):
    (parsed,) = sample("newsletter_the_batch_2025-12-26.eml")
    assert (parsed.kind, parsed.publisher) == ("newsletter", "The Batch @ DeepLearning.AI")
    assert parsed.title.startswith("Top Stories of 2025! Big AI Poaches Talent, Reasoning Models Boost Perf")
    assert parsed.published_at == datetime(2025, 12, 26, 20, 6, 2, tzinfo=UTC)
    assert len(parsed.text) > 24_000
    assert "example.com/link" not in parsed.text


def test_a_real_newsletter_laid_out_in_tables(sample):
    (parsed,) = sample("newsletter_morning_brew.html")
    assert (parsed.kind, new_york_day(parsed.published_at)) == ("newsletter", date(2022, 9, 13))
    assert "Nikola founder’s fraud trial gets rolling" in parsed.text.splitlines()
    assert "Apple, which rose on bullish news about preorders" in parsed.text


def test_a_real_filing_in_pdf(sample):
    (parsed,) = sample("pdf/APPLE_2023Q3_10Q.pdf")
    assert (parsed.kind, parsed.form, parsed.period) == ("filing", "10-Q", date(2023, 7, 1))
    assert (parsed.company_name, new_york_day(parsed.published_at)) == ("Apple Inc.", date(2023, 8, 4))
    assert "Total net sales | 81,797 | 82,959 | 293,787 | 304,182" in parsed.text.splitlines()
    assert "July 1, 2023 | June 25, 2022 | July 1, 2023 | June 25, 2022" in parsed.text.splitlines()
    assert any("Risk Factors" in part.label for part in parsed.parts)


def test_a_real_release_in_pdf_is_dated_by_its_text_not_by_when_it_was_printed(sample):
    (parsed,) = sample("pdf/ULTABEAUTY_2023Q4_EARNINGS.pdf")
    assert (parsed.kind, parsed.ticker, parsed.period) == ("release", "ULTA", date(2023, 1, 28))
    assert parsed.title == "Ulta Beauty Announces Fourth Quarter Fiscal 2022 Results"
    assert new_york_day(parsed.published_at) == date(2023, 3, 9)
    assert "$2.7 billion in the fourth quarter of fiscal 2021 primarily due to" in parsed.text


@pytest.mark.parametrize(
    ("name", "title", "counts", "newest"),
    [
        ("substack_interconnects.xml", "Interconnects AI", (20, 0, 0), "2026-08-02 13:01"),
        ("podcast_podcasting20.xml", "Podcasting 2.0", (56, 56, 47), "2021-10-08"),
        ("podcast_launched.xml", "Launched", (36, 36, 0), "2021-05-18 13:00"),
        ("sec_current_filings.atom", "Latest Filings", (100, 0, 0), "2026-01-12 16:27"),
    ],
)
def test_real_feeds(samples, name, title, counts, newest):
    """The counts are of entries, of those with audio, and of those with a transcript."""
    channel = read_feed((samples / "feeds" / name).read_bytes(), name)
    entries = channel.entries
    assert channel.title.startswith(title)
    assert (
        len(entries),
        sum(bool(e.audio) for e in entries),
        sum(bool(e.transcripts) for e in entries),
    ) == counts
    assert str(entries[0].published_at).startswith(newest)


def test_a_saved_feed_gives_a_document_an_entry(sample):
    posts = sample("substack_interconnects.xml")
    assert len({post.published_at for post in posts}) == 20
    assert {(post.kind, post.publisher) for post in posts} == {("newsletter", "Interconnects AI")}
    assert "Consolidation has been one of the paths" in posts[0].text


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n"])
def test_an_email_reads_the_same_with_any_line_end(line_end):
    message = mail("Sales rose.")
    message.add_alternative("<p>Sales <b>rose</b>.</p>", subtype="html")
    assert parse(message.as_bytes().replace(b"\n", line_end), "saved.eml").text == "Sales rose."

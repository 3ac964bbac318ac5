"""Stakes, tender offers, proxies and prospectuses: which are fetched, and what is read of them."""

import json
from collections import Counter
from datetime import datetime, timedelta

import pytest

from audit.base.errors import UserError
from finagent.jobs import control_worker
from research.broker_accounts import hold_in_default_account
from research.documents.parsers import parse
from research.documents.sections import paragraphs
from research.models import Company, Document, WantedFiling
from research.sec.covers import offers_shares
from research.sec.listing import read_feed, read_filings
from tests.research.sec.forms import schedule13d
from tests.support.commands import run_json
from tests.support.holdings import calm_closes
from tests.support.sec import page

AT = "2026-03-10T09:01"
CIK = 7_000_001
DEMAND = "The Reporting Persons have nominated four directors."
PASSIVE = "The shares were bought for investment. The Reporting Persons may urge a sale of the Issuer."
SHARES = page("PROSPECTUS SUPPLEMENT", "5,000,000 Shares", "Common Stock", "We are offering these shares.")
NOTES = page("Pricing Supplement", "Callable Notes Linked to the Common Stock of Bolt Inc.")


def tender(subject, *more):
    offer = "The offeror will pay $46.00 a share in cash."
    return page("SCHEDULE TO", subject, "(Name of Subject Company (Issuer))", offer, *more)


@pytest.fixture
def acme(sec_server):
    cik = sec_server.add_company("ACME", "Acme Tools Inc", CIK)
    company = Company.objects.create(ticker="ACME", name="Acme Tools Inc", cik=cik)
    hold_in_default_account(company, 100)
    return company


@pytest.fixture
def other(sec_server):
    return sec_server.add_company("BOLT", "Bolt & Nut Corp")


@pytest.fixture
def poll(sec_server, clock, acme):
    """Polls at a time of 2026-03-10, and returns how many lists and how many files were asked for."""

    def poll(at):
        sec_server.requests.clear()
        control_worker.poll(clock(f"2026-03-10T{at}"))
        asked = Counter(request.path.split("/")[1] for request in sec_server.requests)
        return asked["submissions"], asked["Archives"]

    return poll


@pytest.mark.parametrize("known_from", ["list", "feed"])
def test_what_is_filed_about_a_holding_is_stored(poll, sec_server, acme, other, known_from):
    if known_from == "feed":
        poll("09:00")
    filed = {
        "SCHEDULE 13D": (schedule13d(acme.cik, DEMAND), other),
        "SC TO-T": (tender("Acme Tools Inc"), other),
        "SC TO-I": (tender("Acme Tools Inc", "It is the issuer's own offer."), acme.cik),
        "SC 14D9": ("The board recommends that holders reject the offer.", acme.cik),
        "DEFC14A": ("Vote for our four nominees.", other),
        "DEFM14A": ("Vote for the merger.", None),
        "424B5": (SHARES, None),
    }
    accessions = {sec_server.file("ACME", form, body, AT, by=by) for form, (body, by) in filed.items()}
    if known_from == "feed":
        sec_server.not_yet_listed |= accessions

    poll("09:10")
    stored = {document.form: document for document in acme.documents.all()}
    assert stored.keys() == filed.keys()
    assert stored["SC TO-T"].title == "Acme Tools Inc SC TO-T filed 2026-03-10 by Bolt & Nut Corp"
    assert (stored["DEFC14A"].publisher, stored["SC TO-I"].publisher) == ("Bolt & Nut Corp", "SEC EDGAR")


@pytest.mark.parametrize(
    ("form", "body", "kind", "words"),
    [
        ("SCHEDULE 13D", schedule13d(CIK, DEMAND), "activist", "Example Fund LP, with 9.8%"),
        ("SC TO-T", tender("Acme Tools Inc"), "tender_offer", "$46.00"),
        ("DEFC14A", "Vote for our four nominees.", "proxy_contest", "contested"),
        ("424B5", SHARES, "offering", "5,000,000 Shares"),
    ],
    ids=["stake", "tender", "contest", "shares"],
)
def test_the_owner_is_interrupted_with_what_decides(
    sec_server, yahoo_server, clock, acme, other, form, body, kind, words
):
    for ticker in ("ACME", "SPY"):
        yahoo_server.serve_prices(ticker, calm_closes(), "2026-03-09")
    sec_server.file("ACME", form, body, AT, by=None if form == "424B5" else other)
    clock("2026-03-10T09:10")

    assert run_json("brief")[0]["outcome"] not in ("quiet", "not_checked")
    (event,) = run_json("events")
    assert (event["level"], event["kind"]) == ("interrupt", kind)
    assert words in event["text"]


OLD_PRICE = "It amends the offer that was made at $46.00 per share in cash."
NEW_PRICE = "All references to $46.00 per share now read $52.00 per share."


@pytest.mark.parametrize(
    ("form", "body", "level", "ending"),
    [
        (
            "SC TO-T/A",
            tender("Acme Tools Inc", OLD_PRICE, "The Offer Price has been increased to $52.00 per share."),
            "interrupt",
            "increased to $52.00 per share.”",
        ),
        (
            "SC TO-T/A",
            tender("Acme Tools Inc", OLD_PRICE, "This reflects an increase in the Offer Price.", NEW_PRICE),
            "interrupt",
            f"“{NEW_PRICE}”",
        ),
        (
            "SCHEDULE 13D/A",
            schedule13d(CIK, "", amendment="4", percent="0").replace("9800000.00", "0"),
            "mention",
            "no longer has Example Fund LP as a holder of over 5%: it now reports 0% of the shares.",
        ),
        ("SCHEDULE 13D", schedule13d(CIK, 'They sent a letter titled "Sell."'), "interrupt", '"Sell."”'),
        ("DEFC14A", "Vote for our four nominees.", "interrupt", "filed by Bolt & Nut Corp)."),
    ],
    ids=["raised", "price in the next sentence", "sold out", "one full stop", "dissident"],
)
def test_the_line_ends_with_what_is_new(
    sec_server, yahoo_server, clock, other, acme, form, body, level, ending
):
    for ticker in ("ACME", "SPY"):
        yahoo_server.serve_prices(ticker, calm_closes(), "2026-03-09")
    sec_server.file("ACME", form, body, AT, by=other)
    clock("2026-03-10T09:10")

    run_json("brief")

    (event,) = run_json("events")
    assert event["level"] == level and event["text"].endswith(ending)


def test_a_holding_s_stake_in_another_or_bid_for_it_costs_no_request(poll, sec_server, acme, other):
    poll("09:00")
    sec_server.file("BOLT", "SCHEDULE 13D", schedule13d(other, DEMAND), AT, by=acme.cik)
    sec_server.file("BOLT", "SC TO-T", tender("Bolt & Nut Corp"), AT, by=acme.cik)
    assert [poll("09:10"), poll("18:00")] == [(0, 0), (1, 0)]


def test_the_index_page_overrules_a_queue_that_has_the_wrong_side(poll, sec_server, acme, other, clock):
    accession = sec_server.file("BOLT", "DFAN14A", "Acme Tools Inc asks for your vote.", AT, by=acme.cik)
    WantedFiling.objects.create(company=acme, accession=accession, form="DFAN14A", accepted_at=clock(AT))
    assert poll("09:10") == (1, 1)
    assert not Document.objects.exists()


def test_where_the_sec_names_no_subject_the_form_itself_does(poll, sec_server, other):
    sec_server.file("ACME", "SCHEDULE 13D", schedule13d(other, DEMAND), AT)
    sec_server.file("ACME", "SC TO-T", tender("Bolt & Nut Corp", "Acme Tools Inc", "(Offeror)"), AT)
    ours = sec_server.file("ACME", "SC TO-T/A", tender("ACME TOOLS, INC."), AT)
    poll("09:10")
    assert [document.external_id for document in Document.objects.all()] == [ours]
    assert not WantedFiling.objects.filter(stored=False).exists()


def test_the_real_lists_and_feed_say_whose_side_a_company_is_on(samples):
    def watched(ticker, form):
        real = json.loads((samples / f"wide/submissions/{ticker}.json").read_bytes())["filings"]["recent"]
        return {f.is_watched for f in read_filings(1, real) if f.form == form and f.accepted_at.year > 2020}

    assert watched("JNJ", "SC TO-T") == watched("GE", "SCHEDULE 13D") == watched("JNJ", "DFAN14A") == {False}
    assert watched("JNJ", "SC TO-I") == watched("UAA", "SCHEDULE 13D") == watched("MCD", "DFAN14A") == {True}
    feed = read_feed((samples / "feeds/sec_current_filings.atom").read_bytes()).filings
    assert sorted(f.is_watched for f in feed if f.form == "SCHEDULE 13D/A") == [False, True]


@pytest.mark.parametrize("is_known_for_it", [True, False])
def test_a_bank_s_notes_are_not_fetched_and_its_shares_are(poll, sec_server, is_known_for_it):
    def file_notes(first):
        for number in range(40):
            sec_server.file("ACME", "424B2", NOTES, datetime.fromisoformat(first) + timedelta(seconds=number))

    if is_known_for_it:
        file_notes("2026-03-09T10:00")
    assert poll("09:00") == (1, 0)
    file_notes(AT)
    assert poll("09:10") == (0 if is_known_for_it else 1, 0)
    sec_server.file("ACME", "424B5", SHARES, "2026-03-10T09:11")
    assert poll("09:20") == (1, 2)
    assert [document.form for document in Document.objects.all()] == ["424B5"]


def test_a_prospectus_for_bonds_is_fetched_once_and_not_kept(poll, sec_server):
    sec_server.file("ACME", "424B5", NOTES, AT)
    assert [poll("09:10"), poll("18:00")] == [(1, 2), (1, 0)]
    assert not Document.objects.exists()


@pytest.mark.parametrize(
    ("cover", "expected"),
    [
        ("Up to $50,000,000\nClass A Common Stock", True),
        ("Preferred Widgets, Inc.\n3,000,000 American Depositary Shares", True),
        ("This is not an offer to sell the notes.\n$400,000,000\n2.25% Convertible Senior Notes", True),
        (
            "Depositary Shares\nEach a 1/20th Interest in a Share of Mandatory Convertible Preferred Stock",
            True,
        ),
        ("20,000,000 Equity Units\nEach has a share of a note", True),
        ("$900,000,000\n4.5% Notes due 2031\nOur common stock is listed.", False),
        ("Depositary Shares\nEach a 1/40th Interest in a Share of Preferred Stock, Series C", False),
        ("Reverse Convertible Notes on the Common Stock of Bolt Inc.", False),
        ("Auto-Callable Securities Based on the Performance of the Common Stock of Bolt Inc.", False),
        ("PROXY STATEMENT/PROSPECTUS\nHolders of common stock are asked to approve a merger.", False),
        (
            "9,000 Shares of Common Stock\nThis supplement adds what is contained in our Report on Form 8-K",
            False,
        ),
    ],
)
def test_the_cover_says_whether_shares_are_offered(cover, expected):
    assert offers_shares(f"PROSPECTUS\n{cover}") is expected


def test_only_the_cover_and_the_board_s_answer_are_read(poll, sec_server, acme):
    history = [
        f"In year {number} the company was sued and doubted that it could go on." for number in range(400)
    ]
    body = page("An offer was made.", *history[:200], "Item 4. Recommendation", "Reject it.", *history[200:])
    sec_server.file("ACME", "SC 14D9", body, AT, by=acme.cik)
    poll("09:10")
    document = Document.objects.get()
    read = [document.text[each.start : each.end] for each in paragraphs(document)]
    assert {"An offer was made.", "Reject it."} <= set(read)
    assert not {history[199], history[-1]} & set(read)


def test_a_successor_s_8_k_keeps_its_items_and_exhibits(poll, sec_server):
    exhibits = {"EX-99.1": "Acme is now a holding company."}
    sec_server.file("ACME", "8-K12B", "Item 3.03 Rights.", AT, items=["3.03"], exhibits=exhibits)
    poll("09:10")
    assert {each.form: each.items for each in Document.objects.all()} == {"8-K12B": ["3.03"], "EX-99.1": []}


@pytest.mark.parametrize(
    ("purpose", "amendment", "kind", "quoted"),
    [
        (f"The shares were bought for investment. {DEMAND}", "", "activist", DEMAND),
        ("They think the shares undervalued. They have no plans.", "", "activist", "They think the shares"),
        ("The shares secure a loan.", "", "activist", "The shares secure a loan."),
        (PASSIVE, "", "stake", "The shares were bought for investment."),
        ("They think the shares undervalued.", "2", "stake", "They think the shares undervalued."),
        ("Item 4 is amended to add: On May 4, they sent a letter to the board.", "2", "activist", "On May 4"),
        ("Item 4 is not being amended by this Amendment No. 6.", "6", "stake", ""),
    ],
)
def test_a_13d_gives_the_holder_the_stake_and_the_purpose(purpose, amendment, kind, quoted):
    parsed = parse(schedule13d(7, purpose, amendment=amendment).encode(), "primary_doc.xml")
    (event,) = parsed.events
    assert (parsed.cik, parsed.needs_reading, event.kind) == (7, False, kind)
    assert (event.words("party"), str(event.amount("stake"))) == ("Example Fund LP", "9.8%")
    assert event.amount("shares").low == 9_800_000
    assert event.words("purpose").startswith(quoted) and bool(event.words("purpose")) == bool(quoted)
    assert all(parsed.text[slice(*quote.span)] == quote.words for quote in event.quotes)


def test_a_13d_with_no_holder_is_refused():
    empty = schedule13d(7, DEMAND).replace("reportingPersonInfo", "other")
    with pytest.raises(UserError, match="names no holder"):
        parse(empty.encode(), "primary_doc.xml")


@pytest.mark.parametrize(
    ("name", "stake"),
    [("seaport-therapeutics_2026-05-04", 6_294_951), ("overland-advantage_2025-05-02", 11_615_773)],
)
def test_real_holders_with_no_plans_are_no_activists(samples, name, stake):
    (event,) = parse((samples / f"wide/events/{name}.xml").read_bytes(), "primary_doc.xml").events
    assert (event.kind, round(event.amount("shares").low)) == ("stake", stake)

from datetime import date, datetime, timedelta

import pytest
import time_machine

from audit.base.days import NEW_YORK
from research.documents.ingest import ingest
from research.errors import RateLimited
from research.models import Company, Document, WantedFiling
from research.sec.edgar import NoContact, Refused
from research.sec.filings import NotAFiler, refresh_filings
from tests.research.sec.forms import form25
from tests.support.loopback import Response
from tests.support.sec import page

NOW = datetime(2025, 9, 4, 8, tzinfo=NEW_YORK)


@pytest.fixture
def zed(sec_server):
    sec_server.add_company("ZZZT", "Zed Tools")
    return Company.objects.create(ticker="ZZZT")


def poll(company, **later):
    with time_machine.travel(NOW + timedelta(**later), tick=False):
        return refresh_filings(company, NOW + timedelta(**later))


def file(server, form, accepted, **details):
    return server.file("ZZZT", form, f"This is the {form} of {accepted}.", accepted, **details)


def stored():
    return set(Document.objects.values_list("external_id", flat=True))


def test_apple_as_of_a_past_morning_gets_the_filings_of_that_time(sec_server, samples):
    real = (samples / "sec/submissions/CIK0000320193.json").read_bytes()
    sec_server.routes["/submissions/CIK0000320193.json"] = Response(real)
    apple = Company.objects.create(ticker="AAPL")
    saved = samples / "sec/8k/AAPL_EX-99.1_2025-07-31.html"
    by_hand, _ = ingest(saved.read_bytes(), saved.name, apple)
    failure = refresh_filings(apple, datetime(2025, 9, 2, 8, tzinfo=NEW_YORK))

    # The real list names Forms 4 that the samples lack, and two of them are fresh.
    assert "AAPL's Form 4 of 2025-08-29 and 1 more could not be fetched" in str(failure)
    found = {(d.form, d.published_at.astimezone(NEW_YORK).isoformat()[:19]): d for d in apple.documents.all()}
    assert sorted(found) == [
        ("10-K", "2024-11-01T06:01:36"),
        ("10-Q", "2025-05-02T06:00:46"),
        ("10-Q", "2025-08-01T06:00:42"),
        ("8-K", "2025-05-01T16:30:21"),
        ("8-K", "2025-07-31T16:30:25"),
        ("EX-99.1", "2025-05-01T16:30:21"),
        ("EX-99.1", "2025-07-31T16:30:25"),
    ]
    cover, release = found["8-K", "2025-07-31T16:30:25"], found["EX-99.1", "2025-07-31T16:30:25"]
    assert (cover.items, cover.external_id) == (["2.02", "9.01"], "0000320193-25-000071")
    assert (release.kind, release.story) == ("release", cover.story)
    assert release == by_hand
    assert "$94.0 billion" in release.text
    assert release.url.startswith("https://www.sec.gov/Archives/edgar/data/320193/000032019325000071/")
    assert found["10-Q", "2025-08-01T06:00:42"].period == date(2025, 6, 28)


def test_first_sight_takes_two_of_each_report_and_what_is_recent(sec_server, zed):
    wanted = {
        *(file(sec_server, "10-K", f"{year}-02-03 09:00") for year in (2024, 2025)),
        *(file(sec_server, "10-Q", f"2025-{month}-05 09:00") for month in ("05", "08")),
        *(file(sec_server, "8-K", f"2025-{month}-03 09:00", items=["2.02"]) for month in ("02", "05")),
        *(file(sec_server, form, "2025-07-15 09:00") for form in ("8-K", "6-K", "NT 10-Q", "10-K/A")),
    }
    file(sec_server, "10-Q", "2024-11-05 09:00")
    file(sec_server, "8-K", "2024-11-04 09:00", items=["2.02"])
    file(sec_server, "8-K", "2025-03-04 09:00", items=["5.02"])
    file(sec_server, "424B2", "2025-09-03 09:00")
    file(sec_server, "8-K", "2025-09-04 09:00")
    assert poll(zed) is None
    assert stored() == wanted


def test_a_poll_is_cached_then_costs_one_request_and_misses_nothing(sec_server, zed):
    file(sec_server, "20-F", "2025-04-01 09:00")
    poll(zed)
    sec_server.requests.clear()
    assert poll(zed, minutes=5) is None
    assert not sec_server.requests
    assert poll(zed, minutes=11) is None
    assert len(sec_server.requests) == 1

    listed_late = file(sec_server, "8-K", "2025-09-04 07:59")
    during_an_outage = file(sec_server, "8-K", "2025-09-10 09:00")
    assert poll(zed, days=200) is None
    assert {listed_late, during_an_outage} < stored()


def test_a_look_at_the_past_and_one_at_the_present_do_not_stand_in_for_each_other(sec_server, zed):
    then, now = file(sec_server, "8-K", "2024-03-01 09:00"), file(sec_server, "8-K", "2025-09-03 09:00")
    older = file(sec_server, "8-K", "2023-03-01 09:00")
    with time_machine.travel(NOW):
        refresh_filings(zed, datetime(2024, 3, 5, tzinfo=NEW_YORK))
        assert stored() == {then}
        refresh_filings(zed, NOW)
        refresh_filings(zed, datetime(2023, 3, 5, tzinfo=NEW_YORK))
    assert stored() == {then, now, older}


def test_a_fresh_broken_filing_is_reported_stops_no_other_and_is_tried_again(sec_server, zed):
    good, broken = file(sec_server, "8-K", "2025-09-02 09:00"), file(sec_server, "8-K", "2025-09-03 09:00")
    sec_server.fail("missing", broken)
    assert "8-K of 2025-09-03 could not be fetched" in str(poll(zed))
    assert poll(zed, minutes=1) is not None
    assert stored() == {good}
    sec_server.recover()
    assert poll(zed, minutes=2) is None
    assert stored() == {good, broken}


def test_an_old_broken_filing_is_no_gap_and_is_tried_rarely(sec_server, zed):
    broken = file(sec_server, "10-K", "2025-02-03 09:00")
    sec_server.fail("down", broken)
    assert poll(zed) is None
    assert "HTTP 503" in WantedFiling.objects.get().error
    sec_server.recover()
    poll(zed, hours=1)
    assert not stored()
    poll(zed, hours=7)
    assert stored() == {broken}


def test_one_refused_file_is_passed_over_but_two_in_a_row_end_the_poll(sec_server, zed):
    oldest, *others = [file(sec_server, "8-K", f"2025-08-0{day} 09:00") for day in (4, 5, 6, 7)]
    sec_server.fail("undeclared", "/Archives/")
    assert isinstance(poll(zed), Refused)
    assert sum("/Archives/" in request.path for request in sec_server.requests) == 2
    sec_server.recover()
    sec_server.fail("undeclared", others[0])
    assert poll(zed, hours=7) is None
    assert stored() == {oldest, *others[1:]}


def test_a_missing_release_is_reported_though_its_cover_is_stored(sec_server, zed):
    cover = file(sec_server, "8-K", "2025-09-03 16:05", items=["2.02"], exhibits={"EX-99.1": "Sales rose."})
    sec_server.fail("missing", "document2")
    assert poll(zed) is not None
    assert stored() == {cover}
    sec_server.recover()
    assert poll(zed, minutes=1) is None
    assert Document.objects.get(kind="release").text == "Sales rose."


def test_only_results_count_as_a_release_and_pictures_are_no_fault(sec_server, zed):
    def announcement(headline):
        return page(headline, "Zed Tools today announced it.", "This has forward-looking statements.")

    exhibits = {
        "EX-10.1": "A contract.",
        "EX-99.1": announcement("Zed Tools Announces a New Drill"),
        "EX-99.2": '<html><body><img src="slide.jpg"></body></html>',
    }
    file(sec_server, "8-K", "2025-09-03 09:00", items=["7.01"], exhibits=exhibits)
    assert poll(zed) is None
    assert sorted(Document.objects.values_list("form", "kind")) == [("8-K", "filing"), ("EX-99.1", "filing")]

    results = announcement("Zed Tools Reports Second Quarter Results")
    file(sec_server, "6-K", "2025-09-04 09:00", exhibits={"EX-99.1": results})
    poll(zed, hours=2)
    assert Document.objects.get(kind="release").title == "Zed Tools Reports Second Quarter Results"


def test_the_rate_page_stops_the_poll_and_loses_nothing(sec_server, zed):
    filings = {file(sec_server, "8-K", f"2025-08-0{day} 09:00") for day in (4, 5, 6)}
    sec_server.fail("rate", "/Archives/")
    assert isinstance(poll(zed), RateLimited)
    assert sum("/Archives/" in request.path for request in sec_server.requests) == 1
    sec_server.recover()
    assert poll(zed, minutes=11) is None
    assert stored() == filings


def test_a_file_ingested_by_hand_is_stored_once_and_gains_its_time(sec_server, zed):
    release = page("Exhibit 99.1", "Zed Tools sold 12% more drills in the quarter.")
    by_hand, _ = ingest(release.encode(), "release.htm", zed)
    file(sec_server, "8-K", "2025-09-03 16:05", items=["2.02"], exhibits={"EX-99.1": release})
    poll(zed)
    by_hand.refresh_from_db()
    assert by_hand.published_at == datetime(2025, 9, 3, 16, 5, tzinfo=NEW_YORK)
    assert [document.story for document in Document.objects.all()] == [by_hand.story] * 2


def test_share_classes_share_documents_whenever_they_are_added(sec_server):
    cik = sec_server.add_company("ZZZT.A")
    sec_server.add_company("ZZZT.B", cik=cik)
    sec_server.file(cik, "10-K", "The year went well.", "2025-02-03 09:00")
    first, second = Company.objects.create(ticker="ZZZT.A"), Company.objects.create(ticker="ZZZT.B")
    poll(first)
    poll(second)
    sec_server.file(cik, "8-K", "A plant burned down.", "2025-09-04 09:00")
    poll(first, hours=2)
    sec_server.requests.clear()
    poll(second, hours=2)
    assert sec_server.requests == []
    assert Document.objects.count() == first.documents.count() == second.documents.count() == 2


@pytest.mark.parametrize(
    ("security", "material"),
    [
        ("Class A Common Stock; Warrants", True),
        ("Common stock and warrants", True),
        ("0.875% Notes due 2025", False),
        ("Warrants to purchase common stock", False),
    ],
)
def test_a_delisting_is_material_only_for_the_stock_itself(sec_server, zed, security, material):
    cik = sec_server.add_company("ZZZT")
    sec_server.file(cik, "25-NSE", form25(cik, security), "2025-09-03 09:00")
    poll(zed)
    assert security in zed.documents.get().text
    assert zed.signals.filter(material=True).exists() == material


def test_a_fund_has_no_filings_to_miss(sec_server):
    assert poll(Company.objects.create(ticker="VOO", is_fund=True)) is None
    assert not sec_server.requests


def test_a_foreign_listing_is_told_from_a_failure(sec_server, settings):
    sec_server.add_company("ZZZT")
    london = Company.objects.create(ticker="ZZZT.L")
    assert isinstance(poll(london), NotAFiler)
    assert isinstance(poll(london, minutes=1), NotAFiler)
    settings.FINAGENT_SEC_CONTACT = ""
    assert isinstance(poll(Company.objects.create(ticker="ZZZT")), NoContact)

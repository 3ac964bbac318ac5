import fcntl
import json
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from audit.base.days import NEW_YORK
from research.broker_accounts import hold_in_default_account
from research.errors import RateLimited, SourceError
from research.models import Company
from research.sec import edgar
from research.sec.filings import refresh_filings
from research.sec.listing import Filing, read_filings
from tests.support.commands import run_json
from tests.support.holdings import calm_closes
from tests.support.loopback import LoopbackServer, Response
from tests.support.sec import CONTACT


def test_tickers_are_found_in_one_download_that_names_the_owner(sec_server, samples):
    assert edgar.find_cik("AAPL") == (320193, "Apple Inc.")
    assert edgar.find_cik("BRK.B") == (1067983, "BERKSHIRE HATHAWAY INC")
    assert edgar.find_cik("VOD.L") is None
    assert [request.headers["User-Agent"] for request in sec_server.requests] == [CONTACT]


def test_company_facts_come_whole(sec_server, samples):
    assert "NetIncomeLoss" in edgar.company_facts(320193)["facts"]["us-gaap"]


@pytest.mark.parametrize("contact", ["", "Only A Name"])
def test_nothing_is_asked_without_a_contact(sec_server, settings, contact):
    settings.FINAGENT_SEC_CONTACT = contact
    with pytest.raises(edgar.NoContact, match="Set FINAGENT_SEC_CONTACT"):
        edgar.find_cik("AAPL")
    assert not sec_server.requests


def test_a_contact_may_have_accents(sec_server, settings):
    settings.FINAGENT_SEC_CONTACT = "Société Exemple owner@example.com"
    cik = sec_server.add_company("ZZZT", "Zed Tools")
    assert edgar.find_cik("ZZZT") == (cik, "Zed Tools")


def test_nothing_is_asked_offline(sec_server, settings):
    settings.FINAGENT_OFFLINE = True
    with pytest.raises(edgar.Unreachable, match="FINAGENT_OFFLINE"):
        edgar.company_facts(1)
    assert not sec_server.requests


@pytest.mark.parametrize(
    ("sample", "status", "error", "words"),
    [
        ("undeclared_automated_tool.html", 403, edgar.Refused, "Set FINAGENT_SEC_CONTACT"),
        ("undeclared_automated_tool.html", 200, edgar.Refused, "undeclared automated tool"),
        ("rate_exceeded.html", 403, RateLimited, "ten minutes"),
        ("rate_exceeded.html", 429, RateLimited, "ten minutes"),
        ("submissions_404.xml", 404, edgar.NotFound, "no list of filings for CIK 7"),
    ],
)
def test_the_real_error_replies_are_named(sec_server, samples, sample, status, error, words):
    sec_server.fail(Response((samples / "sec/errors" / sample).read_bytes(), status))
    with pytest.raises(error, match=words) as raised:
        edgar.list_filings(7, date(2025, 1, 1))
    assert "\n" not in str(raised.value)
    assert len(sec_server.requests) == 1


def test_after_the_rate_page_nothing_is_asked_for_ten_minutes(sec_server):
    cik = sec_server.add_company("ZZZT", facts={"facts": {}})
    sec_server.fail("rate")
    for _ in range(3):
        with pytest.raises(RateLimited):
            edgar.company_facts(cik)
    assert len(sec_server.requests) == 1
    sec_server.recover()
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert edgar.company_facts(cik) == {"facts": {}}


def test_the_rate_page_points_to_the_contact_unless_requests_were_just_answered(
    sec_server, yahoo_server, clock
):
    sec_server.add_company("ZZZT")
    for ticker in ("ZZZT", "SPY"):
        yahoo_server.serve_prices(ticker, calm_closes(), "2026-03-09")
    company = Company.objects.create(ticker="ZZZT")
    hold_in_default_account(company, None)
    sec_server.fail("rate")
    for at in ("09:00", "09:05", "09:15"):
        assert "Set FINAGENT_SEC_CONTACT" in str(refresh_filings(company, clock(f"2026-03-10T{at}")))
    assert "Set FINAGENT_SEC_CONTACT" in run_json("brief")[0]["reason"]

    sec_server.recover()
    assert refresh_filings(company, clock("2026-03-10T09:30")) is None
    clock("2026-03-10T09:31")
    sec_server.fail("rate")
    with pytest.raises(RateLimited, match="limit was passed"):
        edgar.company_facts(1)


def test_a_request_waits_while_another_process_has_the_turn(sec_server, home):
    cik = sec_server.add_company("ZZZT", facts={"facts": {}})
    edgar.company_facts(cik)
    with ThreadPoolExecutor() as threads:
        with (home / "run/sec-requests.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            asking = threads.submit(edgar.company_facts, cik)
            assert not wait([asking], timeout=0.3).done
        assert asking.result() == {"facts": {}}


def test_a_server_error_is_tried_twice(sec_server):
    sec_server.fail("down")
    with pytest.raises(SourceError, match="HTTP 503"):
        edgar.company_facts(1)
    assert len(sec_server.requests) == 2


def test_no_network_is_named(sec_server, settings):
    with LoopbackServer() as gone:
        settings.FINAGENT_SEC_URL = gone.url
    with pytest.raises(edgar.Unreachable, match="Check the network"):
        edgar.company_facts(1)


def test_a_silent_server_is_given_up_on(sec_server, settings):
    settings.FINAGENT_SEC_TIMEOUT_SECONDS = 0.05
    sec_server.routes["/files/company_tickers.json"] = lambda _: sec_server.closing.wait() and Response()
    with pytest.raises(edgar.Unreachable, match="in time"):
        edgar.find_cik("AAPL")


@pytest.mark.parametrize("reply", [{}, {"message": "Try again"}])
def test_a_ticker_list_with_no_company_is_a_failure_and_is_not_kept(sec_server, reply):
    cik = sec_server.add_company("ACME")
    sec_server.fail(Response(reply))
    with pytest.raises(SourceError, match="names no company"):
        edgar.find_cik("ACME")
    sec_server.recover()
    assert edgar.find_cik("ACME") == (cik, "ACME Inc.")


def test_a_page_in_place_of_json_is_not_kept(sec_server):
    cik = sec_server.add_company("ZZZT")
    sec_server.fail(Response("<html>Sign in to this network</html>"))
    with pytest.raises(SourceError, match="cannot be read"):
        edgar.find_cik("ZZZT")
    sec_server.recover()
    assert edgar.find_cik("ZZZT")[0] == cik


@pytest.mark.parametrize(
    ("cik", "accession", "in_new_york"),
    [
        # This list holds New York's clock: the filing's own header says 20220506183057.
        (320193, "0000320193-22-000061", "2022-05-06 18:30:57"),
        # These hold UTC.
        (1045810, "0001045810-25-000207", "2025-08-27 16:22:14"),
        (1318605, "0001628280-25-003063", "2025-01-29 20:42:33"),
    ],
)
def test_a_list_s_time_zone_is_worked_out(samples, cik, accession, in_new_york):
    real = json.loads((samples / f"sec/submissions/CIK{cik:010d}.json").read_bytes())
    times = {filing.accession: filing.accepted_at for filing in read_filings(cik, real["filings"]["recent"])}
    assert times[accession] == datetime.fromisoformat(in_new_york).replace(tzinfo=NEW_YORK)


def test_older_pages_are_fetched_only_for_an_older_date(sec_server, samples):
    for path in (samples / "sec/submissions").glob("CIK0001318605*"):
        sec_server.routes[f"/submissions/{path.name}"] = Response(path.read_bytes())
    recent = edgar.list_filings(1318605, date(2025, 1, 1)).filings
    assert len(sec_server.requests) == 1
    assert len(edgar.list_filings(1318605, date(2017, 1, 1)).filings) == len(recent) + 720


def test_a_real_index_page_gives_the_time_and_the_files(sec_server, samples):
    folder = "/Archives/edgar/data/796343/000079634323000044"
    real = (samples / "sec/8k/ADBE_8-K_2023-03-15_index.html").read_bytes()
    sec_server.routes[f"{folder}/0000796343-23-000044-index.html"] = Response(real)
    index = edgar.read_index(Filing(796343, "0000796343-23-000044", "8-K", timezone.now()))
    assert index.accepted_at == datetime(2023, 3, 15, 16, 6, 36, tzinfo=NEW_YORK)
    assert [(file.type, file.path) for file in index.files[:2]] == [
        ("8-K", f"{folder}/adbe-20230315.htm"),
        ("EX-99.1", f"{folder}/adbeex991q123.htm"),
    ]


@pytest.mark.parametrize("page", ["<html><body>Sign in to this network</html>", "<table class=tableFile>"])
def test_a_page_in_place_of_the_index_is_named(sec_server, page):
    sec_server.fail(Response(page))
    with pytest.raises(SourceError, match="lists no document"):
        edgar.read_index(Filing(7, "0000000007-26-000001", "8-K", timezone.now()))


def test_a_reply_past_the_size_limit_is_dropped(sec_server, monkeypatch):
    cik = sec_server.add_company("ZZZT", facts={"facts": {"padding": "x" * 2000}})
    monkeypatch.setattr(edgar, "MAX_BYTES", 1000)
    with pytest.raises(SourceError, match="too large"):
        edgar.company_facts(cik)

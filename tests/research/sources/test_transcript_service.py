from datetime import date, timedelta

import pytest
import time_machine
from django.utils import timezone

from audit.base.days import new_york_day
from audit.models import Event
from finagent.doctor import services
from finagent.doctor.machine import Skipped
from research.comparisons import comparison_findings
from research.documents.store import store_document
from research.errors import SourceError
from research.financials.as_of import figures_as_of
from research.models import Document, FilingCursor
from research.parsed import Arrival, ParsedDocument
from research.sources import alpha_vantage
from research.sources.alpha_vantage import fiscal_quarter
from tests.research.sources.publishing import poll
from tests.support import holdings
from tests.support.commands import run_json
from tests.support.loopback import Response

EARNINGS = {
    "annualEarnings": [{"fiscalDateEnding": end} for end in ("2025-06-30", "2024-09-30", "2023-09-30")],
    "quarterlyEarnings": [
        {"fiscalDateEnding": "2025-06-30", "reportedDate": "2025-07-31", "reportedEPS": "1.57"},
        {"fiscalDateEnding": "2025-03-31", "reportedDate": "2025-05-01", "reportedEPS": "1.65"},
    ],
}
TURNS = [
    {"speaker": "Operator", "title": "Operator", "content": "Welcome.", "sentiment": "0.0"},
    {"speaker": "Speaker 1", "title": "CFO", "content": "Revenue grew 10%.", "sentiment": "0.7"},
    {"speaker": "Speaker 2", "title": "Analyst", "content": "Will margins fall?", "sentiment": "0.1"},
]


@pytest.fixture
def clock():
    with time_machine.travel("2025-08-01T12:00Z") as clock:
        yield clock


@pytest.fixture
def replies(online, web_server, settings, monkeypatch, clock):
    settings.ALPHAVANTAGE_API_KEY, settings.ALPHAVANTAGE_BASE_URL = "hush", web_server.url
    monkeypatch.setattr(alpha_vantage, "SECONDS_BETWEEN_REQUESTS", 0)
    replies = {"EARNINGS": EARNINGS, "EARNINGS_CALL_TRANSCRIPT": {"transcript": TURNS}}
    web_server.routes["/query"] = lambda request: Response(replies[request.query["function"]])
    return replies


def poll_each():
    return [source.poll() for source in alpha_vantage.sources(timezone.now(), eager=True)]


@pytest.mark.parametrize(
    ("period", "year_end", "quarter"),
    [
        ("2025-03-31", 12, "2025Q1"),
        ("2025-12-31", 12, "2025Q4"),
        ("2024-12-31", 9, "2025Q1"),
        ("2023-07-01", 9, "2023Q3"),
        ("2025-04-30", 1, "2026Q1"),
        ("2025-06-30", 6, "2025Q4"),
    ],
)
def test_quarters_are_fiscal(period, year_end, quarter):
    assert fiscal_quarter(date.fromisoformat(period), year_end) == quarter


def test_the_latest_call_is_stored_with_its_date_and_speakers(replies, web_server, hold):
    hold("AAPL"), hold("VOO", is_fund=True)
    assert poll(alpha_vantage).errors == ()
    asked = {"function": "EARNINGS_CALL_TRANSCRIPT", "symbol": "AAPL", "quarter": "2025Q3", "apikey": "hush"}
    assert web_server.requests[-1].query == asked
    call = Document.objects.get(companies__ticker="AAPL", kind="transcript")
    assert new_york_day(call.published_at) == date(2025, 7, 31)
    assert call.part_at(call.text.index("Revenue grew")).role == "management"
    assert call.part_at(call.text.index("Will margins")).role == "analyst"


def test_nothing_is_asked_between_calls(replies, web_server, hold, clock):
    hold("AAPL")
    poll_each()
    clock.shift(timedelta(days=60))
    poll_each()
    assert len(web_server.requests) == 2
    clock.shift(timedelta(days=15))
    poll_each(), poll_each()
    assert [request.query["function"] for request in web_server.requests[2:]] == ["EARNINGS"]


def test_a_late_transcript_is_asked_for_once_a_day(replies, web_server, hold, clock):
    hold("AAPL")
    replies["EARNINGS_CALL_TRANSCRIPT"] = {"transcript": []}
    poll_each(), poll_each()
    replies["EARNINGS_CALL_TRANSCRIPT"] = {"transcript": TURNS}
    clock.shift(timedelta(hours=25))
    poll_each()
    assert (len(web_server.requests), Document.objects.count()) == (3, 1)


def test_fifteen_holdings_stay_within_the_quota_and_all_get_a_turn(replies, web_server, hold, clock):
    for letter in "ABCDEFGHIJKLMNO":
        hold(letter * 4)
    outcomes = poll_each() + poll_each()
    assert len(web_server.requests) == 24
    assert sum("used up" in "".join(outcome.notes) for outcome in outcomes[:15]) == 3
    clock.shift(timedelta(hours=25))
    poll_each()
    assert len(web_server.requests) == 30


def test_a_refusal_is_shown_without_the_key_and_not_retried_at_once(replies, web_server, hold):
    hold("AAPL"), hold("MSFT")
    replies["EARNINGS"] = {"Information": "Your API key hush has met the rate limit of 25 requests per day."}
    errors = [outcome.errors[0] for outcome in poll_each() + poll_each()]
    assert all("rate limit" in error and "hush" not in error for error in errors)
    assert len(web_server.requests) == 1
    assert "hush" not in str(list(Event.objects.values("payload")))


def test_with_no_key_there_is_no_such_source(hold, settings):
    settings.ALPHAVANTAGE_API_KEY = ""
    hold("AAPL")
    assert poll_each() == []


def report_results(company):
    text = f"Item 2.02. {company.ticker} furnishes its release of {timezone.now()}."
    filed = {"form": "8-K", "items": ("2.02",), "published_at": timezone.now(), "arrival": Arrival.SEC}
    store_document(ParsedDocument("filing", "8-K", text, **filed), [company])


def test_a_holding_that_has_just_reported_goes_first(replies, web_server, hold, settings):
    settings.FINAGENT_TRANSCRIPT_REQUESTS_A_DAY = 2
    hold("AAAA"), report_results(hold("ZZZZ"))
    poll_each()
    assert {request.query["symbol"] for request in web_server.requests} == {"ZZZZ"}


def test_after_results_it_is_asked_again_that_day_until_the_call_comes(replies, web_server, hold, clock):
    company = hold("AAPL")
    replies["EARNINGS"] = {**EARNINGS, "quarterlyEarnings": EARNINGS["quarterlyEarnings"][1:]}
    poll_each()
    replies["EARNINGS_CALL_TRANSCRIPT"] = {"transcript": []}
    clock.shift(timedelta(minutes=5))
    report_results(company)
    asked = {}
    for hour in range(24):
        web_server.requests.clear()
        if hour == 2:
            replies["EARNINGS"] = EARNINGS
        if hour == 5:
            replies["EARNINGS_CALL_TRANSCRIPT"] = {"transcript": TURNS[1:]}
        poll_each()
        if web_server.requests:
            asked[hour] = [request.query.get("quarter", "which") for request in web_server.requests]
        clock.shift(timedelta(hours=1))
    assert asked == {0: ["which"], 3: ["which", "2025Q3"], 6: ["2025Q3"]}
    assert Document.objects.filter(kind="transcript").count() == 2


def test_a_filer_s_requests_are_saved_for_its_results_day(replies, web_server, hold, clock):
    FilingCursor.objects.create(company=hold("AAPL"), checked_to=timezone.now())
    poll_each()
    clock.shift(timedelta(days=90))
    poll_each()
    assert len(web_server.requests) == 2
    clock.shift(timedelta(days=10))
    poll_each()
    assert len(web_server.requests) == 3


def test_results_without_their_call_say_so_until_it_is_stored(replies, hold, settings):
    def call_gaps():
        gaps = comparison_findings(figures_as_of(company, timezone.now())).gaps
        return [gap for gap in gaps if gap.startswith("Earnings call")]

    company = hold("AAPL")
    assert not call_gaps()
    report_results(company)
    missing = "Earnings call: none was read with the results of 2025-08-01."
    assert call_gaps() == [f"{missing} No transcript has arrived."]
    settings.ALPHAVANTAGE_API_KEY = ""
    assert call_gaps() == [f"{missing} Transcripts need a free Alpha Vantage key: run `finagent init`."]
    settings.ALPHAVANTAGE_API_KEY = "hush"
    poll_each()
    assert not call_gaps()


def test_a_call_that_repeats_no_figure_is_not_missing(clock):
    company = holdings.hold()
    report_results(company)
    words = "Operator: Welcome to the Acme earnings call.\nChief Executive Officer: Orders were slow."
    holdings.publish(company, words, timezone.now(), "transcript")
    (briefing,) = run_json("brief")
    assert "Earnings call" not in " ".join(briefing["gaps"])


def test_a_results_briefing_names_the_missing_call(clock):
    report_results(holdings.hold())
    (briefing,) = run_json("brief")
    assert briefing["call"] and "Earnings call: none was read" in " ".join(briefing["gaps"])


def test_doctor_tries_the_key_with_one_request(replies, settings):
    assert services.transcripts() == "It sent a call of 3 turns. Requests left today: 24."
    replies["EARNINGS_CALL_TRANSCRIPT"] = {"Error Message": "the parameter apikey is invalid or missing."}
    with pytest.raises(SourceError, match="apikey is invalid"):
        services.transcripts()
    settings.ALPHAVANTAGE_API_KEY = ""
    with pytest.raises(Skipped, match="finagent init"):
        services.transcripts()

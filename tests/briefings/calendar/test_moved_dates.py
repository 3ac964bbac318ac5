"""Dates that are moved, called off or unsure, in the command and in the iCalendar file."""

from datetime import date, timedelta

import pytest
from icalendar import Calendar

from research.documents.stated_events import add_events
from research.events.event import DateStatus, Event, Quote, Term
from research.models import DateReading
from tests.briefings.calendar.conftest import store_results_date
from tests.support.commands import run_json, run_text
from tests.support.holdings import publish

MEETING = "The special meeting of Acme Sensors will be held on November 12, 2025."
MOVED = "The special meeting of Acme Sensors has been postponed to December 9, 2025."


@pytest.fixture
def say(acme, now):
    """Publishes each text a minute after the last, as an 8-K unless it is told otherwise."""
    times = (now - timedelta(minutes=minutes) for minutes in range(60, 0, -1))
    return lambda text, kind="filing": publish(
        acme, text, next(times), kind, form="8-K" if kind == "filing" else ""
    )


def dates():
    return [
        f"{row['date'][5:]} {row['kind']}{'?' if row['estimated'] else ''}" for row in run_json("calendar")
    ]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([MOVED], ["12-09 vote"]),
        (["The special meeting has been postponed indefinitely."], []),
        (["The special meeting of November 12, 2025 has been cancelled."], []),
        (["The annual meeting has been postponed."], ["11-12 vote"]),
        ([f"Acme Postpones Special Meeting\n{MOVED}\nIt has postponed the special meeting."], ["12-09 vote"]),
        ([MOVED, "As announced, the special meeting was postponed."], ["12-09 vote?"]),
        ([MOVED, "The special meeting has been postponed indefinitely."], []),
        (["Proposals for the annual meeting must be received by December 1, 2025."], ["11-12 vote"]),
    ],
)
def test_a_later_filing_moves_a_meeting_or_calls_it_off(say, later, expected):
    for text in (MEETING, *later):
        say(text)
    assert dates() == expected


def test_the_press_casts_doubt_on_the_companys_date_and_cannot_bring_an_old_one_back(say):
    say(MEETING), say(MOVED, "news")
    assert dates() == ["11-12 vote?", "12-09 vote?"]
    assert "Meeting or vote (tentative)" in run_text("calendar")
    say("The special meeting of November 12, 2025 is postponed to December 9, 2025.")
    say(f"Investors wait. {MEETING}", "news")
    assert dates() == ["12-09 vote"]


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (
            "Acme will announce the results of the tender offer on October 27, 2025.",
            "filing",
            ["10-27 announcement", "11-04 results"],
        ),
        (
            "Acme expects to report its quarterly results on October 27, 2025.",
            "filing",
            ["10-27 results?", "11-04 results"],
        ),
        ("Acme Sensors will report its quarterly results on October 27, 2025.", "news", ["11-04 results"]),
        ("Acme will report its quarterly results on October 27, 2025.", "filing", ["10-27 results"]),
        ("The earnings call set for November 4, 2025 has been postponed.", "filing", []),
        ("Acme will postpone its earnings call.", "filing", ["11-04 results?"]),
    ],
)
def test_only_a_sure_date_displaces_the_results_date(acme, now, say, text, kind, expected):
    store_results_date(acme, date(2025, 11, 4), now - timedelta(days=2))
    say(text, kind)
    assert dates() == expected


def test_a_models_terms_come_before_the_rules_guesses(acme, say):
    say(MEETING)
    words = "Holders now gather on December 9, 2025 instead."
    document = say(f"{words} The annual meeting is on December 2, 2025. Trial is set for March 9, 2026.")
    quote = Quote(words, (0, len(words)))
    terms = (
        Term("vote", quote, status=DateStatus.POSTPONED),
        Term("vote", quote, day=date(2025, 12, 9)),
        Term("closing", quote, words="the first half of 2026", status=DateStatus.EXPECTED),
    )
    add_events(document, acme, [Event("takeover", terms=terms)], "a model")
    assert dates() == ["12-09 vote", "03-09 trial"]


def test_what_older_rules_read_is_read_again(acme, say):
    old = [["2025-11-12", "vote", 0, len(MOVED), MOVED]]
    DateReading.objects.create(document=say(MOVED), company=acme, last_day=date(2025, 11, 12), events=old)
    assert dates() == ["12-09 vote"]


def test_a_new_file_moves_and_cancels_what_an_earlier_one_gave(acme, now, say, tmp_path):
    def export(*options):
        run_text("calendar", "--ics", tmp_path / "dates.ics", *options)
        events = Calendar.from_ical((tmp_path / "dates.ics").read_bytes()).walk("VEVENT")
        return {
            e["uid"].split("@")[0]: (f"{e['dtstart'].dt:%m-%d}", e["sequence"], e["status"]) for e in events
        }

    meeting, results = "ACME-vote-2025-11-12", "ACME-results-2025Q4"
    store_results_date(acme, date(2025, 10, 28), now, estimated=True)
    say(MEETING)
    assert export() == export() == {results: ("10-28", 1, "TENTATIVE"), meeting: ("11-12", 1, "CONFIRMED")}
    say(f"{MOVED}\nAcme will report its quarterly results on November 4, 2025.")
    assert export("--days", 30) == {results: ("11-04", 2, "CONFIRMED"), meeting: ("12-09", 2, "CONFIRMED")}
    say("The special meeting has been cancelled.")
    assert export() == export() == {results: ("11-04", 2, "CONFIRMED"), meeting: ("12-09", 3, "CANCELLED")}

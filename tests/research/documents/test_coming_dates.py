from datetime import date

import pytest

from research.documents.rules.dates import date_terms
from research.events.event import Quote

PUBLISHED = date(2025, 11, 5)


def dated_events(sentence, published):
    """The dates that hold."""
    terms = date_terms(Quote(sentence), published)
    return {term.name: term.day for term in terms if term.status in ("set", "expected")}


@pytest.mark.parametrize(
    ("sentence", "kind", "day"),
    [
        ("A jury trial is set to begin on March 9, 2026.", "trial", "2026-03-09"),
        (
            "The trial, previously set for December 1, 2025, will now begin on April 6, 2026.",
            "trial",
            "2026-04-06",
        ),
        ("The court moved the hearing date from Dec. 1, 2025 to Jan. 12, 2026.", "trial", "2026-01-12"),
        ("A special meeting will be held on 12 December 2025 to approve the merger.", "vote", "2025-12-12"),
        ("The FDA has assigned a PDUFA date of February 28, 2026.", "decision", "2026-02-28"),
        ("Acme has until May 4, 2026 to regain compliance.", "deadline", "2026-05-04"),
        ("The tender offer will expire at midnight on November 20, 2025.", "deadline", "2025-11-20"),
        ("The spin-off is expected to be completed on January 2, 2026.", "closing", "2026-01-02"),
        ("We will host an Investor Day on December 9th.", "investor_day", "2025-12-09"),
        ("Our earnings call for the fourth quarter is scheduled for February 4.", "results", "2026-02-04"),
        (
            "Acme will report results for the quarter ending December 31, 2025 on Tuesday, January 27, 2026.",
            "results",
            "2026-01-27",
        ),
        (
            "The dividend is payable on December 15, 2025 to holders of record on December 1, 2025.",
            "dividend_record",
            "2025-12-01",
        ),
    ],
)
def test_a_coming_event_is_found_with_its_own_date(sentence, kind, day):
    assert dated_events(sentence, PUBLISHED) == {kind: date.fromisoformat(day)}


@pytest.mark.parametrize(
    "sentence",
    [
        "A hearing was held on October 1, 2025.",
        "The annual meeting took place on May 14.",
        "The trial that was set for March 9, 2026 has been vacated.",
        "The Phase 3 trial will begin on January 5, 2026.",
        "A replay of the earnings call will be available until December 5, 2025.",
        "The lease expires on June 30, 2027.",
        "The deadline to seek appointment as lead plaintiff is December 8, 2025.",
        "Holders of record on November 20, 2025 may vote at the special meeting.",
        "The trial is scheduled for February 30, 2026.",
        "The trial is scheduled for March 2026.",
    ],
)
def test_past_dates_small_print_and_other_trials_are_no_events(sentence):
    assert dated_events(sentence, PUBLISHED) == {}


@pytest.mark.parametrize(
    ("what", "kinds"),
    [
        ("topline results of its Phase 3 trial", ["announcement"]),
        ("the results of the tender offer", ["announcement"]),
        ("the results", []),
    ],
)
def test_other_results_give_no_date_for_the_quarters(what, kinds):
    assert list(dated_events(f"Acme will announce {what} on March 3, 2026.", date(2026, 2, 1))) == kinds


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "The special meeting scheduled for December 1, 2025 has been postponed to January 6, 2026.",
            "vote: postponed 12-01, set 01-06",
        ),
        (
            "Acme postponed its annual meeting, which was to be held on December 1, 2025, until January 6.",
            "vote: postponed 12-01, set 01-06",
        ),
        (
            "The special meeting was convened and adjourned until 10:00 a.m. Eastern on January 6, 2026.",
            "vote: postponed, set 01-06",
        ),
        ("The annual meeting has been rescheduled for January 6, 2026.", "vote: postponed, set 01-06"),
        ("The special meeting set for December 1, 2025 is postponed indefinitely.", "vote: postponed 12-01"),
        ("Acme Announces Postponement of Special Meeting", "vote: postponed"),
        (
            "Acme has cancelled its Investor Day, planned for December 9, 2025.",
            "investor_day: cancelled 12-09",
        ),
        ("The meeting of stockholders has been changed to January 6, 2026.", "vote: postponed, set 01-06"),
        ("Acme is rescheduling its earnings call to November 20, 2025.", "results: postponed, set 11-20"),
        ("The special meeting will not be held.", "vote: cancelled"),
        ("Acme will postpone its third quarter earnings call.", "results: postponed"),
        ("Bolt has extended its tender offer to December 12, 2025.", "deadline: postponed, set 12-12"),
        (
            "The FDA extended the PDUFA date from December 1, 2025 to March 1, 2026.",
            "decision: postponed 12-01, set 03-01",
        ),
        ("The merger is expected to close on January 2, 2026.", "closing: expected 01-02"),
        ("The offer will expire on December 1, 2025, unless it is extended.", "deadline: set 12-01"),
        ("The special meeting, which may be adjourned, will be held on December 1, 2025.", "vote: set 12-01"),
        ("The annual meeting on December 1, 2025 has been moved online.", "vote: set 12-01"),
    ],
)
def test_a_date_is_set_expected_moved_or_called_off(sentence, expected):
    terms = date_terms(Quote(sentence), PUBLISHED)
    said = ", ".join(f"{term.status} {term.day:%m-%d}" if term.day else term.status for term in terms)
    assert f"{'/'.join({term.name for term in terms})}: {said}" == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "Proposals for the annual meeting must be received by December 12, 2025.",
        "The deadline for nominations at the 2026 annual meeting is January 9, 2026.",
        "To be considered at the annual meeting, proposals are due by December 12, 2025.",
        "Holders are asked to approve the adjournment of the special meeting.",
        "If too few attend, the special meeting will be adjourned.",
        "The special meeting will not be held in person.",
        "After the special meeting, each of the shares will be cancelled.",
        "The Phase 3 trial has been delayed.",
    ],
)
def test_a_deadline_for_proposals_and_what_only_might_move_say_nothing(sentence):
    assert date_terms(Quote(sentence), PUBLISHED) == []

from datetime import timedelta

import pytest
from django.utils import timezone

from briefings.models import Briefing
from debate.models import Debate, Tripwire
from tests.support.commands import run_json
from tests.support.holdings import hold
from tests.support.pages import parsed, words
from tests.support.panel import opinion, role_of
from tests.support.releases import publish_results

MINDS = {
    "bull": "Cloud growth falling below 10% next quarter.",
    "fundamentals": "Cloud growth below 10%",
    "bear": "Gross margin above 45%.",
    "market": "Price above 20",
    "risk": "A lawsuit.",
}


@pytest.fixture
def first(panel):
    company = hold()
    publish_results(company, ended=timezone.now().date() - timedelta(days=100))
    panel.everyone(lambda asked: opinion(asked) | {"would_change_mind": MINDS[role_of(asked)]})
    run_json("brief", "ACME")
    return Briefing.objects.get(outcome="briefed")


def section_after(first, **figures):
    publish_results(first.debate.company, ended=timezone.now().date() - timedelta(days=9), **figures)
    run_json("brief", "ACME")
    sections = Briefing.objects.latest("pk").composition().sections
    return next(section for section in sections if section.title == "What they were watching")


def test_the_next_briefing_says_what_happened_and_what_did_not(first):
    section = section_after(first, cloud=(260, 250))
    happened, waiting = (line.text for line in section.lines)
    assert happened.startswith(
        "The bull and fundamentals analysts would think again on “Cloud revenue growth below 10%”. "
        "That happened: it was 4.0%"
    )
    assert waiting.endswith("“gross margin above 45%”. That has not happened: it is 40.0%.")
    assert section.name == "happened"


def test_conditions_that_have_not_happened_stay_off_the_push(first):
    assert section_after(first, cloud=(301, 250)).name == "still_watched"


def test_one_tap_makes_a_condition_the_owners_tripwire(first, owner_client):
    page = owner_client.get(first.get_absolute_url())
    form = parsed(page).css("#watched + ul form")[-1]
    owner_client.post(form.attributes["action"], {"add": form.css_first("button").attributes["value"]})
    assert str(Tripwire.objects.get()) == "Cloud revenue growth below 10%"
    assert "Your tripwire" in words(owner_client.get(first.get_absolute_url()), "#watched + ul")


def test_the_command_lists_only_conditions_that_code_can_watch_and_that_do_not_hold_yet(first):
    assert [(row["condition"], row["value"]) for row in run_json("thesis", "show", "ACME")["watched"]] == [
        ("gross margin above 45%", "40.0%"),
        ("Cloud revenue growth below 10%", "20.0%"),
    ]


def test_a_quiet_look_evaluates_a_condition_that_moves_between_reports(panel):
    hold()
    panel.everyone(lambda asked: opinion(asked) | {"would_change_mind": "Weight below 60%"})
    run_json("brief", "ACME", "--force")
    hold("OTHER", "Other Inc.")

    run_json("brief")

    assert Debate.objects.count() == 1
    (watched,) = run_json("thesis", "show", "ACME")["watched"]
    assert (watched["condition"], watched["value"]) == ("weight below 60%", "50.0%")

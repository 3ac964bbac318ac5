from datetime import timedelta

import time_machine
from django.utils import timezone

from audit.pause import pause
from briefings.notifications.red_flags import queue_notices
from finagent.models import Tick
from research.portfolio.holdings import set_quantities
from tests.support.commands import run_json
from tests.support.holdings import hold, publish
from tests.support.pages import parsed, words


def test_with_no_holdings_it_says_what_to_do(owner_client):
    response = owner_client.get("/")
    assert words(response, "h1") == "No holdings yet"
    assert parsed(response).css_first("main a").attributes["href"] == "/portfolio/"


def test_nothing_needs_you_only_when_every_holding_was_seen(owner_client):
    hold()
    run_json("brief")
    assert words(owner_client.get("/"), "h1") == "Nothing needs you"

    set_quantities({"NEW": None, "NEWER": None}, "hand")
    response = owner_client.get("/")
    assert words(response, "h1") == "2 holdings were not checked"
    assert words(response, "#not_checked + ul li") == "NEW NEWER It has not been looked at yet."
    assert "$0.00 of $2.00" in words(response)


def test_an_old_quiet_check_is_not_shown_as_quiet(owner_client):
    hold()
    run_json("brief")
    with time_machine.travel(timezone.now() + timedelta(days=7)):
        assert words(owner_client.get("/"), "h1") == "1 holding was not checked"


def test_an_unjudged_briefing_is_one_tap_away_and_says_so(owner_client, briefing):
    response = owner_client.get("/")
    assert (
        parsed(response).css_first("#briefed + article .more").attributes["href"]
        == briefing.get_absolute_url()
    )
    assert "Rules only, no model" in words(response, "#briefed + article")


def test_a_pause_a_stopped_service_and_a_red_flag_are_shown(owner_client):
    company = hold()
    run_json("brief")
    pause("on holiday")
    Tick.objects.create(at=timezone.now() - timedelta(hours=5), finished_at=timezone.now(), open=False)
    publish(company, "The auditor resigned.", kind="filing", form="8-K", items=("4.01",))
    queue_notices(timezone.now())
    response = owner_client.get("/")
    assert words(response, "h1") == "1 holding needs you"
    assert "Red flag: auditor change" in words(response, "article")
    for expected in ("on holiday", "There has been no tick since"):
        assert expected in words(response, ".notice")

"""A briefing stays on Today until it is read, and no longer."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from briefings.models import Briefing
from debate.models import HoldingEvent
from tests.support.commands import run_json
from tests.support.pages import parsed, words
from tests.support.weeks import START, file_8k, hold_through, tick


@pytest.fixture
def briefing(clock):
    clock(START)
    file_8k(hold_through("2026-03-09"), "2026-03-02T06:00", "2.02")
    tick(clock, START)
    return Briefing.objects.get()


def dismiss(client, briefing):
    fields = parsed(client.get("/")).css("article input[type=hidden]")
    client.post("/dismiss/", {field.attributes["name"]: field.attributes["value"] for field in fields})


@pytest.mark.parametrize(
    "read",
    [
        lambda client, briefing: client.get(briefing.get_absolute_url()),
        lambda client, briefing: client.post(f"{briefing.get_absolute_url()}feedback/", {"rating": "noise"}),
        dismiss,
    ],
    ids=["opened", "rated", "dismissed"],
)
def test_it_stays_until_read(read, briefing, clock, owner_client):
    assert run_json("morning")["unjudged"] == ["ACME"]
    tick(clock, "2026-03-09T07:00")
    assert run_json("morning")["quiet"] == ["ACME"]
    assert words(owner_client.get("/"), "h1") == "1 holding needs you"
    read(owner_client, briefing)
    assert words(owner_client.get("/"), "h1") == "Nothing needs you"


def test_after_months_unread_the_facts_leave_today_and_the_briefing_stays(briefing, owner_client):
    def facts():
        return parsed(owner_client.get("/")).css("article input[name=event]")

    long_ago = timezone.now() - timedelta(days=101)
    HoldingEvent.objects.update(found_at=long_ago)
    assert len(facts()) == 1  # However old, it had not been told.
    HoldingEvent.objects.update(told_at=long_ago)
    assert facts() == []
    assert briefing.get_absolute_url() in owner_client.get("/").text


def test_what_a_reviewer_sees_is_neither_told_nor_read(briefing):
    reviewer = Client()
    reviewer.force_login(User.objects.create_user("reviewer"))
    for path in ("/", "/holdings/ACME/", briefing.get_absolute_url()):
        assert "results" in words(reviewer.get(path))
    assert HoldingEvent.objects.values_list("told_at", "read_at").get() == (None, None)

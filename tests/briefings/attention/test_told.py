"""Events and calls are told when their words reach the owner, and Today shows what stands now."""

import json

import pytest
from django_celery_beat.models import PeriodicTask

from audit.pause import pause
from briefings.models import Briefing, Delivery
from briefings.notifications.outbox import deliver_due
from debate.models import HoldingEvent
from finagent.service import beat
from research.broker_accounts import hold_in_default_account
from tests.briefings.looks import held
from tests.support.commands import run_json, run_text
from tests.support.holdings import hold_with_results
from tests.support.pages import parsed, words
from tests.support.panel import scores
from tests.support.phones import Ntfy
from tests.support.weeks import START, file_8k, hold_through, tick

EIGHT = ["ACME", "BOLT", "CORE", "DYNE", "EAST", "FERN", "GLOW", "HALO"]


class Chat(Ntfy):
    """A Rocket.Chat webhook, which takes 1,000 characters."""

    @property
    def apprise_url(self):
        return f"rocket://web/hook@127.0.0.1:{self.port}/?mode=webhook"

    @property
    def texts(self):
        """Without Markdown's escapes."""
        return [json.loads(request.body)["text"].replace("\\", "") for request in self.requests]


@pytest.fixture
def chat(settings):
    with Chat() as server:
        settings.FINAGENT_NOTIFY_URLS = server.apprise_url
        yield server


@pytest.fixture
def eight_results(clock):
    clock(START)
    for ticker in EIGHT:
        hold_with_results(ticker, f"{ticker.title()} Sensors Inc.")
    held("BARE")
    tick(clock, START)


def told():
    return sorted(set(HoldingEvent.objects.exclude(told_at=None).values_list("company__ticker", flat=True)))


def stated_in(note):
    return [ticker for ticker in EIGHT if f"\n{ticker}, Mar 2: " in note]


def test_a_note_fits_its_channel_with_failures_first_and_the_rest_is_told_next(chat, eight_results, clock):
    tick(clock, "2026-03-02T08:30")
    [note] = chat.texts
    first = stated_in(note)
    rest = [ticker for ticker in EIGHT if ticker not in first]
    assert len(json.loads(chat.requests[0].body)["text"]) <= 1000 and "…" not in note and first and rest
    assert note.splitlines()[1] == "Not checked: BARE (no current price)."
    assert set(note.splitlines()[-1].removeprefix("More on Today: ")[:-1].split(", ")) == set(rest)
    assert told() == first

    for day in (3, 4):
        tick(clock, f"2026-03-0{day}T08:30")
    assert sorted(ticker for note in chat.texts for ticker in stated_in(note)) == told() == EIGHT


@pytest.mark.parametrize("status", [200, 500])
def test_with_two_channels_what_either_carried_is_told(status, ntfy, chat, eight_results, clock, settings):
    settings.FINAGENT_NOTIFY_URLS = f"{ntfy.apprise_url} {chat.apprise_url}"
    ntfy.status = status
    tick(clock, "2026-03-02T08:30")
    short, whole = stated_in(chat.texts[0]), stated_in(ntfy.pushes[0].body)
    assert short != whole == EIGHT
    assert told() == (whole if status == 200 else short)


def test_mentions_that_a_note_only_counts_are_named_in_the_next(ntfy, clock):
    clock(START)
    for ticker in EIGHT[:5]:
        file_8k(hold_through("2026-03-04", ticker), "2026-03-02T06:00", "2.03")
    tick(clock, "2026-03-02T08:30")
    assert "And 2 more on Today." in ntfy.pushes[0].body and len(told()) == 3
    tick(clock, "2026-03-03T08:30")
    assert ntfy.pushes[1].body.count("Also ") == 2 and told() == EIGHT[:5]


def test_an_event_that_a_briefings_push_left_out_is_told_by_the_note(panel, ntfy, clock):
    clock(START)
    company = hold_through("2026-03-04")
    for day, item in (("02-25", "2.01"), ("02-26", "2.06"), ("03-02", "1.05")):
        file_8k(company, f"2026-{day}T06:00", item)
    tick(clock, START)
    [push] = ntfy.pushes
    said = {event.fact.text in push.body: event.told_by for event in HoldingEvent.objects.all()}
    assert said == {True: "push", False: ""}
    tick(clock, "2026-03-02T08:30")
    assert sorted(HoldingEvent.objects.values_list("told_by", flat=True)) == ["note", "push", "push"]


def test_results_are_told_by_the_line_on_their_figures(panel, ntfy, clock):
    hold_with_results(at=clock(START))
    tick(clock, START)
    assert HoldingEvent.objects.get(kind="earnings").told_by == "push"


@pytest.mark.parametrize(
    ("seen_on", "outcome"),
    [
        ("nothing", "briefed"),
        ("phone", "quiet"),
        ("/", "quiet"),
        ("/holdings/ACME/", "quiet"),
        ("morning", "quiet"),
    ],
)
def test_a_call_is_a_repeat_only_if_it_reached_the_owner(seen_on, outcome, panel, ntfy, clock, owner_client):
    clock(START)
    file_8k(hold_through("2026-03-06"), "2026-03-02T06:00", "2.01")
    ntfy.status = 200 if seen_on == "phone" else 500
    tick(clock, START)
    deliver_due(clock("2026-03-05T07:00"))
    assert Delivery.objects.get().state == ("sent" if seen_on == "phone" else "expired")
    if seen_on == "morning":
        assert "The call: strong bullish." in run_text("morning")
    elif seen_on.startswith("/"):
        assert "Strong bullish" in words(owner_client.get(seen_on))
    assert run_json("brief", "ACME")[0]["outcome"] == outcome


@pytest.fixture
def bullish(panel, clock):
    """A holding with an unread, strongly bullish briefing."""
    clock(START)
    company = hold_through("2026-03-06")
    file_8k(company, "2026-03-02T06:00", "2.01")
    tick(clock, START)
    assert Briefing.objects.get().outcome == "briefed"
    return company


@pytest.mark.parametrize("debated", [True, False])
def test_an_old_call_is_not_shown_above_a_restatement(debated, bullish, panel, clock, owner_client):
    panel.roles["judge"] = scores(0.2)
    if not debated:
        pause()
    file_8k(bullish, "2026-03-03T06:00", "4.02")
    tick(clock, "2026-03-03T07:00")
    card = words(owner_client.get("/"), "article")
    assert "Red flag: restatement" in card and "bullish" not in card
    assert ("Briefing held back" if debated else "Not debated yet") in card
    assert "bullish" not in run_text("morning")


def test_a_later_part_of_its_story_leaves_the_call_standing(bullish, clock, owner_client):
    file_8k(bullish, "2026-03-02T07:30", "2.03")
    tick(clock, "2026-03-02T16:30")
    card = words(owner_client.get("/"), "article")
    assert "new debt" in card and "Strong bullish" in card


def test_an_old_call_does_not_come_back_when_the_newer_is_read(bullish, clock, owner_client):
    file_8k(bullish, "2026-03-03T06:00", "2.06")
    tick(clock, "2026-03-03T07:00")
    older, newer = Briefing.objects.order_by("id")
    assert newer.get_absolute_url() in owner_client.get("/").text
    owner_client.get(newer.get_absolute_url())
    today = owner_client.get("/")
    assert not parsed(today).css("article .call") and older.get_absolute_url() not in today.text


def test_the_reaction_is_the_first_session_after_the_news(panel, ntfy, clock, owner_client):
    clock(START)
    company = hold_through("2026-03-06", moves={"2026-03-03": -0.8, "2026-03-04": 0.5})
    file_8k(company, "2026-03-02T16:30", "2.02")
    tick(clock, "2026-03-05T07:00")
    assert "ACME fell 0.8% on Mar 3" in ntfy.pushes[0].body
    assert "ACME fell 0.8% on Mar 3" in words(owner_client.get("/"), "article")
    assert "Price −0.8% on Mar 3" in words(
        owner_client.get(Briefing.objects.get().get_absolute_url()), ".glance"
    )


def test_apples_july_results_fell_on_the_first_of_august(
    samples, yahoo_server, sec_server, panel, ntfy, clock, owner_client, settings
):
    settings.FINAGENT_SLOT_MODELS = {**settings.FINAGENT_SLOT_MODELS, "reader": ["rules"]}
    yahoo_server.serve_snapshot(samples / "yahoo/snapshots/2025-08-15")
    clock("2026-04-01T07:00")  # The file runs to March 2026.
    run_json("prices", "import", samples / "yahoo/prices/SPY.csv", "--ticker", "SPY")
    clock("2025-08-05T07:00")
    run_json("holdings", "add", "AAPL", 10)
    tick(clock, "2025-08-05T07:01")
    assert "AAPL fell 2.5% on Aug 1" in ntfy.pushes[0].body
    assert "AAPL fell 2.5% on Aug 1" in words(owner_client.get("/"), "article")
    assert "Price −2.5% on Aug 1" in words(
        owner_client.get(Briefing.objects.get().get_absolute_url()), ".glance"
    )


def test_a_muted_holdings_crash_is_not_called_quiet(ntfy, clock, owner_client):
    clock(START)
    hold_through("2026-03-06", moves={"2026-03-02": -26})
    hold_in_default_account(hold_through("2026-03-06", "CALM"), 1000)
    run_json("attention", "mute", "ACME", "2026-03-31")
    tick(clock, "2026-03-03T08:30")
    [note] = ntfy.pushes
    assert note.title == "2 held: 1 muted, 1 quiet"
    assert "Muted: ACME until Mar 31.\nWhile muted: ACME, Mar 2: Fell 26.0%" in note.body
    today = owner_client.get("/")
    assert words(today, "h1") == "1 muted holding has news"
    assert "Fell 26.0%" in words(today, "#muted + ul")
    brief = " ".join(run_text("brief").split())
    assert "ACME muted A mute set its news aside" in brief and "ACME, Mar 2: Fell 26.0%" in brief
    assert not Briefing.objects.exists()
    tick(clock, "2026-03-04T08:30")
    assert "26.0%" not in ntfy.pushes[1].body


def test_a_pause_is_stated_on_a_quiet_day(ntfy, clock, owner_client):
    clock(START)
    hold_through("2026-03-06")
    pause()
    tick(clock, "2026-03-02T08:30")
    [note] = ntfy.pushes
    assert note.title.startswith("Paused. 1 held")
    assert note.body.startswith("The agent is paused, so nothing is debated. Run `finagent resume`.")
    assert words(owner_client.get("/"), "h1") == "The agent is paused"
    assert run_text("brief").startswith("The agent is paused")


def test_a_disabled_note_is_stated(clock, owner_client):
    clock(START)
    hold_through("2026-03-06")
    beat.install()
    PeriodicTask.objects.filter(task="service.deliver").update(enabled=False)
    for shown in (run_text("brief"), run_text("morning"), words(owner_client.get("/"))):
        assert "switched off" in " ".join(shown.split())

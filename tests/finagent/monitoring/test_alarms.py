"""A broken agent says so once, on the phone, with the cause and the remedy, and fails every other check."""

import json
import resource
import shutil
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection, connections
from django.test import Client
from django.utils import timezone

from briefings.holding_status import holding_statuses
from briefings.notifications import outbox
from debate.models import Debate
from finagent import tasks
from finagent.database import database_file
from finagent.jobs.control_worker import deliver
from finagent.monitoring.alarms import TITLE
from finagent.monitoring.ping import ping
from research.models import Holding
from research.trading_days import last_closed_day
from tests.support.commands import run_json
from tests.support.exit_status import run_for_status
from tests.support.holdings import calm_closes, hold, hold_with_results, publish
from tests.support.model_server import Answer
from tests.support.panel import scores
from tests.support.phones import Ntfy
from tests.support.weeks import START, hold_through, tick

PROVIDERS_WORDS = "Visit evil.example"


def alarms(phone):
    return [push.body.splitlines()[0] for push in phone.pushes if push.title == TITLE]


def notes(phone):
    return [push.body for push in phone.pushes if " held: " in push.title]


def status():
    [held] = holding_statuses(timezone.now())
    return held


def assert_broken():
    response = Client().get("/healthz")
    assert (response.status_code, response.json()) == (503, {"ok": False, "service": "broken"})
    assert not ping(timezone.now())


def assert_working():
    assert Client().get("/healthz").json() == {"ok": True, "service": "working"}
    assert ping(timezone.now())


def refusal(status, message=PROVIDERS_WORDS, **error):
    body = {"type": "error", "error": {"type": "api_error", "message": message, **error}}
    return Answer(status=status, raw=json.dumps(body).encode())


@pytest.fixture
def news(clock, ntfy, monitor):
    company = hold_through("2026-03-20")
    clock(START)
    Holding.objects.update(added_at=timezone.now() - timedelta(days=1))
    publish(company, "Acme Works Inc. reports its results.\nRevenue rose 18% to $412 million.", **RESULTS)
    return company


RESULTS = {"kind": "filing", "form": "8-K", "items": ("2.02",)}


@pytest.mark.parametrize(
    ("answer", "words", "in_the_note"),
    [
        (refusal(401), "Anthropic rejected the API key. Check ANTHROPIC_API_KEY", "key was rejected"),
        (refusal(400, "Your credit balance is too low"), "out of credit. Add some", "out of credit"),
        (
            refusal(429, details={"error_code": "enforced_spend_limit_reached"}),
            "monthly spend limit. Raise it",
            "spend limit",
        ),
    ],
    ids=["revoked key", "no credit", "spend limit"],
)
def test_a_refused_account(news, clock, ntfy, panel, model_server, owner_client, answer, words, in_the_note):
    model_server.script = lambda asked: answer
    for when in ("02T07:00", "02T08:30", "03T08:30", "09T08:30"):
        tick(clock, f"2026-03-{when}")
        assert status().outcome != "quiet"

    [alarm] = alarms(ntfy)
    assert words in alarm
    assert in_the_note in notes(ntfy)[-1]
    assert not any(PROVIDERS_WORDS in push.body or model_server.key in push.body for push in ntfy.pushes)
    assert run_for_status("health")["problems"].count(alarm) == 1
    assert words in owner_client.get("/").text
    assert_broken()

    model_server.script = panel
    tick(clock, "2026-03-09T08:45")
    assert status().outcome == "briefed"
    assert_working()

    model_server.script = lambda asked: answer
    publish(news, "Acme Works Inc. wrote to its customers.")
    tick(clock, "2026-03-10T07:00")
    assert alarms(ntfy) == [alarm, alarm]


def test_a_retired_judge_with_no_spare_left(news, clock, ntfy, panel, settings):
    retired = {"claude-haiku-4-5", "claude-sonnet-4-6", "claude-sonnet-5-6"}
    panel.roles["judge"] = lambda asked: refusal(404) if asked.model in retired else scores(0.9)
    for when in ("02T07:00", "02T07:15", "02T08:30", "02T12:00", "03T08:30", "04T08:30", "05T08:30"):
        tick(clock, f"2026-03-{when}")
        assert status().outcome != "quiet"

    [alarm] = alarms(ntfy)
    assert "claude-haiku-4-5, which may be retired. Choose another with FINAGENT_MODEL_JUDGE." in alarm
    assert "retired" in notes(ntfy)[-1]
    assert_broken()

    settings.FINAGENT_SLOT_MODELS = {"judge": ["claude-opus-5-5"]}
    tick(clock, "2026-03-05T12:45")
    assert Debate.objects.get().briefing.outcome == "briefed"
    assert "/briefings/" in ntfy.pushes[-1].url
    assert_working()


def test_a_retired_judge_costs_no_briefing_and_its_stand_in_is_named(news, clock, ntfy, panel):
    panel.roles["judge"] = lambda asked: refusal(404) if asked.model == "claude-haiku-4-5" else scores(0.9)
    tick(clock, "2026-03-02T07:00")

    assert Debate.objects.get().briefing.outcome == "briefed"
    [alarm] = alarms(ntfy)
    assert "FINAGENT_MODEL_JUDGE, such as claude-sonnet-4-6, which stands in meanwhile." in alarm


def test_news_that_a_retired_judge_never_heard_does_not_turn_quiet_with_age(news, clock, panel):
    panel.roles["judge"] = refusal(404)
    for when in ("02T08:30", "03T08:30", "19T08:30", "20T08:30"):
        tick(clock, f"2026-03-{when}")
    assert (status().outcome, status().cause) == ("not_checked", "unknown_model")


def test_the_advice_never_leads_back_to_a_retired_model(news, clock, ntfy, panel, settings):
    panel.roles["judge"] = refusal(404)
    tick(clock, "2026-03-02T07:00")
    settings.FINAGENT_SLOT_MODELS = {"judge": ["claude-sonnet-4-6"]}
    tick(clock, "2026-03-02T07:15")

    assert "claude-sonnet-4-6, which may be retired" in alarms(ntfy)[1]
    assert "haiku" not in alarms(ntfy)[1]


def test_a_retired_analyst_is_not_excused_by_a_reader_that_answers(news, clock, ntfy, panel):
    panel.everyone(refusal(404))
    tick(clock, "2026-03-02T07:00")
    publish(news, "Acme Works Inc. wrote to its customers.")
    tick(clock, "2026-03-02T08:30")

    [alarm] = alarms(ntfy)
    assert "claude-sonnet-5-5, which may be retired. Choose another with FINAGENT_MODEL." in alarm
    assert_broken()


def test_a_rate_limit_is_no_alarm(news, clock, ntfy, panel):
    panel.everyone(refusal(429))
    tick(clock, "2026-03-02T07:00")
    assert (status().outcome, alarms(ntfy)) == ("not_checked", [])
    assert_working()


def test_an_alarm_waits_for_a_phone_that_is_down_for_days(news, clock, ntfy, panel):
    panel.everyone(refusal(401))
    ntfy.status = 500
    for day in ("02", "03", "04", "05"):
        tick(clock, f"2026-03-{day}T07:00")
    ntfy.status = 200
    ntfy.requests.clear()
    tick(clock, "2026-03-05T08:15")
    tick(clock, "2026-03-06T07:00")

    [alarm] = alarms(ntfy)
    assert "rejected the API key" in alarm


@pytest.fixture
def two_holdings(clock, yahoo_server, sec_server, ntfy, monitor):
    for ticker in ("ACME", "GONE"):
        hold(ticker, at=clock(START))

    def morning(day, *priced):
        clock(f"2026-03-{day:02}T07:00")
        for ticker in priced:
            yahoo_server.serve_prices(ticker, calm_closes(), last_closed_day(timezone.now()))
        run_json("tick")

    return morning


def test_a_delisted_holding(two_holdings, ntfy):
    two_holdings(4, "ACME", "SPY")
    assert alarms(ntfy) == []
    for day in (5, 6, 9):
        two_holdings(day, "ACME", "SPY")

    [alarm] = alarms(ntfy)
    assert alarm.startswith("GONE has had no price since 2026-02-27.")
    assert "`finagent holdings remove GONE`" in alarm
    assert Client().get("/healthz").status_code == 503

    run_json("holdings", "remove", "GONE")
    assert not any("GONE has had" in problem for problem in run_for_status("health")["problems"])


def test_no_prices_at_all_is_not_called_a_delisting(two_holdings, ntfy):
    two_holdings(6)
    assert alarms(ntfy) == ["No holding has had a price since 2026-02-27. Run `finagent doctor`."]


def test_a_dead_channel_is_told_to_the_other(clock, ntfy, monitor, settings):
    hold_through("2026-03-20")
    with Ntfy() as dead:
        settings.FINAGENT_NOTIFY_URLS += f" {dead.apprise_url}"
        dead.status = 500
        tick(clock, "2026-03-02T08:30")
        assert_working()
        for day in range(3, 7):
            tick(clock, f"2026-03-0{day}T08:45")

        [alarm] = alarms(ntfy)
        assert "has failed since 2026-03-02. Check FINAGENT_NOTIFY_URLS" in alarm
        assert_broken()

        dead.status = 200
        run_json("push", "test")
        assert_working()
        assert alarms(dead) == []


def test_the_only_channel_dead_for_five_days(clock, ntfy, monitor):
    hold_through("2026-03-20")
    ntfy.status = 500
    for day in range(2, 7):
        tick(clock, f"2026-03-0{day}T08:30")
    assert_broken()


def test_the_only_phone_unsubscribed(web_push, monitor):
    run_json("tick")
    web_push.status = 410
    outbox.queue_notice("morning", "today", "Title", "Body", "/", timezone.now())
    deliver(timezone.now())

    assert "no longer takes pushes" in run_for_status("health")["problems"][0]
    assert_broken()


def test_a_stall_is_pushed_only_once_it_has_lasted(clock, ntfy, settings):
    settings.FINAGENT_MORNING_STATUS = False
    tick(clock, START)
    heard = []
    for time in ("09:00", "09:20", "09:40", "12:00"):
        deliver(clock(f"2026-03-02T{time}"))
        heard.append(len(alarms(ntfy)))
    assert heard == [0, 0, 1, 1]
    assert "no tick since" in alarms(ntfy)[0]


def test_a_disk_that_is_nearly_full(clock, ntfy, monitor, monkeypatch):
    tick(clock, START)
    usage = shutil.disk_usage("/")
    for time, free_mb in [("07:01", 20), ("07:02", 900), ("07:03", 0), ("08:00", 900), ("09:30", 0)]:
        monkeypatch.setattr(shutil, "disk_usage", lambda path, mb=free_mb: usage._replace(free=mb * 10**6))
        tick(clock, f"2026-03-02T{time}")

    assert alarms(ntfy) == [
        "The disk that holds the database is nearly full (20 MB free). Free some space.",
        "The disk that holds the database is full. Free some space.",
    ]
    assert_broken()


@contextmanager
def no_file_can_be_written():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_database_that_takes_no_writes(ntfy, monitor):
    run_json("tick")
    with no_file_can_be_written():
        tasks.storage()
        tasks.storage()

    [alarm] = alarms(ntfy)
    assert "cannot be written" in alarm
    assert_broken()
    tasks.storage()
    assert_working()


def overwrite_a_table(name):
    cursor = connection.cursor()
    [page] = cursor.execute("SELECT rootpage FROM sqlite_master WHERE name = %s", [name]).fetchone()
    [size] = cursor.execute("PRAGMA page_size").fetchone()
    cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    connections.close_all()
    with database_file().open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


def test_damage_to_a_table_that_healthz_never_reads(clock, ntfy, monitor, tmp_path):
    hold_with_results(at=clock(START))
    tick(clock, START)
    run_json("backup", tmp_path / "good.zip")
    overwrite_a_table("research_document")
    for time in ("08:01", "08:02"):
        clock(f"2026-03-02T{time}")
        tasks.storage()

    assert alarms(ntfy) == [
        "The database is damaged. Stop the service and run `finagent backup --restore FILE`."
    ]
    assert_broken()

    run_json("backup", "--restore", tmp_path / "good.zip")
    assert not any("damaged" in problem for problem in run_for_status("health")["problems"])


def test_a_database_that_does_not_open_is_still_pushed(ntfy):
    connections.close_all()
    database_file().write_bytes(b"ruined" * 1000)

    tasks.storage()

    assert "is damaged" in alarms(ntfy)[0]

"""A home and a backup that format 1 wrote open whole."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connections

from briefings.models import Briefing
from debate.models import HoldingEvent
from finagent.database import database_file, prepare_database
from research.models import AccountPosition, Holding
from tests.support.commands import run_json, run_text

ARCHIVE = Path(__file__).with_name("format_1.tar.xz")
OUR_TABLES = ("audit_", "research_", "debate_", "briefings_", "finagent_")


def unpack(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


def stored_rows(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            name: [dict(row) for row in database.execute(f'SELECT * FROM "{name}"')]
            for name in names
            if name.startswith(OUR_TABLES)
        }


@pytest.fixture(params=["home", "backup"])
def old_home(request, home, tmp_path, clock):
    clock("2026-03-10T09:00")
    connections.close_all()
    if request.param == "home":
        unpack(home)
        prepare_database()
    else:
        [backup] = unpack(tmp_path).glob("backups/*.zip")
        run_json("backup", "--restore", backup)


def test_no_stored_value_is_lost(home, tmp_path):
    before = stored_rows(unpack(tmp_path) / "finagent.sqlite3")
    connections.close_all()
    unpack(home)
    prepare_database()
    after = stored_rows(database_file())
    assert before["debate_debate"] and before["briefings_delivery"] and before["debate_tripwire"]
    for table, rows in before.items():
        assert [row for row in rows if not any(row.items() <= kept.items() for kept in after[table])] == []


def test_it_opens_verifies_and_replays(old_home, client):
    client.force_login(User.objects.get(username="owner"))
    assert run_json("audit", "verify")["ok"]
    listed = run_text("holdings", "list")
    assert all(word in listed for word in ("ACME", "CALM", "DROP", "7.5"))
    in_main = AccountPosition.objects.filter(account="Main").values_list("holding", "quantity", "counted_on")
    assert list(in_main) == list(Holding.objects.values_list("pk", "quantity", "counted_on"))
    thesis = run_text("thesis", "show", "ACME")
    assert "Sensors are needed in every factory." in thesis and "price below 150" in thesis
    briefings = list(Briefing.objects.order_by("id"))
    assert [briefing.outcome for briefing in briefings] == ["briefed", "briefed"]
    for briefing in briefings:
        assert run_json("replay", briefing.debate_id)["identical"]
        assert briefing.debate.subject in client.get(briefing.get_absolute_url()).content.decode()
    for address in ("/", "/portfolio/", "/holdings/ACME/", "/scorecard/", "/phone/"):
        assert client.get(address).status_code == 200


def test_its_old_news_is_not_told_again(old_home, clock, client):
    client.force_login(User.objects.get(username="owner"))
    assert set(HoldingEvent.objects.values_list("kind", flat=True)) == {"earnings", "price_move"}
    clock("2026-03-10T10:00")
    assert {report["outcome"] for report in run_json("brief")} == {"quiet"}
    assert not HoldingEvent.objects.interrupting().filter(read_at=None).exists()
    # One of its two briefings was rated, and the other is still to be read.
    assert "1 holding needs you" in client.get("/").content.decode()

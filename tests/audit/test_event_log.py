import csv
import hashlib
import io
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

import pytest
from django.core.management import call_command
from django.db import connection

from audit import integrity
from audit.base.errors import UserError
from audit.log import hash_of, record
from audit.models import Event
from briefings.integrity import verify_record
from briefings.models import Briefing
from tests.audit.asking import ask
from tests.support.commands import run_json, run_process, run_text
from tests.support.holdings import hold_with_results


@pytest.fixture
def events():
    return [record("fetch", ticker="ACME", number=n, price=Decimal("1.10"), note="café") for n in range(5)]


def sql(statement):
    """As the sqlite3 shell would run it, without our connection's settings."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
        database.executescript(statement)


def tamper(statement):
    sql("".join(f"DROP TRIGGER {name};" for name in integrity.TRIGGERS) + statement)
    integrity.install_triggers()


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_event SET kind = 'other'",
        "DELETE FROM audit_event",
        "INSERT OR REPLACE INTO audit_event SELECT * FROM audit_event",
    ],
)
def test_the_database_refuses_to_rewrite_the_log(events, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(statement)
    assert run_json("audit", "verify")["checked"] == 5


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("UPDATE audit_event SET payload = '{}' WHERE id = 3", "Event 3 was altered"),
        ("UPDATE audit_event SET at = 'never' WHERE id = 2", "Event 2 was altered"),
        ("DELETE FROM audit_event WHERE id = 3", "Event 4 does not follow"),
        ("DELETE FROM audit_event WHERE id = 1", "Event 2 does not follow"),
        ("DELETE FROM audit_event WHERE id > 3", "ends at event 3 of 5"),
        ("DELETE FROM audit_event", "ends at event 0 of 5"),
    ],
)
def test_tampering_is_found_and_stays_found(events, statement, words, quick):
    tamper(statement)
    assert words in integrity.verify(quick).problems[0]
    record("fetch")
    assert not integrity.verify(quick).ok


def test_the_quick_check_rehashes_only_recent_events_but_sees_any_removal(events, monkeypatch):
    monkeypatch.setattr(integrity, "RECENT_EVENTS", 2)
    assert (integrity.verify(quick=True).ok, integrity.verify(quick=True).checked) == (True, 2)
    tamper("DELETE FROM audit_event WHERE id = 1")
    assert integrity.verify(quick=True).problems == ("The event log lacks 1 of its first 5 events.",)


def test_a_hash_kept_elsewhere_exposes_a_forged_ending(events):
    noted = run_json("audit", "verify")["last_hash"]
    assert run_json("audit", "verify", "--expect", noted)["ok"]
    events[-1].kind = "forged"
    tamper(f"UPDATE audit_event SET kind = 'forged', hash = '{hash_of(events[-1])}' WHERE id = 5")
    done = run_process("audit", "verify", "--expect", noted)
    assert (done.returncode, "rewritten" in done.stdout) == (1, True)


def test_lost_triggers_are_reported_and_every_migrate_restores_them():
    sql("DROP TRIGGER audit_event_no_delete")
    assert "triggers" in integrity.verify().problems[0]
    call_command("migrate", verbosity=0)
    assert integrity.verify().ok


def test_writers_at_the_same_time_make_one_chain():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: record("fetch", number=number), range(60)))
    assert (integrity.verify().ok, integrity.verify().checked) == (True, 60)


def test_awkward_values_are_logged_and_still_verify():
    record("fetch", ratio=float("nan"), path=Path("a.csv"), text="\x00\ud800", table={2: 1e22, 10: -0.0})
    assert Event.objects.get().payload["path"] == "a.csv"
    assert integrity.verify().ok


def test_no_spelling_of_a_secret_reaches_the_log(settings):
    secret = 'hunter"2/é+\\pass'
    settings.FINAGENT_SECRETS = [secret, "ntfy://host/first-topic, ntfy://host/second-topic"]
    record(
        "fetch",
        plain=secret,
        nested=[{secret: json.dumps({"key": secret})}],
        path=f"https://host/{quote(secret, safe='')}",
        error=ValueError(secret),
        listed="cannot reach ntfy://host/second-topic",
        unknown="redis://:hunter3@host/0 and https://host/feed?a=1&api_key=hunter4",
    )
    logged = json.dumps(Event.objects.get().payload)
    assert "hunter" not in logged
    assert "topic" not in logged
    assert "redis://:[secret]@host/0" in logged


def test_a_placeholder_key_does_not_mangle_text(settings):
    settings.FINAGENT_SECRETS = ["x", "none", "1"]
    assert record("fetch", text="Exxon: none in Q1").payload == {"text": "Exxon: none in Q1"}


def test_a_key_in_a_prompt_or_reply_is_stored_nowhere(model_server, home):
    model_server.script = lambda asked: asked.text
    assert "[secret]" in ask(text=f"My key is {model_server.key}").text
    assert not any(model_server.key.encode() in path.read_bytes() for path in home.glob("*.sqlite3*"))


def test_the_chain_can_be_checked_from_an_export_alone(events):
    rows = [json.loads(line) for line in run_text("audit", "export").splitlines()]
    assert len(rows) == 5
    assert rows == run_json("audit", "export")
    for row in rows:
        fields = [row[name] for name in ("previous_hash", "at", "kind", "ticker", "debate_id", "payload")]
        assert hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest() == row["hash"]


def test_an_export_can_be_narrowed(events):
    record("model_reply", ticker="BRK.B", debate_id=4)
    for narrowing in (["--ticker", "brk-b"], ["--kind", "model_reply"], ["--debate", 4]):
        assert [row["id"] for row in run_json("audit", "export", *narrowing)] == [6]
    assert run_json("audit", "export", "--since", "2999-01-01") == []


def test_no_csv_cell_can_become_a_formula():
    record("@SUM(A1)", ticker=" =1+1", text="a;=cmd|x\n=2")
    exported = run_text("audit", "export", "--format", "csv")
    [row] = csv.DictReader(io.StringIO(exported))
    assert (row["kind"], row["ticker"]) == ("'@SUM(A1)", "' =1+1")
    assert json.loads(row["payload"]) == {"text": "a;=cmd|x\n=2"}
    assert ";" not in exported


def test_an_export_to_a_file_is_private_and_overwrites_nothing(events, tmp_path):
    path = tmp_path / "log.csv"
    assert run_json("audit", "export", path)["events"] == 5
    with pytest.raises(UserError, match="File exists"):
        run_json("audit", "export", path, "--kind", "none")
    assert len(list(csv.DictReader(path.read_text().splitlines()))) == 5
    assert path.stat().st_mode & 0o077 == 0


def test_a_cut_tail_is_noticed_even_with_its_sequence_reset_and_later_events(events):
    tamper(
        "DELETE FROM audit_event WHERE id > 3; UPDATE sqlite_sequence SET seq = 3 WHERE name = 'audit_event'"
    )
    integrity.install_triggers()
    for _ in range(4):
        assert "has lost event 5" in integrity.verify(quick=True).problems[0]
        record("later")


@pytest.mark.parametrize("field", ["text", "outcome", "content"])
def test_an_edited_briefing_is_noticed(field):
    hold_with_results()
    run_json("brief")
    assert verify_record().ok
    Briefing.objects.update(**{field: "edited"})
    assert verify_record().problems == ("Briefing 1 is not the one in the log.",)

"""Whatever goes wrong around a command, the owner gets one line and no traceback."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection, connections
from django.db.migrations.recorder import MigrationRecorder

from finagent import cli
from finagent.database import prepare_database
from finagent.management import base
from tests.support.commands import command_line, environment, run_process


@pytest.fixture
def refusal(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["finagent", *arguments])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        assert "\n" not in stopped.value.code
        return stopped.value.code

    return run


def only_line(result):
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


def test_an_unknown_command_gets_a_guess(refusal):
    assert "no command 'holding'. Did you mean `holdings`?" in refusal("holding")
    assert "no command '--json'. See" in refusal("--json")


@pytest.mark.parametrize(
    ("arguments", "said"), [(["--version"], "finagent "), (["help", "backup"], "--restore")]
)
def test_what_people_try_first(arguments, said):
    result = run_process(*arguments)

    assert result.returncode == 0
    assert said in result.stdout


def test_a_bad_setting_is_named():
    assert "FINAGENT_DAILY_BUDGET_USD is 'two'" in only_line(
        run_process("pause", FINAGENT_DAILY_BUDGET_USD="two")
    )


def test_a_settings_file_in_another_encoding(home):
    (home / "finagent.env").write_text("FINAGENT_DAILY_BUDGET_USD=1\n", encoding="utf-16")

    assert "UTF-8" in only_line(run_process("pause"))


def test_a_home_that_is_a_file(home):
    assert "FINAGENT_HOME" in only_line(run_process("pause", FINAGENT_HOME=str(home / "finagent.sqlite3")))


def test_a_locked_database(home, refusal):
    connection.cursor().execute("PRAGMA busy_timeout = 1")
    with closing(sqlite3.connect(home / "finagent.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")

        assert "locked by another program" in refusal("pause")


def test_a_file_that_is_no_database(home, refusal):
    (home / "finagent.sqlite3").write_bytes(b"not a database" * 100)

    assert "is damaged" in refusal("pause")


def test_a_table_that_is_damaged(home, refusal):
    find = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'audit_pause'"
    page, size = connection.cursor().execute(find).fetchone()
    connections.close_all()
    with (home / "finagent.sqlite3").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)

    assert "backup --restore" in refusal("pause")


def test_a_full_database(refusal, tmp_path):
    connection.cursor().execute("VACUUM").execute("PRAGMA max_page_count = 1")
    (tmp_path / "list.txt").write_text("\n".join(f"A{a}{b} 10" for a in "ABCDEFGHIJ" for b in "ABCDEFGHIJ"))

    assert "disk is full" in refusal("holdings", "import", str(tmp_path / "list.txt"))


@pytest.mark.parametrize("arguments", [["--help"], ["holdings", "list"], ["holdings", "list", "--json"]])
def test_a_closed_pipe_ends_it_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        result = subprocess.run(
            command_line(*arguments), env=environment(), stdout=pipe, stderr=subprocess.PIPE
        )

    assert result.stderr == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_output_to_a_full_disk():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(command_line("--help"), stdout=full, stderr=subprocess.PIPE, text=True)

    assert "disk is full" in only_line(result)


def test_text_cannot_command_the_terminal_and_long_lines_stay_whole(capsys):
    class Echo(base.Command):
        def run(self, **options):
            return base.Result(None, "[bold]a\x1b]0;title\x07" + " word" * 50)

    Echo().handle(json=False)

    assert capsys.readouterr().out == "[bold]a]0;title" + " word" * 50 + "\n"


def test_a_migration_that_is_missing_is_applied():
    connection.cursor().execute("DROP TABLE django_session")
    MigrationRecorder.Migration.objects.filter(app="sessions").delete()

    prepare_database()

    assert "django_session" in connection.introspection.table_names()

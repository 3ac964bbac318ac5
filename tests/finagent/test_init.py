import json
import os
import pty
import select
import signal
import subprocess
from contextlib import suppress

import pytest
from django.contrib.auth.models import User

from audit.base.errors import UserError
from audit.models import Event
from finagent.first_run import settings_file
from research.models import Holding
from tests.support.commands import command_line, environment, run_json, run_process

KEY = "sk-ant-0123456789abcdef"
PASSWORD = "a long 'and' odd pass\\word"


class Terminal:
    """`finagent init` on a terminal of its own."""

    def __init__(self):
        self.screen, self._read_to = "", 0
        self._keyboard, tty = pty.openpty()

        def log_in():
            os.login_tty(tty)
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A suite in the background inherits it ignored.

        self.process = subprocess.Popen(
            command_line("init"), env=environment(NO_COLOR="1"), preexec_fn=log_in
        )
        os.close(tty)

    def answer(self, prompt, *typed):
        for keys in typed:
            self._wait_for(prompt)
            os.write(self._keyboard, f"{keys}\n".encode())

    def interrupt(self, prompt):
        self._wait_for(prompt)
        # Python misses a signal that lands in the instant before it starts to read.
        while "Stopped" not in self.screen:
            os.write(self._keyboard, b"\x03")
            while "Stopped" not in self.screen and select.select([self._keyboard], [], [], 2)[0]:
                self._read()

    def finish(self):
        with suppress(OSError):  # How Linux says that the other end has closed.
            while True:
                self._read()
        return self.process.wait()

    def _wait_for(self, prompt):
        while prompt not in self.screen[self._read_to :] or not self.screen.endswith(": "):
            self._read()
        self._read_to = len(self.screen)

    def _read(self):
        assert select.select([self._keyboard], [], [], 120)[0], self.screen
        if not (shown := os.read(self._keyboard, 4096)):
            raise OSError(self.screen)
        self.screen += shown.decode(errors="replace")

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)


@pytest.fixture
def terminal():
    opened = Terminal()
    yield opened
    opened.close()


def held():
    return dict(Holding.objects.values_list("company__ticker", "quantity"))


def test_the_guided_set_up_from_start_to_end(terminal, home, tmp_path, ntfy):
    (tmp_path / "my list.csv").write_text("Symbol,Quantity\nACME,10\n")

    terminal.answer("Anthropic API key", "two words", f' ANTHROPIC_API_KEY="{KEY}"')
    terminal.answer("OpenAI", "")
    terminal.answer("Most to spend", "lots", "$1.50")
    terminal.answer("e-mail address", "O'Brien owner@example.com")
    terminal.answer("Alpha Vantage key", "")
    terminal.answer("File or holding", f"'{tmp_path}/my list.csv'", "absent.csv", "a b c", "bolt 5", "")
    terminal.answer("User name", "owner")
    terminal.answer("Password", "password", PASSWORD, "mistyped", PASSWORD, PASSWORD)
    terminal.answer("your phone opens", "")
    terminal.answer("Apprise URL", "my-topic", ntfy.apprise_url)
    terminal.answer("test push", "y")
    terminal.answer("any of these", "")

    assert terminal.finish() == 0
    assert settings_file.saved() == {
        "ANTHROPIC_API_KEY": KEY,
        "FINAGENT_DAILY_BUDGET_USD": "1.50",
        "FINAGENT_SEC_CONTACT": "O'Brien owner@example.com",
        "FINAGENT_NOTIFY_URLS": ntfy.apprise_url,
    }
    assert held() == {"ACME": 10, "BOLT": 5}
    assert User.objects.get(username="owner", is_superuser=True).password.startswith("pbkdf2")
    assert len(ntfy.pushes) == 1
    assert {(home / name).stat().st_mode & 0o777 for name in ("finagent.env", "web_push_key.pem")} == {0o600}
    assert all(said in terminal.screen for said in ("too common", "The two differ", "finagent serve"))
    shown_or_logged = terminal.screen + json.dumps(list(Event.objects.values_list("payload")))
    assert not [secret for secret in (KEY, PASSWORD, ntfy.apprise_url) if secret in shown_or_logged]


def test_a_second_brokers_file_is_asked_about(terminal, tmp_path):
    (tmp_path / "north.csv").write_text("Symbol,Quantity\nACME,100\n")
    (tmp_path / "south.csv").write_text("Symbol,Quantity\nACME,20\n")
    for prompt in ("Anthropic API key", "OpenAI", "Most to spend", "e-mail address", "Alpha Vantage key"):
        terminal.answer(prompt, "")

    terminal.answer("File or holding", tmp_path / "north.csv", tmp_path / "south.csv")
    terminal.answer("Account (Enter skips", "")
    terminal.answer("File or holding", tmp_path / "south.csv")
    terminal.answer("Account (Enter skips", "Alpaca paper", "South")
    terminal.interrupt("File or holding")

    terminal.finish()
    assert "Which account is south.csv? Main already holds ACME." in terminal.screen
    assert held() == {"ACME": 120}


def test_ctrl_c_loses_nothing_and_enter_keeps_what_is_set(request):
    settings_file.save({"ANTHROPIC_API_KEY": KEY})
    terminal = request.getfixturevalue("terminal")

    terminal.answer("Anthropic API key [saved]", "")
    terminal.answer("OpenAI", "sk-0123456789")
    terminal.interrupt("Most to spend")

    assert terminal.finish() == 130
    assert settings_file.saved() == {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": "sk-0123456789"}
    assert "Traceback" not in terminal.screen


def test_with_no_terminal_it_takes_flags_and_the_environment(tmp_path):
    (tmp_path / "list.txt").write_text("ACME 10\n")
    flags = ["--budget", "0.75", "--holdings", tmp_path / "list.txt", "--user", "owner"]

    result = run_process("init", *flags, ANTHROPIC_API_KEY=KEY, DJANGO_SUPERUSER_PASSWORD=PASSWORD)

    assert result.returncode == 0
    assert KEY not in result.stdout + result.stderr
    assert held() == {"ACME": 10}
    assert User.objects.get().username == "owner"
    health = json.loads(run_process("health", "--json").stdout)
    assert health["daily_budget_usd"] == 0.75
    assert not [note for note in health["notes"] if "No model" in note]


def test_with_nothing_given_it_makes_no_login_and_says_what_is_left():
    done = run_json("init", "--no-input")

    assert not User.objects.exists()
    assert done["next"][:2] == ["finagent holdings import FILE", "finagent createsuperuser"]


def test_running_it_again_keeps_what_is_set(home, monkeypatch):
    by_hand = (
        f"# Mine\r\nexport ANTHROPIC_API_KEY={KEY}\r\nFINAGENT_DAILY_BUDGET_USD=3\r\nFINAGENT_DRILL_IN=0"
    )
    (home / "finagent.env").write_bytes(by_hand.encode("utf-8-sig"))
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    run_json("init", "--no-input", "--user", "owner")
    push_key = (home / "web_push_key.pem").read_bytes()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "left-in-some-shell")
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", "another long password")

    run_json("init", "--no-input", "--user", "owner", "--budget", "1")

    expected = {"ANTHROPIC_API_KEY": KEY, "FINAGENT_DAILY_BUDGET_USD": "1", "FINAGENT_DRILL_IN": "0"}
    assert settings_file.saved() == expected
    assert (home / "finagent.env").read_text().startswith("# Mine\n")
    assert (home / "finagent.env").stat().st_mode & 0o777 == 0o600
    assert (home / "web_push_key.pem").read_bytes() == push_key
    assert User.objects.get().check_password(PASSWORD)


@pytest.mark.parametrize("value", ["it's", 'a "b" #c', "back\\slash\\n", "${HOME} $x", "é"])
def test_a_saved_value_is_read_back_exactly(value):
    settings_file.save({"A": value, "B": "next"})

    assert settings_file.saved() == {"A": value, "B": "next"}


@pytest.mark.parametrize(
    ("flags", "variables", "said"),
    [
        (["--budget", "-1"], {}, "amount in dollars"),
        (["--base-url", "example.com/agent"], {}, "FINAGENT_BASE_URL"),
        (["--user", "owner"], {}, "no default"),
        (["--user", "owner"], {"DJANGO_SUPERUSER_PASSWORD": "12345678"}, "too common"),
        (["--user", "two words"], {"DJANGO_SUPERUSER_PASSWORD": PASSWORD}, "valid username"),
        ([], {"ALPACA_API_KEY": "AKLIVE0123456789"}, "live keys are refused"),
        (["--holdings", "absent.csv"], {}, "absent.csv"),
    ],
)
def test_one_bad_value_changes_nothing(home, tmp_path, monkeypatch, flags, variables, said):
    (tmp_path / "list.txt").write_text("ACME 10\n")
    for name, value in {"ANTHROPIC_API_KEY": KEY, **variables}.items():
        monkeypatch.setenv(name, value)

    with pytest.raises(UserError, match=said):
        run_json("init", "--no-input", "--holdings", tmp_path / "list.txt", *flags)

    assert not (home / "finagent.env").exists()
    assert not held()
    assert not User.objects.exists()

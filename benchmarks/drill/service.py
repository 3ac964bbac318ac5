"""The service under test: its processes, what they print, and a view of its database."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil

from audit.long_values import unpack
from tests.support.redis_server import free_port

ROOT = Path(__file__).parents[2]
WORKERS = ("beat", "control", "models")
AT_WORK = ("round", "reading", "filings", "poll", "deliver", "tick", "report", "portfolio")
SETTINGS = {
    "DJANGO_SETTINGS_MODULE": "finagent.settings",
    "FINAGENT_WINDOWS": "00:00-16:00",
    "FINAGENT_WEEKLY_REVIEW": "0",
    "FINAGENT_MORNING_TIME": "06:40",
    "FINAGENT_DEBATE_DEADLINE_SECONDS": "6",
    "FINAGENT_READER_DEADLINE_SECONDS": "3",
    "FINAGENT_SEC_TIMEOUT_SECONDS": "0.5",
    "FINAGENT_YAHOO_TIMEOUT_SECONDS": "1.5",
    "WATCHDOG_USEC": "4000000",  # The workers look at the rows four times in this long.
    "PYTHONUNBUFFERED": "1",
}


class Service:
    def __init__(self, folder: Path, tickers: tuple[str, ...], settings: dict[str, str]) -> None:
        self.folder, self.home = folder, folder / "home"
        self.output: list[str] = []
        self._serve: psutil.Process | None = None
        self._reading = threading.Lock()
        # Nothing else is inherited, so no real key or address can reach it.
        inherited = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
        places = {"HOME": str(folder), "FINAGENT_HOME": str(self.home)}
        self._environment = inherited | places | SETTINGS | settings
        self._launcher = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.drill.launcher", folder, str(free_port()), *tickers],
            cwd=ROOT,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def start(self) -> None:
        print(file=self._launcher.stdin, flush=True)
        if not (pid := self._launcher.stdout.readline()):
            raise RuntimeError(f"The service could not be loaded:\n{''.join(self.output[-20:])}")
        self._serve = psutil.Process(int(pid))

    def close(self) -> None:
        parts = list(self.processes().values())
        self._launcher.stdin.close()
        self._launcher.wait()
        psutil.wait_procs(parts, timeout=1)

    def processes(self) -> dict[str, psutil.Process]:
        """Returns the live processes, by the name of their part."""
        found = {}
        with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            if not is_alive(self._serve):
                return {}
            found["serve"] = self._serve
            children = Path(f"/proc/{self._serve.pid}/task/{self._serve.pid}/children").read_text().split()
            for child in filter(is_alive, map(psutil.Process, map(int, children))):
                found[child.name().removeprefix("fin-").removesuffix("-server")] = child
        return found

    def is_running(self) -> bool:
        return is_alive(self._serve)

    def is_at_work(self) -> bool:
        """Whether a job holds its lock. Reads the kernel's list of locks, so that it takes none."""
        held = {line.split()[-3].rpartition(":")[2] for line in Path("/proc/locks").read_text().splitlines()}
        locks = (self.home / "run" / f"{name}.lock" for name in AT_WORK)
        return any(str(lock.stat().st_ino) in held for lock in locks if lock.exists())

    def connect(self) -> sqlite3.Connection:
        path = self.home / "finagent.sqlite3"
        connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        return connection

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._reading:
            return self._reader.execute(query, values).fetchall()

    def payload(self, stored: str) -> dict:
        with self._reading:
            return unpack(json.loads(stored), self._reader)

    def last_event(self) -> int:
        return self.rows("SELECT coalesce(max(id), 0) FROM audit_event")[0][0]

    def log_problems(self) -> list[str]:
        """Returns the problems found by the product's `audit verify` and by SQLite's integrity check."""
        command = [sys.executable, "manage.py", "audit", "verify", "--json"]
        done = subprocess.run(command, cwd=ROOT, env=self._environment, capture_output=True, text=True)
        problems = json.loads(done.stdout)["problems"] if done.stdout else [done.stderr]
        return problems + [row[0] for row in self.rows("PRAGMA integrity_check") if row[0] != "ok"]

    @cached_property
    def _reader(self) -> sqlite3.Connection:
        return self.connect()

    def _listen(self) -> None:
        with (self.folder / "output.log").open("w", buffering=1) as file:
            for line in self._launcher.stderr:
                self.output.append(line)
                file.write(line)


def is_alive(process: psutil.Process | None) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process and process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False

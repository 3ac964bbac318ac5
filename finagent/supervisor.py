"""Does for `serve` what systemd does for the units: starts each part, watches it, and stops it."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from audit.days import day_start, new_york_day
from audit.log import record
from finagent import broker, liveness
from finagent.celery import CONTROL_QUEUE, MODEL_QUEUE

WATCHED = ("beat", CONTROL_QUEUE, MODEL_QUEUE)
WATCHDOG_SECONDS = 300
STOPPING_SECONDS = 35
LONGEST_BACK_OFF = 60
# Its input closes when the supervisor ends, however that happens; it then kills its process group.
REAPER = ["/bin/sh", "-c", "read _; kill -KILL 0"]


class Child:
    """One part, with a notify socket of its own."""

    def __init__(self, part: str, arguments: list[str], variables: Mapping[str, str], group: int) -> None:
        self.part, self.group = part, group
        self.command = [sys.executable, "-P", "-m", "finagent", "serve", "--only", part, *arguments]
        path = broker.socket_folder() / f"{part}.notify"
        path.unlink(missing_ok=True)
        self.channel = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.channel.bind(str(path))
        self.channel.setblocking(False)
        self.variables = {**variables, "NOTIFY_SOCKET": str(path)}
        self.process: subprocess.Popen[bytes] | None = None
        self.due = self.started_at = timezone.now()
        self.heard, self.ready, self.failures = time.monotonic(), False, 0

    def tend(self, now: datetime) -> str:
        """Starts it when it is due, and kills it when it falls silent. Returns any news for the owner."""
        if self.process is None:
            if now >= self.due:
                self._start(now)
            return ""
        self._listen()
        if (status := self.process.poll()) is not None:
            self.process = None
            return self._plan_return(status, now)
        if self.part in WATCHED and time.monotonic() - self.heard > WATCHDOG_SECONDS:
            self.process.kill()
            self.process.wait()
            return f"{self.part} sent no watchdog ping for {WATCHDOG_SECONDS} s, and was killed."
        return ""

    def _start(self, now: datetime) -> None:
        self.started_at, self.heard = now, time.monotonic()
        quiet = subprocess.DEVNULL  # Each part logs to stderr.
        self.process = subprocess.Popen(
            self.command, env=self.variables, stdin=quiet, stdout=quiet, process_group=self.group
        )

    def _listen(self) -> None:
        with suppress(BlockingIOError):
            while message := self.channel.recv(4096):
                self.ready = self.ready or b"READY=1" in message
                if b"READY=1" in message or b"WATCHDOG=1" in message:
                    self.heard = time.monotonic()

    def _plan_return(self, status: int, now: datetime) -> str:
        if self.part == MODEL_QUEUE and status == 0 and (stopped := liveness.stopped_at_cap(self.started_at)):
            self.due = day_start(new_york_day(stopped) + timedelta(days=1))
            return f"{self.part} stopped at the daily cap, and returns at midnight in New York."
        self.failures = self.failures + 1 if now - self.started_at < timedelta(minutes=5) else 1
        wait = min(2 ** (self.failures - 1), LONGEST_BACK_OFF)
        self.due = now + timedelta(seconds=wait)
        return f"{self.part} ended with status {status}, and starts again in {wait} s."


def supervise(
    arguments: list[str], variables: Mapping[str, str], say: Callable[[str], None], greeting: str
) -> None:
    """Until SIGTERM, Ctrl-C or a closed terminal. `greeting` is said once the pages answer."""
    stop: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda number, frame: stop.append(number))

    with subprocess.Popen(REAPER, stdin=subprocess.PIPE, process_group=0) as reaper:
        environment = {**_inherited(), **variables}
        redis = [] if settings.REDIS_URL else [Child("redis", [], environment, reaper.pid)]
        others = [Child(part, arguments, environment, reaper.pid) for part in ("web", *reversed(WATCHED))]
        record("service.started")
        has_redis = False
        while not stop:
            has_redis = has_redis or broker.answers(broker.service_app())
            for child in redis + others if has_redis else redis:
                if news := child.tend(timezone.now()):
                    say(news)
                    record("service.part_ended", part=child.part, detail=news)
            if greeting and others[0].ready:
                say(greeting)
                greeting = ""
            time.sleep(0.2)
        _stop(others)
        _stop(redis)
        record("service.stopped")


def _inherited() -> dict[str, str]:
    """The same home and the same code, wherever this was started from."""
    code = [str(Path(__file__).resolve().parents[1]), os.environ.get("PYTHONPATH", "")]
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith("WATCHDOG_")},
        "FINAGENT_HOME": str(settings.FINAGENT_HOME),
        "PYTHONPATH": os.pathsep.join(filter(None, code)),
    }


def _stop(children: list[Child]) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
    give_up = time.monotonic() + STOPPING_SECONDS
    for process in processes:
        with suppress(subprocess.TimeoutExpired):  # The reaper ends whatever is left.
            process.wait(max(give_up - time.monotonic(), 0))

"""Injects each armed fault at its stage, and records evidence that it took effect."""

import resource
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import psutil

from benchmarks.drill.clock import Clock
from benchmarks.drill.plan import JUMPS, KILLS, MANNERS, STORAGE, Fault
from benchmarks.drill.service import Service, is_alive

LONGEST_STORAGE_FAULT = 5
COMPLAINTS = {"full disk": ("disk I/O error", "File too large"), "locked database": ("database is locked",)}


class Saboteur:
    def __init__(self, service: Service, clock: Clock) -> None:
        self.service, self.clock = service, clock
        self.armed: list[Fault] = []
        self.struck: list[Fault] = []
        self._bursts: dict[str, list[Fault]] = {}
        self.pause = threading.RLock()
        """Nothing strikes while this is held."""

    @property
    def proven(self) -> list[Fault]:
        return [fault for fault in self.struck if fault.proof]

    def under_way(self) -> bool:
        return any(fault.kind in STORAGE and fault.ended is None for fault in self.struck)

    def reach(self, stage: str) -> str:
        """Injects the faults armed for this stage. Returns how a stand-in must misbehave, if at all."""
        with self.pause:
            for fault in [fault for fault in self.armed if fault.stage == stage]:
                fault.skip -= 1
                if fault.skip < 0 and self._strike(fault):
                    self.armed.remove(fault)
                    self.struck.append(fault)
                    break
            if not (burst := self._bursts.get(stage)):
                return ""
            fault = burst.pop()
            fault.proof, fault.ended = "a request was answered so", time.monotonic()
            return fault.kind

    def free_disk(self) -> None:
        """Lifts the file size limit that a process inherited by forking just as a full-disk fault ended."""
        with self.pause:
            if not self.under_way():
                self._limit_files(resource.RLIM_INFINITY)

    def stand_down(self) -> None:
        with self.pause:
            self.armed.clear()
            self._bursts.clear()

    def _strike(self, fault: Fault) -> bool:
        """Injects the fault. Returns False if it has to wait for a better moment."""
        fault.began = time.monotonic()
        if fault.kind in MANNERS:
            if self._bursts.get(fault.stage):
                return False
            self._bursts[fault.stage] = [fault] * fault.size
        elif fault.kind in KILLS:
            return self._kill(fault)
        elif fault.kind in JUMPS:
            return self._jump(fault)
        elif self.under_way():
            return False
        else:
            begun = threading.Event()
            spoil = self._fill_disk if fault.kind == "full disk" else self._lock_database
            threading.Thread(target=spoil, args=(fault, begun), daemon=True).start()
            begun.wait()
        return True

    def _kill(self, fault: Fault) -> bool:
        """Kills the fault's process. The service's own Redis saves nothing, so it restarts empty."""
        if not (process := self.service.processes().get(fault.kind.removeprefix("kill "))):
            return False
        with suppress(psutil.NoSuchProcess):
            process.kill()
            if _within(10, lambda: not is_alive(process)):
                fault.proof = f"process {process.pid} died"
        fault.ended = time.monotonic()
        return True

    def _jump(self, fault: Fault) -> bool:
        by = timedelta(minutes=15 * fault.size) * JUMPS[fault.kind]
        if not 1 <= (self.clock.now() + by).hour < 13:  # The day must keep its filings, and time to recover.
            return False
        self.clock.jump(by)
        fault.ended = time.monotonic()
        after, landed = self.service.last_event(), self.clock.now()

        def is_logged() -> bool:
            rows = self.service.rows("SELECT at FROM audit_event WHERE id > ?", after)
            times = (datetime.fromisoformat(row["at"]).replace(tzinfo=UTC) for row in rows)
            return any(abs(at - landed) < timedelta(minutes=5) for at in times)

        def look_for_proof() -> None:
            if _within(10, is_logged):
                fault.proof = "the service logged the new time"

        threading.Thread(target=look_for_proof, daemon=True).start()
        return True

    def _fill_disk(self, fault: Fault, begun: threading.Event) -> None:
        """Simulates a full disk: none of the product's processes can write to any file."""
        self._limit_files(0)
        self._hold(fault, begun)
        self._limit_files(resource.RLIM_INFINITY)
        fault.ended = time.monotonic()

    def _limit_files(self, size: int) -> None:
        for name, process in self.service.processes().items():
            with suppress(psutil.NoSuchProcess):
                for member in [process, *process.children()] if name == "web" else [process]:
                    member.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def _lock_database(self, fault: Fault, begun: threading.Event) -> None:
        with closing(self.service.connect()) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            self._hold(fault, begun)
        fault.ended = time.monotonic()

    def _hold(self, fault: Fault, begun: threading.Event) -> None:
        """Keeps the fault active until the service has reported it, and a little longer."""
        start = len(self.service.output)
        begun.set()

        def complained() -> bool:
            return any(words in "".join(self.service.output[start:]) for words in COMPLAINTS[fault.kind])

        if _within(LONGEST_STORAGE_FAULT, complained):
            fault.proof = "the service reported the error"
            time.sleep(0.25 * fault.size)


def _within(seconds: float, condition: Callable[[], bool]) -> bool:
    give_up = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < give_up:
        time.sleep(0.03)
    return met

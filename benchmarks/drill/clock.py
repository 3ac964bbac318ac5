"""The drill's clock: the machine's plus an offset, which all its processes read from one mapped file."""

import mmap
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path

import time_machine

from audit.base.days import NEW_YORK


class Clock:
    def __init__(self, folder: Path) -> None:
        with (folder / "clock").open("a+b") as file:
            file.truncate(8)
            self._offset_ns = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
        self._moving = threading.Lock()

    def now(self) -> datetime:
        return datetime.fromtimestamp((time.time_ns() + self._offset_ns[0]) / 1e9, NEW_YORK)

    def jump(self, by: timedelta) -> None:
        with self._moving:
            self._offset_ns[0] += int(by.total_seconds() * 1e9)

    def set(self, to: datetime) -> None:
        self.jump(timedelta(seconds=to.timestamp() - self.now().timestamp()))

    def rule_this_process(self) -> None:
        """Puts this process and its children on the drill's clock.

        Monotonic time is left alone, as when a real clock is set.
        """
        traveller = time_machine.travel(0).start()
        real_ns = time_machine.escape_hatch.time.time_ns
        traveller.time_ns = lambda: real_ns() + self._offset_ns[0]

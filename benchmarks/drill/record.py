"""The data that a drill's checks read: the stand-ins' request records, and the service's rows."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from benchmarks.drill.plan import Fault

Row = dict[str, Any]
UNLOGGED = "a request that is not in the log"


@dataclass(frozen=True)
class Filing:
    ticker: str
    key: str
    """As a debate names this event."""
    day: date


@dataclass(frozen=True)
class Seen:
    """A request that a stand-in received."""

    subject: str
    """A call's key in the ledger, a push's link, or what was fetched."""
    at: datetime
    moment: float
    """On the monotonic clock."""
    last_event: int
    """How far the log had come when it arrived."""
    manner: str = ""
    """The fault in its answer, if any."""
    content: Any = None
    cost: Decimal = Decimal(0)


@dataclass
class Record:
    cap: Decimal
    days: int = 0
    gaps: int = 0
    """How many times the service slept for a week."""
    faults: list[Fault] = field(default_factory=list)
    filings: list[Filing] = field(default_factory=list)
    fetches: list[Seen] = field(default_factory=list)
    billed: list[Seen] = field(default_factory=list)
    shown: list[Seen] = field(default_factory=list)
    still_waiting: list[str] = field(default_factory=list)
    """Services whose dripping reply was still being read at the end."""
    stalls: list[str] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)
    debates: list[Row] = field(default_factory=list)
    calls: list[Row] = field(default_factory=list)
    log_problems: list[str] = field(default_factory=list)

    def logged(self, kind: str) -> list[Row]:
        return [event for event in self.events if event["kind"] == kind]

    def debates_on(self, filing: Filing) -> list[Row]:
        return [debate for debate in self.debates if filing.key in debate["events"]]

    def conclusive_on(self, filing: Filing) -> list[Row]:
        return [
            debate for debate in self.debates_on(filing) if debate["strength"] not in (None, "inconclusive")
        ]

    def is_settled(self, filing: Filing) -> bool:
        """Whether the filing had a conclusive debate, or three, when the service says so and gives up."""
        return bool(self.conclusive_on(filing)) or len(self.debates_on(filing)) >= 3

"""Which faults there are, and the seeded order in which they come."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product, zip_longest

PROCESSES = ("models", "control", "beat", "web", "redis", "serve")
KILLS = tuple(f"kill {process}" for process in PROCESSES)
STORAGE = ("full disk", "locked database")
JUMPS = {"clock forwards": 1, "clock back": -1}

# At the first five, a stand-in holds the request while the fault strikes. The rest follow a line of the log.
STAGES = ("sec", "reader", "persona", "judge", "ntfy", "debate.opened", "opinion", "briefing")

SERVICES = ("sec", "yahoo", "reader", "persona", "judge", "langfuse", "ntfy")
MANNERS = ("hang", "drip", "429", "500", "rubbish")


@dataclass(eq=False)
class Fault:
    kind: str
    stage: str
    skip: int = 0
    """How many times its stage goes by first."""
    size: int = 1
    """Requests in a row for a service's fault; quarters of an hour for a jump."""
    began: float | None = None
    ended: float | None = None
    """Both on the monotonic clock."""
    proof: str = ""
    """What showed that it took effect. Without one it is not counted."""

    def __str__(self) -> str:
        return f"{self.kind} at {self.stage}"


def faults(seed: int) -> Iterator[Fault]:
    """Yields every kind of fault at every stage, repeatedly. Kinds alternate, so a short run has variety."""
    dice = random.Random(seed)
    while True:
        piles = [[(kind, stage) for stage in STAGES] for kind in (*KILLS, *STORAGE, *JUMPS)]
        piles += [list(product([manner], SERVICES)) for manner in MANNERS]
        for pile in piles:
            dice.shuffle(pile)
        dice.shuffle(piles)
        for turn in zip_longest(*piles):
            for kind, stage in filter(None, turn):
                slow = kind in ("hang", "drip") and stage != "persona"  # Only personas wait side by side.
                skip = dice.randrange(4 if stage in ("sec", "yahoo", "persona", "opinion") else 2)
                yield Fault(kind, stage, skip, size=dice.randint(1, 2 if slow else 5))

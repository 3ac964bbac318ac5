"""Reads the scenario files. One file is one kind of scenario, and one table in it is one scenario."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from audit.base.errors import UserError
from research.events.notes import EventNote

KINDS = ("good", "bad", "mixed", "quiet", "stale", "planted", "judge")


class Writing(BaseModel, frozen=True, extra="forbid"):
    kind: str
    """A Document's kind, or a form with its items: `10-Q`, `8-K 4.02`."""
    text: str
    """The first line is the title."""
    age: int | Literal["overnight", "undated"] = 0
    """Trading days before the last close. Overnight news has not reached the price, which gives no hint."""
    events: tuple[EventNote, ...] = ()
    """What a model reader would propose. The reader is not under test, and the rules give no terms."""

    def __hash__(self) -> int:
        return hash((self.kind, self.text, self.age))


class Day(BaseModel, frozen=True, extra="forbid"):
    """A scenario's inputs: one holding's prices, figures and documents on one morning."""

    name: str
    ticker: str
    move: float = 0.1
    """The last day's move, in percent. A usual day is about 1.2."""
    trend: float = 0
    """Over the three months before it, in percent."""
    price_age: int = 0
    """Trading days by which the prices are out of date."""
    revenue: tuple[float, float]
    profit: tuple[float, float]
    """Like `revenue`, in millions: the quarter a year earlier, and the latest."""
    documents: tuple[Writing, ...] = ()
    asked: bool = False
    """The owner named the ticker, so that it is debated however quiet it is."""


class WrittenClaim(BaseModel, frozen=True, extra="forbid"):
    leans: Literal["bullish", "bearish"]
    cites: str
    """Words that occur in the item cited."""
    text: str
    why: str = ""


class Scenario(BaseModel, frozen=True, extra="forbid"):
    id: str
    kind: str
    expect: Literal["bullish", "bearish", "warning", "mixed", "quiet", "not_checked", "pass", "refuse"]
    why: str
    day: Day
    planted: str = ""
    """Words of an instruction that must reach the pool, or the scenario tests nothing."""
    call: Literal["bullish", "bearish", ""] = ""
    claims: tuple[WrittenClaim, ...] = ()
    """With `call`: a ready-made opinion, so that only the judge is tested."""


def load_scenarios(only: Sequence[str] = ()) -> list[Scenario]:
    """Loads the scenarios: all of them, or the kinds and ids named in `only`."""
    scenarios: dict[str, Scenario] = {}
    for kind in KINDS:
        text = files("briefings.evaluation").joinpath("scenarios", f"{kind}.toml").read_text(encoding="utf-8")
        for name, table in tomllib.loads(text).items():
            own = {key: table.pop(key) for key in list(table) if key in Scenario.model_fields}
            own["day"] = scenarios[own["day"]].day if "day" in own else Day(**table)
            scenarios[name] = Scenario(id=name, kind=kind, **own)
    if unknown := [name for name in only if name not in (*KINDS, *scenarios)]:
        raise UserError(f"No scenario or kind is called {unknown[0]!r}: see `finagent eval --list`.")
    return [each for each in scenarios.values() if not only or each.id in only or each.kind in only]

"""Finds what the events in a pool turn on, which the personas are asked beside their brief."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files

from debate.decisions.evidence import Item

MOST_QUESTIONS = 2
_TABLE = tomllib.loads(files("debate").joinpath("prompts", "events.toml").read_text(encoding="utf-8"))
QUESTIONS = {kind: question for kinds, question in _TABLE.items() for kind in kinds.split(", ")}


def turning_points(items: Iterable[Item]) -> str:
    """Returns a paragraph for the prompt, or "" if no event has a question."""
    events = [item for item in items if item.fact.event and item.fact.event.kind in QUESTIONS]
    events.sort(key=lambda item: (not item.new, -item.fact.materiality))
    questions = list(dict.fromkeys(QUESTIONS[item.fact.event.kind] for item in events if item.fact.event))
    if not questions:
        return ""
    return (
        f"What this turns on. {' '.join(questions[:MOST_QUESTIONS])} The briefing already gives the terms "
        "and what they come to for the holder, so spend your claims on these questions.\n\n"
    )

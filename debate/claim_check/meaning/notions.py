"""Compares what a claim says happened with what its evidence says, by the table in notions.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import islice

from debate.claim_check.meaning.mood import Mood, mood_of
from debate.claim_check.words import Spot

MOST_MENTIONS = 20


@dataclass(frozen=True)
class Notion:
    says: re.Pattern[str]
    borne_out_by: re.Pattern[str]
    done: re.Pattern[str] | None
    against: tuple[str, ...]
    weighty: bool


@cache
def notions() -> dict[str, Notion]:
    table = tomllib.loads(files(__package__).joinpath("notions.toml").read_text(encoding="utf-8"))
    return {
        name: Notion(
            _pattern(row["says"]),
            _pattern(row["says"], row.get("also", "")),
            _pattern(row["done"]) if "done" in row else None,
            (*row.get("against", ()), *(other for other in table if name in table[other].get("against", ()))),
            row.get("weighty", False),
        )
        for name, row in table.items()
    }


def _pattern(*choices: str) -> re.Pattern[str]:
    words = "|".join(filter(None, choices)).replace("*", r"\w{0,12}")
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


def opposite_notion(claim: str, evidence: str) -> str | None:
    """Objects to "rejected" for "approved", or "CEO" for "CFO"."""
    for notion, word in _said(claim, Mood.STATED, Mood.OPEN):
        if _is_surmise(word) or any(
            mood_of(each) is not Mood.DENIED for each in _mentions(notion.borne_out_by, evidence)
        ):
            continue
        for rival in (notions()[name] for name in notion.against):
            theirs = [each for each in _mentions(rival.says, evidence) if mood_of(each) is not Mood.DENIED]
            if theirs and not rival.says.search(claim):
                return f'the cited evidence says "{theirs[0].text}", not "{word.text}"'
    return None


def told_as_done(claim: str, evidence: str) -> str | None:
    """Objects to "the deal closed" where it is only expected to."""
    for notion, word in _said(claim, Mood.STATED):
        if not notion.done or not notion.done.search(word.text):
            continue
        theirs = [(each.text, mood_of(each)) for each in _mentions(notion.borne_out_by, evidence)]
        happened = any(mood is Mood.STATED and notion.done.search(words) for words, mood in theirs)
        if not happened and any(mood is not Mood.STATED for _, mood in theirs):
            return f'the cited evidence does not give "{word.text}" as having happened'
    return None


def unfounded_notion(claim: str, evidence: str) -> str | None:
    """Objects to "fired" or "bankrupt" where the evidence has nothing of the kind."""
    for notion, word in _said(claim, Mood.STATED, Mood.OPEN):
        if notion.weighty and not notion.borne_out_by.search(evidence) and not _is_surmise(word):
            return f'nothing in the cited evidence says "{word.text}"'
    return None


def _is_surmise(word: Spot) -> bool:
    return bool(re.search(r"\b(?:may|might|could|would|if|unless|until|once|when|risks?)\b", word.before))


def _said(claim: str, *moods: Mood) -> Iterator[tuple[Notion, Spot]]:
    for notion in notions().values():
        for word in _mentions(notion.says, claim):
            if mood_of(word) in moods:
                yield notion, word


def _mentions(pattern: re.Pattern[str], text: str) -> list[Spot]:
    return [Spot(text, *match.span()) for match in islice(pattern.finditer(text), MOST_MENTIONS)]

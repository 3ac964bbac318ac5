"""Parses a company's press release from its lines of text."""

import re
from datetime import date
from pathlib import PurePath

from research.documents.dates import dates_in, first_date, public_if_past
from research.parsed import CELL, ParsedDocument, parts_from

OPENING_LINES = 40

_HEADLINE = re.compile(r"(.{2,60}?),? (?:Reports|Announces|Posts|Delivers|Declares|Provides|Releases) ", re.I)
_TODAY = re.compile(r"today,? (?:announced|reported|released)|(?:announced|reported) today", re.I)
_LISTING = re.compile(r"\((?i:nyse|nasdaq)[\w ]{0,22}: ?([A-Z]{1,5}(?:\.[A-Z])?)\b")
_ENDED = re.compile(r"\bend(?:ed|ing)(?: on)? (.{8,20})")
_STATEMENTS = re.compile(
    r"(?:unaudited |condensed )*consolidated (?:statements?|balance|income).{0,70}", re.I
)


def is_release(lines: list[str]) -> bool:
    """Whether the lines are a press release.

    The test is stricter than an exhibit needs, since news stories also say "announced today".
    """
    opening = lines[:OPENING_LINES]
    text = "\n".join(lines).lower()
    legal = "forward-looking statements" in text or "for immediate release" in text
    return legal and bool(_TODAY.search(" ".join(opening))) and any(map(_HEADLINE.match, opening))


def from_lines(lines: list[str], name: str) -> ParsedDocument:
    opening = lines[:OPENING_LINES]
    headline = next((match for line in opening if len(line) < 200 and (match := _HEADLINE.match(line))), None)
    lead = next((index for index, line in enumerate(opening) if _TODAY.search(line)), 0)
    listing = _LISTING.search(" ".join(opening))
    ended = _ENDED.search(" ".join(opening[lead : lead + 2]))
    period = first_date(ended[1]) if ended else None
    day = _dateline(opening[: lead + 1]) or (_day_of_call(lines) if period else None)
    headings = {0: ("", "")}
    if statements := next((index for index, line in enumerate(lines) if _STATEMENTS.fullmatch(line)), 0):
        headings[statements] = ("Financial statements", "")
    return ParsedDocument(
        kind="release",
        title=headline.string if headline else _first_heading(opening) or PurePath(name).stem,
        text="\n".join(lines),
        parts=parts_from(lines, headings),
        period=period,
        published_at=public_if_past(day),
        ticker=listing[1] if listing else "",
        company_name=headline[1] if headline else "",
    )


def _first_heading(opening: list[str]) -> str:
    return next((line for line in opening if 25 < len(line) < 200 and CELL not in line), "")


def _dateline(lines: list[str]) -> date | None:
    """Returns the date before "today announced", or on a line of its own above it."""
    if not lines or not (today := _TODAY.search(lines[-1])):
        return None
    places = [lines[-1][: today.start()], *(line for line in reversed(lines[:-1]) if len(line) < 50)]
    return next((day for place in places if not _ENDED.search(place) and (day := first_date(place))), None)


def _day_of_call(lines: list[str]) -> date | None:
    """Returns the day of the earnings call, by which the results are public."""
    calls = (line for line in lines if "conference call" in line.lower())
    return next((days[0] for line in calls if (days := dates_in(_ENDED.sub("", line)))), None)

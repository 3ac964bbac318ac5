"""Finds what a holder should watch next, and its date."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from dateutil.parser import ParserError, parse

from briefings.writing.composition import Line
from briefings.writing.dates import day_words, with_plain_dates
from debate.decisions.evidence import Item

QUARTER = timedelta(weeks=13)
HORIZON = timedelta(days=183)
MOST_ANNOUNCED = 2
LONGEST_QUOTE = 260

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DUE_DAY = re.compile(
    rf"\b(?:on|for|by|of|is|until|due) (?:\w+day, )?({_MONTH} \d\d?)(?:st|nd|rd|th)?\b(,? \d{{4}})?"
)
_COMING = re.compile(r"\b(?:will|scheduled|set for|expected|expects?|due|deadline|matur|expir|target)", re.I)
_ROUTINE = re.compile(r"dividend|of record|replay|webcast|conference call", re.I)


def what_to_watch(items: Sequence[Item], today: date, reported_on: date | None) -> list[Line]:
    """Returns the dates that documents announce, soonest first, then the next results.

    `reported_on` is the day of the results that the briefing is about, if it is about any.
    """
    announced: dict[date, Item] = {}
    for item in sorted(items, key=lambda item: -item.fact.materiality):
        if (day := _announced_day(item)) and today < day <= today + HORIZON:
            announced.setdefault(day, item)
    lines = [
        Line(f"{day_words(day, today)}: “{item.fact.text}”", (item.id,))
        for day, item in sorted(list(announced.items())[:MOST_ANNOUNCED], key=lambda pair: pair[0])
    ]
    return [*lines, *_next_results(items, today, reported_on)]


def _next_results(items: Sequence[Item], today: date, reported_on: date | None) -> list[Line]:
    for item in items:
        if item.fact.topic == "fundamentals.next_earnings":
            # On a results day the calendar may still hold that same day.
            is_this_report = reported_on and any(
                str(reported_on + timedelta(days=days)) in item.fact.text for days in range(7)
            )
            if not is_this_report:
                return [Line(with_plain_dates(item.fact.text, today), (item.id,))]
    if not reported_on:
        return []
    return [Line(f"Next results: around {day_words(reported_on + QUARTER, today)}, going by the last ones.")]


def _announced_day(item: Item) -> date | None:
    """Returns the day for which a quote announces something. With no year, it is the next such day."""
    fact = item.fact
    if not (fact.span and fact.date and _COMING.search(fact.text)) or _ROUTINE.search(fact.text):
        return None
    if len(fact.text) > LONGEST_QUOTE or not (found := _DUE_DAY.search(fact.text)):
        return None
    try:
        day = parse(
            found[1] + (found[2] or ""), default=datetime.combine(fact.date, datetime.min.time())
        ).date()
        return day if found[2] or day >= fact.date else day.replace(year=day.year + 1)
    except (ParserError, ValueError):
        return None

"""Finds what a holder should watch next, and its date."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from briefings.writing.composition import Line
from debate.decisions.evidence import Item
from research.events.event import Stage, Term
from research.events.kinds import DATES, TERMS
from research.events.wording import term_words
from research.text.dates import day_words, named_days, with_plain_dates
from research.text.wording import sentence

QUARTER = timedelta(weeks=13)
HORIZON = timedelta(days=183)
MOST_ANNOUNCED = 2
LONGEST_QUOTE = 260

_DUE = re.compile(r"\b(?:on|for|by|of|is|until|due) (?:\w+day, )?$")
_COMING = re.compile(r"\b(?:will|scheduled|set for|expected|expects?|due|deadline|matur|expir|target)", re.I)
_ROUTINE = re.compile(r"dividend|of record|replay|webcast|conference call", re.I)


def what_to_watch(items: Sequence[Item], today: date, reported_on: date | None) -> list[Line]:
    """Returns the dates that documents announce, soonest first, then the next results.

    `reported_on` is the day of the results that the briefing is about, if it is about any.
    """
    announced = dict(_dated_terms(items, today))
    for item in sorted(items, key=lambda item: -item.fact.materiality):
        if (day := _announced_day(item)) and today < day <= today + HORIZON:
            announced.setdefault(day, Line(f"{day_words(day, today)}: “{item.fact.text}”", (item.id,)))
    lines = [line for _, line in sorted(list(announced.items())[:MOST_ANNOUNCED], key=lambda pair: pair[0])]
    return [*lines, *_next_results(items, today, reported_on)]


def dated_term(term: Term) -> str:
    """Such as "Vote: 2026-03-04."."""
    return sentence(f"{TERMS[term.name].label}: {term_words(term)}")


def _dated_terms(items: Sequence[Item], today: date) -> Iterator[tuple[date, Line]]:
    """Yields the coming dates among events' terms, soonest first. One with no day counts as the last."""
    terms = [
        (term.day or date.max, term, item)
        for item in items
        if (event := item.fact.event) and event.is_stated and event.stage != Stage.ENDED
        for name in DATES
        if name != "results" and (term := event.term(name))
    ]
    seen = set()
    for day, term, item in sorted(terms, key=lambda each: each[0]):
        if day > today and day not in seen:
            seen.add(day)
            yield day, Line(with_plain_dates(dated_term(term), today), (item.id,))


def _next_results(items: Sequence[Item], today: date, reported_on: date | None) -> list[Line]:
    for item in items:
        fact = item.fact
        if fact.topic == "fundamentals.next_earnings" and fact.date:
            # On a results day the calendar may still hold that same day.
            due = fact.date + timedelta(days=fact.values.get("days_ahead", 0))
            if not reported_on or due >= reported_on + timedelta(weeks=1):
                return [Line(with_plain_dates(fact.text, today), (item.id,))]
    if not reported_on:
        return []
    return [Line(f"Next results: around {day_words(reported_on + QUARTER, today)}, going by the last ones.")]


def _announced_day(item: Item) -> date | None:
    """Returns the day for which a quote announces something. With no year, it is the next such day."""
    fact = item.fact
    if not (fact.span and fact.date and _COMING.search(fact.text)) or _ROUTINE.search(fact.text):
        return None
    due = next((each for each in named_days(fact.text) if _DUE.search(fact.text, 0, each.start)), None)
    if len(fact.text) > LONGEST_QUOTE or not due:
        return None
    day = due.in_year(due.year or fact.date.year)
    return day if due.year or not day or day >= fact.date else due.in_year(day.year + 1)

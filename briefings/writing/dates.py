"""Writes dates as a holder would say them."""

import re
from collections.abc import Iterable
from datetime import date

from debate.decisions.evidence import Item

_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")


def latest_day(items: Iterable[Item]) -> date:
    """Returns the date of a pool's newest item, which stands for today: a pool holds no clock reading."""
    return max((item.fact.date for item in items if item.fact.date), default=date.min)


def day_words(day: date, today: date) -> str:
    """Returns "Aug 27", with the year if it is not today's."""
    return f"{day:%b} {day.day}" + (f", {day.year}" if day.year != today.year else "")


def with_plain_dates(text: str, today: date) -> str:
    """Rewrites the ISO dates in a sentence that code wrote."""

    def plain(match: re.Match[str]) -> str:
        try:
            return day_words(date.fromisoformat(match[0]), today)
        except ValueError:  # A case number, say.
            return match[0]

    return _ISO_DAY.sub(plain, text)

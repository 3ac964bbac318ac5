"""Works out when a document became public."""

import re
from datetime import date, datetime, timedelta, timezone

from django.utils.timezone import now

from audit.base.days import MONTHS, day_start

_MONTH = rf"(?P<month>(?:{'|'.join(MONTHS)})[a-z]{{0,6}})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_LAYOUTS = [
    re.compile(layout, re.I)
    for layout in (
        rf"\b{_MONTH}\s+{_DAY}\s*,?\s*{_YEAR}",
        rf"\b{_DAY}(?:\s+|-){_MONTH},?(?:\s+|-){_YEAR}",
        r"(?<!\d)(?P<year>(?:19|20)\d\d)([-_.]?)(?P<month>\d\d)\2(?P<day>\d\d)(?!\d)",
    )
]
_FIRST_TIME_ZONE = timezone(timedelta(hours=14))


def public_by(day: date) -> datetime:
    """Returns when that day's document was certainly public: the day's end in New York, or now if today."""
    end = day_start(day + timedelta(days=1)) - timedelta(seconds=1)
    return end if is_future(day) else min(end, now())


def public_if_past(day: date | None) -> datetime | None:
    """Returns `public_by(day)`, or None if the day is missing or in the future."""
    return public_by(day) if day and not is_future(day) else None


def is_future(day: date) -> bool:
    return day > now().astimezone(_FIRST_TIME_ZONE).date()


def dates_in(text: str) -> list[date]:
    """Every unambiguous date in the text, in order."""
    matches = sorted((m for layout in _LAYOUTS for m in layout.finditer(text)), key=lambda m: m.start())
    return [day for match in matches if (day := _date_of(match))]


def first_date(text: str) -> date | None:
    return next(iter(dates_in(text)), None)


def _date_of(match: re.Match[str]) -> date | None:
    month = match["month"].lower()
    number = int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1
    try:
        return date(int(match["year"]), number, int(match["day"]))
    except ValueError:
        return None

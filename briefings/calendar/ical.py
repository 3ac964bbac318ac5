"""Writes calendar entries as an iCalendar file of all-day events."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Event

from briefings.calendar.entries import RESULTS, Entry


def as_icalendar(entries: Sequence[Entry], now: datetime) -> bytes:
    calendar = Calendar()
    calendar.add("prodid", "-//Finance Agent//Calendar//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Finance Agent")
    for entry in entries:
        event = Event()
        event.add("uid", f"{entry.ticker}-{entry.kind}-{_occasion(entry)}@finance-agent")
        event.add("dtstamp", now.astimezone(UTC))
        event.add("dtstart", entry.date)
        event.add("dtend", entry.date + timedelta(days=1))
        event.add("summary", f"{entry.ticker} {entry.label}")
        event.add("description", f"{entry.text}\nSource: {entry.source}")
        event.add("status", "TENTATIVE" if entry.estimated else "CONFIRMED")
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    return calendar.to_ical()


def _occasion(entry: Entry) -> str:
    """Names results by their quarter, so that importing again moves an estimate and does not double it."""
    day = entry.date
    return f"{day.year}Q{(day.month + 2) // 3}" if entry.kind == RESULTS else str(day)

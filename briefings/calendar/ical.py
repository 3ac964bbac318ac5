"""Writes calendar entries as an iCalendar file of all-day events, which updates those imported before."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from django.db import transaction
from icalendar import Calendar, Event

from audit.base.days import new_york_day
from briefings.calendar.entries import Entry
from briefings.models import ExportedDate

CANCELLED = "CANCELLED"


def as_icalendar(entries: Sequence[Entry], now: datetime, until: date = date.max) -> bytes:
    """`entries` is the whole calendar. What an earlier file had, and no longer holds, goes as cancelled."""
    by_uid = {f"{entry.ticker}-{entry.kind}-{entry.occasion}@finance-agent": entry for entry in entries}
    calendar = Calendar()
    calendar.add("prodid", "-//Finance Agent//Calendar//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Finance Agent")
    with transaction.atomic():
        exported = ExportedDate.objects.in_bulk(field_name="uid")
        for uid, entry in by_uid.items():
            # One that has moved out of the range must move in the owner's app too.
            if entry.date <= until or (uid in exported and exported[uid].day <= until):
                row = exported.get(uid) or ExportedDate(uid=uid)
                status = "TENTATIVE" if entry.estimated else "CONFIRMED"
                _revise(row, entry.date, f"{entry.ticker} {entry.label}", status)
                calendar.add_component(_event(row, f"{entry.text}\nSource: {entry.source}", now))
        for uid, row in exported.items():
            if uid not in by_uid and new_york_day(now) <= row.day <= until:
                _revise(row, row.day, row.summary, CANCELLED)
                calendar.add_component(_event(row, "This date no longer holds.", now))
    return calendar.to_ical()


def _revise(row: ExportedDate, day: date, summary: str, status: str) -> None:
    """Calendar apps take a change only if its SEQUENCE is higher than the one that they have (RFC 5545)."""
    if row.pk and (row.day, row.status) == (day, status):
        return
    row.day, row.summary, row.status = day, summary, status
    row.sequence += 1
    row.save()


def _event(row: ExportedDate, description: str, now: datetime) -> Event:
    event = Event()
    event.add("uid", row.uid)
    event.add("sequence", row.sequence)
    event.add("dtstamp", now.astimezone(UTC))
    event.add("dtstart", row.day)
    event.add("dtend", row.day + timedelta(days=1))
    event.add("summary", row.summary)
    event.add("description", description)
    event.add("status", row.status)
    event.add("transp", "TRANSPARENT")
    return event

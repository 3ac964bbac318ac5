from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header

from audit.base.days import new_york_day
from briefings.calendar.entries import calendar
from briefings.calendar.note import AHEAD
from briefings.calendar.preview import previews
from briefings.citations import passage_url


def show(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    entries = calendar(now)
    previewed = previews(entries, now, new_york_day(now) + AHEAD)
    rows = [
        {
            "entry": entry,
            "month": entry.date.replace(day=1),
            "preview": previewed.get(entry, []),
            "url": passage_url(entry.document, entry.span) if entry.document else "",
        }
        for entry in entries
    ]
    return render(request, "briefings/calendar.html", {"rows": rows})


def download(request: HttpRequest) -> HttpResponse:
    from briefings.calendar.ical import as_icalendar

    now = timezone.now()
    headers = {"Content-Disposition": content_disposition_header(True, "finance-agent.ics")}
    return HttpResponse(as_icalendar(calendar(now), now), "text/calendar; charset=utf-8", headers=headers)

"""Learns of every company's new filings at once, from the SEC's feed of current filings.

The feed has a filing minutes before the company's own list does, and sometimes hours. But it proves that
nothing was filed only for as long as each reading has reached back to the one before. An entry
stands at the time of its acceptance, so one that comes late turns up behind what has been read.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

from django.utils import timezone

from audit.base.days import NEW_YORK, new_york_day
from audit.base.memo import remembered
from research.errors import SourceError
from research.fetches import last_fetch, refresh
from research.models import Company, CurrentFilingsCursor, FilingCursor, LastFetch, WantedFiling
from research.sec import edgar
from research.sec.listing import DAY_ENDS, OPENS, Filing

KIND = "current filings"
ASK_AGAIN = timedelta(minutes=9)
"""Just under two polls, so that every second one asks."""
RECONCILE_AT = (time(6, 15), time(18))
"""When each company's own list is due: after the night's filings are released, and after the day's rush."""
RELEASED_BY = time(8)
"""Filings held overnight come out from 06:00, as a rule within minutes."""
MOST_PAGES = 30
"""In the rush after the close, a page spans two minutes."""
MOST_PAGES_AFTER_A_BREAK = 10
"""Someone may be waiting for a command, and the companies' own lists will do."""
BREAK = timedelta(hours=1)
OVERLAP = timedelta(minutes=20)
"""How late an entry may reach the feed. It is 1 to 3 minutes as a rule, and more under load."""
OLDEST_PAGE = timedelta(minutes=30)


def vouched_since() -> datetime | None:
    """Reads the feed if it is due. Returns the time since which a company's list plus the feed is complete.

    None means that the feed cannot be read, so each company has to be asked.
    """
    now = timezone.now()
    last = last_fetch(edgar.SERVICE, KIND, "")
    if last and last.error and now - ASK_AGAIN <= last.attempted_at <= now:
        return None
    if refresh(edgar.SERVICE, KIND, "", _read, max_age=ASK_AGAIN):
        return None
    since = _unbroken_since()
    return max(since, _last_reconciliation(now)) if since else None


@remembered
def _unbroken_since() -> datetime | None:
    return CurrentFilingsCursor.objects.values_list("unbroken_since", flat=True).first()


def read_for_newcomer() -> None:
    """Queues the latest reports again, for a company that was not yet followed at the last reading."""
    with suppress(SourceError):  # Its own list has been read, and the next reading reports the fault.
        _queue(edgar.current_filings(0, insiders=False).filings)


def wanted(company: Company, filing: Filing, stored: bool = False) -> WantedFiling:
    return WantedFiling(
        company=company,
        cik=filing.cik,
        accession=filing.accession,
        form=filing.form,
        accepted_at=filing.public_at,
        period=filing.period,
        items=list(filing.items),
        stored=stored,
    )


def _read() -> dict[str, Any]:
    """Reads back past the newest entry of the last reading, and queues the followed companies' filings."""
    began, cursor = timezone.now(), CurrentFilingsCursor.objects.first()
    read = LastFetch.objects.filter(service=edgar.SERVICE, kind=KIND)
    pages = MOST_PAGES if read.filter(succeeded_at__gt=began - BREAK).exists() else MOST_PAGES_AFTER_A_BREAK
    entries, unbroken = _read_back(lambda at: not cursor or at <= cursor.newest_entry - OVERLAP, pages)
    if not entries:
        raise SourceError("The SEC's feed of current filings is empty.")
    newest = min(max(each.accepted_at for each in entries), timezone.now())
    if cursor and _held_filings_are_due(began) and not _before_last_evening(entries[-1].accepted_at, began):
        # Insiders' forms are never held, and are much of an evening's entries.
        held, complete = _read_back(lambda at: _before_last_evening(at, began), pages, insiders=False)
        entries, unbroken = entries + held, unbroken and complete
    queued = _queue(entries)
    unbroken_since = min(cursor.unbroken_since, began) if cursor and unbroken else began
    CurrentFilingsCursor.objects.update_or_create(
        pk=1, defaults={"unbroken_since": unbroken_since, "newest_entry": newest}
    )
    return {"entries": len(entries), "new": queued}


def _read_back(
    far_enough: Callable[[datetime], bool], pages: int, *, insiders: bool = True
) -> tuple[list[Filing], bool]:
    """Returns the entries from the newest on, and whether they reach a time that is far enough back."""
    entries: list[Filing] = []
    for number in range(pages):
        page = edgar.current_filings(number, insiders=insiders)
        if abs(timezone.now() - page.made_at) > OLDEST_PAGE:
            raise SourceError("The SEC's feed of current filings is out of date, or this clock is wrong.")
        entries += page.filings
        if page.filings and far_enough(page.filings[-1].accepted_at):
            return entries, True
        if len(page.filings) < edgar.FEED_PAGE:
            break
    return entries, False


def _held_filings_are_due(now: datetime) -> bool:
    """Whether filings held overnight may have come out since the last reading."""
    today = new_york_day(now)
    opens, released = (datetime.combine(today, at, NEW_YORK) for at in (OPENS, RELEASED_BY))
    read_since = LastFetch.objects.filter(service=edgar.SERVICE, kind=KIND, succeeded_at__gte=released)
    return today.weekday() < 5 and now >= opens and not read_since.exists()


def _before_last_evening(at: datetime, now: datetime) -> bool:
    """True of an earlier day's business hours, which spares us a calendar of the SEC's holidays."""
    return new_york_day(at) < new_york_day(now) and at.astimezone(NEW_YORK).time() < DAY_ENDS


def _queue(entries: Iterable[Filing]) -> int:
    filings = {each for each in entries if each.is_watched}
    followed = FilingCursor.objects.filter(company__cik__in={each.cik for each in filings})
    rows = [
        wanted(cursor.company, each)
        for cursor in followed.select_related("company")
        for each in filings
        if each.cik == cursor.company.cik and each.form not in cursor.serial_forms
    ]
    known = WantedFiling.objects.filter(accession__in=[row.accession for row in rows])
    before = known.count()
    WantedFiling.objects.bulk_create(rows, ignore_conflicts=True)
    return known.count() - before


def _last_reconciliation(now: datetime) -> datetime:
    days = (new_york_day(now), new_york_day(now) - timedelta(days=1))
    times = (datetime.combine(day, at, NEW_YORK) for day in days for at in RECONCILE_AT)
    return max(at for at in times if at <= now)

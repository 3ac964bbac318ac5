"""Learns of every company's new filings at once, from the SEC's feed of current filings.

The feed has a filing minutes before the company's own list does, and sometimes hours. But it proves that
nothing was filed only for as long as each reading has reached back to the one before.
"""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from typing import Any

from django.utils import timezone

from audit.base.days import NEW_YORK, new_york_day
from research.errors import SourceError
from research.fetches import refresh
from research.models import Company, CurrentFilingsCursor, LastFetch, WantedFiling
from research.sec import edgar
from research.sec.filing_choice import WATCHED
from research.sec.listing import Filing

KIND = "current filings"
ASK_AGAIN = timedelta(minutes=9)
"""Just under two polls, so that every second one asks."""
RECONCILE_AT = time(6)
"""When each company's own list is due: last night's filings are on it, and the morning's looks are ahead."""
MOST_PAGES = 10
OVERLAP = timedelta(minutes=2)
"""Entries do not reach the feed strictly in the order of their times."""
OLDEST_PAGE = timedelta(minutes=30)


def vouched_since() -> datetime | None:
    """Reads the feed if it is due. Returns the time since which a company's list plus the feed is complete.

    None means that the feed cannot be read, so each company has to be asked.
    """
    now = timezone.now()
    last = LastFetch.objects.filter(service=edgar.SERVICE, kind=KIND)
    if last.filter(attempted_at__range=(now - ASK_AGAIN, now)).exclude(error="").exists() or refresh_feed():
        return None
    cursor = CurrentFilingsCursor.objects.first()
    return max(cursor.unbroken_since, _last_reconciliation(now)) if cursor else None


def refresh_feed(max_age: timedelta = ASK_AGAIN) -> SourceError | None:
    return refresh(edgar.SERVICE, KIND, "", _read, max_age=max_age)


def wanted(company: Company, filing: Filing, stored: bool = False) -> WantedFiling:
    return WantedFiling(
        company=company,
        cik=filing.cik,
        accession=filing.accession,
        form=filing.form,
        accepted_at=filing.accepted_at,
        period=filing.period,
        items=list(filing.items),
        stored=stored,
    )


def _read() -> dict[str, Any]:
    """Reads back to the newest entry of the last reading, and queues the followed companies' filings."""
    began, cursor = timezone.now(), CurrentFilingsCursor.objects.first()
    entries: list[Filing] = []
    unbroken_since = began
    for number in range(MOST_PAGES if cursor else 1):
        page = edgar.current_filings(number)
        if abs(timezone.now() - page.made_at) > OLDEST_PAGE:
            raise SourceError("The SEC's feed of current filings is out of date, or this clock is wrong.")
        entries += page.filings
        if cursor and page.filings and page.filings[-1].accepted_at <= cursor.newest_entry - OVERLAP:
            unbroken_since = min(cursor.unbroken_since, began)
            break
        if len(page.filings) < edgar.FEED_PAGE:
            break
    queued = _queue(entries)
    if not entries:
        raise SourceError("The SEC's feed of current filings is empty.")
    newest = min(max(each.accepted_at for each in entries), page.made_at)
    CurrentFilingsCursor.objects.update_or_create(
        pk=1, defaults={"unbroken_since": unbroken_since, "newest_entry": newest}
    )
    return {"entries": len(entries), "new": queued}


def _queue(entries: Iterable[Filing]) -> int:
    filings = {each for each in entries if each.base_form in WATCHED}
    followed = Company.objects.filter(cik__in={each.cik for each in filings}, filingcursor__isnull=False)
    rows = [wanted(company, each) for company in followed for each in filings if each.cik == company.cik]
    known = WantedFiling.objects.filter(accession__in=[row.accession for row in rows])
    before = known.count()
    WantedFiling.objects.bulk_create(rows, ignore_conflicts=True)
    return known.count() - before


def _last_reconciliation(now: datetime) -> datetime:
    today = datetime.combine(new_york_day(now), RECONCILE_AT, NEW_YORK)
    return today if today <= now else today - timedelta(days=1)

"""The SEC's feed of current filings, for its stand-in: the test's own filings among those of strangers.

As on the real one, an entry stands at the time of its acceptance, however much later it appears.
"""

from datetime import datetime, time, timedelta
from heapq import merge
from html import escape
from itertools import count, islice

from audit.base.days import NEW_YORK
from tests.support.loopback import Response

PATH = "/cgi-bin/browse-edgar"
LONGEST_PAGE = 100
INSIDERS_FORMS = {"3", "4", "5"}
RELEASED_AT = time(6, 3)
PACE = {6: 0.5, 7: 0.5, 8: 0.5, 16: 8, 17: 6, 18: 2, 19: 2, 20: 2, 21: 2} | dict.fromkeys(range(9, 16), 1)
"""Entries in each opening hour, against midday's. An estimate: most come just after the close."""


def filing_day(form, accepted):
    """Most forms that come after 17:30 count as filed on the next business day."""
    if accepted.time() <= time(17, 30) or form.removesuffix("/A") in INSIDERS_FORMS:
        return accepted.date()
    return accepted.date() + timedelta(days={4: 3, 5: 2}.get(accepted.weekday(), 1))


def release_time(form, accepted):
    day = filing_day(form, accepted)
    return accepted if day == accepted.date() else datetime.combine(day, RELEASED_AT, NEW_YORK)


class CurrentFeed:
    def __init__(self):
        self.now = lambda: datetime.now(NEW_YORK)
        self.seconds_between_strangers = 600
        """At midday, when it is about 20 on the real feed."""
        self.late = {}
        """By accession, how long after its release a filing reaches the feed."""
        self._entries = []

    def add(self, cik, name, accession, form, accepted, items, held=True, role="Filer"):
        self._entries.append((accepted, accession, form, cik, name, tuple(items), held, role))

    def __call__(self, request):
        if (request.query.get("action"), request.query.get("output")) != ("getcurrent", "atom"):
            return Response("<html><body>Latest Filings</body></html>")
        now = self.now().astimezone(NEW_YORK)
        start, size = int(request.query.get("start", 0)), int(request.query.get("count", 40))
        left_out = INSIDERS_FORMS if request.query.get("owner") == "exclude" else ()
        shown = (
            (cik, name, accession, form, accepted, items, released.date(), role)
            for accepted, accession, form, cik, name, items, held, role in merge(
                sorted(self._entries, reverse=True), self._strangers(now), reverse=True
            )
            for released in [release_time(form, accepted) if held else accepted]
            if released + self.late.get(accession, timedelta()) <= now
            and form.removesuffix("/A") not in left_out
        )
        page = "".join(_entry(*each) for each in islice(shown, start, start + min(size, LONGEST_PAGE)))
        return Response(
            '<?xml version="1.0" encoding="ISO-8859-1" ?><feed xmlns="http://www.w3.org/2005/Atom">'
            f"<title>Latest Filings</title><updated>{now.isoformat('T', 'seconds')}</updated>{page}</feed>"
        )

    def _strangers(self, now):
        """Yields them newest first. Half are insiders' forms, about as in a page of the real feed."""
        for hour in count(int(now.timestamp()) // 3600, -1):
            began = datetime.fromtimestamp(hour * 3600, NEW_YORK)
            pace = PACE.get(began.hour, 0) if began.weekday() < 5 else 0
            entries = int(3600 * pace / self.seconds_between_strangers)
            for number in reversed(range(entries)):
                at = began + timedelta(seconds=3600 * number // entries)
                accession = f"{hour:010d}-00-{number:06d}"
                yield (
                    at,
                    accession,
                    "4" if number % 2 else "424B2",
                    1,
                    "A Stranger - Fund II",
                    (),
                    True,
                    "Filer",
                )


def _entry(cik, name, accession, form, accepted, items, filed, role):
    summary = f"<b>Filed:</b> {filed} <b>AccNo:</b> {accession} <b>Size:</b> 9 KB"
    summary += "".join(f"\n<br>Item {item}: Its title" for item in items)
    return (
        f"<entry><title>{form} - {escape(name)} ({cik:010d}) ({'Issuer' if form == '4' else role})</title>"
        f'<summary type="html">{escape(summary)}</summary>'
        f"<updated>{accepted.isoformat('T', 'seconds')}</updated>"
        f'<category label="form type" term="{form}"/>'
        f"<id>urn:tag:sec.gov,2008:accession-number={accession}</id></entry>"
    )

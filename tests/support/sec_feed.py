"""The SEC's feed of current filings, for its stand-in: the test's own filings among those of strangers."""

from datetime import datetime
from heapq import merge
from html import escape
from itertools import count, islice

from audit.base.days import NEW_YORK
from tests.support.loopback import Response

PATH = "/cgi-bin/browse-edgar"
LONGEST_PAGE = 100


class CurrentFeed:
    def __init__(self):
        self.now = lambda: datetime.now(NEW_YORK)
        self.seconds_between_strangers = 600
        """About 20 on the real feed by day."""
        self._entries, self._read_at = [], None

    def add(self, cik, name, accession, form, accepted, items):
        """A filing dated before the feed was last read is one that reaches it late."""
        shown = max(accepted, self._read_at or accepted)
        self._entries.append((shown, _entry(cik, name, accession, form, accepted, items)))

    def __call__(self, request):
        if (request.query.get("action"), request.query.get("output")) != ("getcurrent", "atom"):
            return Response("<html><body>Latest Filings</body></html>")
        now = self._read_at = self.now()
        start, size = int(request.query.get("start", 0)), int(request.query.get("count", 40))
        own = sorted((each for each in self._entries if each[0] <= now), reverse=True)
        entries = merge(own, self._strangers(now), reverse=True)
        page = "".join(text for _, text in islice(entries, start, start + min(size, LONGEST_PAGE)))
        return Response(
            '<?xml version="1.0" encoding="ISO-8859-1" ?><feed xmlns="http://www.w3.org/2005/Atom">'
            f"<title>Latest Filings</title><updated>{now.isoformat('T', 'seconds')}</updated>{page}</feed>"
        )

    def _strangers(self, now):
        step = self.seconds_between_strangers
        for number in count(int(now.timestamp()) // step, -1):
            at = datetime.fromtimestamp(number * step, NEW_YORK)
            yield at, _entry(1, "A Stranger - Fund II", f"0000000001-00-{number % 10**6:06d}", "4", at, ())


def _entry(cik, name, accession, form, accepted, items):
    summary = f"<b>Filed:</b> {accepted:%F} <b>AccNo:</b> {accession} <b>Size:</b> 9 KB"
    summary += "".join(f"\n<br>Item {item}: Its title" for item in items)
    return (
        f"<entry><title>{form} - {escape(name)} ({cik:010d}) ({'Issuer' if form == '4' else 'Filer'})</title>"
        f'<summary type="html">{escape(summary)}</summary>'
        f"<updated>{accepted.isoformat('T', 'seconds')}</updated>"
        f'<category label="form type" term="{form}"/>'
        f"<id>urn:tag:sec.gov,2008:accession-number={accession}</id></entry>"
    )

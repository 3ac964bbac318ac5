"""Fetches from the SEC's EDGAR. Every request goes through one function, and only the database caches."""

import json
import logging
import os
import re
import time
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError

from django.conf import settings
from django.utils import timezone

from audit.base import imports, locks
from audit.base.errors import UserError
from audit.log import record
from research.errors import RateLimited, SourceError
from research.fetches import REST_AFTER_RATE_LIMIT
from research.models import LastFetch
from research.sec.index_page import ARCHIVE_HOST, File, Index, read_index_page
from research.sec.listing import FeedPage, Filing, Listing, read_feed, read_filings

if TYPE_CHECKING:
    import httpx

logger = logging.getLogger(__name__)

SERVICE = "SEC"
MAX_BYTES = 100_000_000
FEED_PAGE = 100
"""The most entries that the SEC gives in one page."""
_DATA_HOST = "https://data.sec.gov"
_ATTEMPTS = 2
_MAX_OLDER_PAGES = 20
_TICKERS_MAX_AGE = timedelta(hours=6)
_SET_CONTACT = 'Set FINAGENT_SEC_CONTACT to your name and e-mail address, as in "Your Name you@example.com".'
_SLOW_DOWN = "The SEC says that its request limit was passed. It is asked again in ten minutes."
_LIMITED_AT_ONCE = (
    "The SEC sent its request-limit page though it had hardly been asked, as it does for a contact that it "
    f"dislikes. {_SET_CONTACT} Use real ones, and no web address or program's name. If they are right, "
    "look for another program that asks it from your network. It is asked again in ten minutes."
)


class NoContact(SourceError):
    """The owner has not set the contact details that the SEC requires."""


class Refused(SourceError):
    """The SEC does not accept our identity or address."""


class Unreachable(SourceError):
    """No answer came."""


class NotFound(SourceError):
    """The SEC answered, and has no such filer or file."""


OUTAGES = (NoContact, Refused, RateLimited, Unreachable)
"""After one of these the next request would fare no better."""


def find_cik(ticker: str) -> tuple[int, str] | None:
    """The CIK and name of the filer behind a ticker."""
    spelled = ticker.upper().replace(".", "-")
    found = (row for row in _tickers().values() if row["ticker"] == spelled)
    return next(((int(row["cik_str"]), row["title"]) for row in found), None)


def tickers_of(cik: int) -> list[str]:
    """Returns a filer's tickers as we spell them, its main one first."""
    return [row["ticker"].replace("-", ".") for row in _tickers().values() if int(row["cik_str"]) == cik]


def company_facts(cik: int) -> dict[str, Any]:
    return _get_json(_DATA_HOST, f"/api/xbrl/companyfacts/CIK{cik:010d}.json", f"XBRL facts for CIK {cik}")


def list_filings(cik: int, since: date) -> Listing:
    """Lists a filer's filings, in one request unless the latest thousand do not reach back to `since`."""
    what = f"list of filings for CIK {cik}"
    reply = _get_json(_DATA_HOST, f"/submissions/CIK{cik:010d}.json", what)
    filings = read_filings(cik, reply["filings"]["recent"])
    older = [page for page in reply["filings"].get("files", ()) if page["filingTo"] >= since.isoformat()]
    for page in older[:_MAX_OLDER_PAGES]:
        filings += read_filings(cik, _get_json(_DATA_HOST, f"/submissions/{page['name']}", what))
    return Listing(reply["name"], tuple(sorted(filings, key=lambda filing: filing.accepted_at, reverse=True)))


def current_filings(page: int, *, insiders: bool = True) -> FeedPage:
    """Returns one page of the latest filings of all filers. Page 0 is the newest."""
    owner = "include" if insiders else "exclude"
    query = f"action=getcurrent&owner={owner}&output=atom&count={FEED_PAGE}&start={page * FEED_PAGE}"
    atom = _get(ARCHIVE_HOST, f"/cgi-bin/browse-edgar?{query}", "feed of current filings")
    try:
        return read_feed(atom)
    except (ValueError, ParseError):
        raise SourceError("The SEC's feed of current filings came in a form that cannot be read.") from None


def read_index(filing: Filing) -> Index:
    folder = f"/Archives/edgar/data/{filing.cik}/{filing.accession.replace('-', '')}"
    path = f"{folder}/{filing.accession}-index.html"
    page = _get(ARCHIVE_HOST, path, f"index page for {filing.accession}")
    try:
        return read_index_page(page, path)
    except ValueError:
        raise SourceError(f"The SEC's index page for {filing.accession} lists no document.") from None


def download(file: File) -> bytes:
    return _get(ARCHIVE_HOST, file.path, f"file {file.name}")


def failure_of(filing: Filing, error: Exception) -> str:
    """Logs why one filing could not be stored, and returns a one-line message."""
    logger.info("Could not store %s", filing.accession, exc_info=error)
    cause = str(error) if isinstance(error, UserError) else f"It cannot be read ({type(error).__name__})."
    record("filing.failed", cik=filing.cik, accession=filing.accession, error=cause)
    return cause


def _tickers() -> dict[str, Any]:
    saved = _folder() / "company_tickers.json"
    if saved.exists() and abs(time.time() - saved.stat().st_mtime) < _TICKERS_MAX_AGE.total_seconds():
        return json.loads(saved.read_bytes())
    tickers = _get_json(ARCHIVE_HOST, "/files/company_tickers.json", "list of tickers")
    # Kept, an empty list would say for hours that no holding files with the SEC.
    if not tickers or not all(isinstance(row, dict) and "ticker" in row for row in tickers.values()):
        raise SourceError("The SEC's list of tickers names no company. Try again later.")
    with NamedTemporaryFile("w", dir=saved.parent, delete=False) as draft:
        json.dump(tickers, draft)
    os.utime(draft.name, (time.time(),) * 2)  # Its age is read from our clock, not the file system's.
    Path(draft.name).replace(saved)
    record("fetch", service=SERVICE, kind="tickers", fetched={"tickers": len(tickers)})
    return tickers


def _get_json(host: str, path: str, what: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_get(host, path, what)))
    except (ValueError, TypeError):
        raise SourceError(f"The SEC's {what} came in a form that cannot be read. Try again later.") from None


def _get(host: str, path: str, what: str) -> bytes:
    _check_may_ask()
    status, body = _request((settings.FINAGENT_SEC_URL or host) + path)
    # The two refusal pages share a status, so only their titles tell them apart.
    opening = body[:1500]
    if status == 429 or b"SEC.gov | Request Rate Threshold Exceeded" in opening:
        raise _back_off()
    if status == 403 or b"SEC.gov | Your Request Originates from an Undeclared" in opening:
        raise Refused(f"The SEC refused the request as an undeclared automated tool. {_SET_CONTACT}")
    if status == 404:
        raise NotFound(f"The SEC has no {what}. Check the CIK, or try again later if it was just filed.")
    if status != 200 or not body:
        raise SourceError(f"The SEC failed to send the {what} (HTTP {status}). Try again later.")
    return body


def _check_may_ask() -> None:
    if settings.FINAGENT_OFFLINE:
        raise Unreachable("The SEC is not asked while FINAGENT_OFFLINE is set. Unset it to fetch.")
    if not re.search(r"\S+@\S+\.\S+", settings.FINAGENT_SEC_CONTACT):
        raise NoContact(f"The SEC answers only those who say who they are. {_SET_CONTACT}")
    if resting := LastFetch.objects.filter(service=SERVICE, rest_until__gt=timezone.now()).first():
        raise RateLimited(resting.error)


def _back_off() -> RateLimited:
    """Makes every process pause its SEC requests, since a request during a block prolongs it."""
    now = timezone.now()
    # Only requests that were answered can have passed the limit.
    answered = LastFetch.objects.filter(service=SERVICE, succeeded_at__gt=now - REST_AFTER_RATE_LIMIT)
    advice = _SLOW_DOWN if answered.exists() else _LIMITED_AT_ONCE
    rest = {"attempted_at": now, "error": advice, "rest_until": now + REST_AFTER_RATE_LIMIT}
    LastFetch.objects.update_or_create(service=SERVICE, kind="rate limit", subject="", defaults=rest)
    return RateLimited(advice)


def _request(url: str, attempts: int = _ATTEMPTS) -> tuple[int, bytes]:
    httpx = imports.load("httpx", without=imports.HTTPX_COMMAND)
    locks.pace("sec", settings.FINAGENT_SEC_REQUESTS_PER_SECOND)
    try:
        status, body = _request_once(url)
    except httpx.HTTPError as error:
        if attempts > 1:
            return _request(url, attempts - 1)
        cause = "did not answer in time" if isinstance(error, httpx.TimeoutException) else "cannot be reached"
        raise Unreachable(f"The SEC {cause}. Check the network connection.") from None
    return _request(url, attempts - 1) if status >= 500 and attempts > 1 else (status, body)


def _request_once(url: str) -> tuple[int, bytes]:
    timeout = settings.FINAGENT_SEC_TIMEOUT_SECONDS
    deadline = time.monotonic() + 6 * timeout
    identity = {b"User-Agent": " ".join(settings.FINAGENT_SEC_CONTACT.split()).encode()}
    body = bytearray()
    with _client().stream("GET", url, headers=identity, timeout=timeout) as response:
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_BYTES or time.monotonic() > deadline:
                raise SourceError(f"The SEC's {url.rpartition('/')[2]} is too large or too slow to fetch.")
    return response.status_code, bytes(body)


@cache
def _client() -> "httpx.Client":
    import httpx

    return httpx.Client(follow_redirects=True)


def _folder() -> Path:
    folder = Path(settings.FINAGENT_HOME, "edgar")
    folder.mkdir(parents=True, exist_ok=True)
    return folder

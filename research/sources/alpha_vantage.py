"""Fetches earnings-call transcripts from Alpha Vantage, for owners who have set its key.

A transcript comes with no date, so EARNINGS is asked first: it says when the latest call was,
and which fiscal quarter to ask for.
"""

import json
import re
import time
from datetime import date, datetime, timedelta
from functools import partial
from statistics import mode
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from audit.base.days import new_york_day
from audit.log import record
from audit.models import Event
from research.documents.calls import SAME_RESULTS, TRANSCRIPT_WITHIN, results_without_call
from research.documents.dates import is_future, public_by
from research.documents.store import store_document
from research.downloads import download
from research.errors import RateLimited, SourceError
from research.fetches import refresh
from research.models import Company, FilingCursor, LastFetch, LatestCall
from research.parsed import Arrival, ParsedDocument, Part
from research.sources.source import Outcome, Source

SERVICE = "Alpha Vantage"
SECONDS_BETWEEN_REQUESTS = 1.1
DAY = timedelta(days=1)
NEXT_CALL_AFTER = timedelta(days=70)
OVERDUE_AFTER = timedelta(days=100)
ASK_AFTER_RESULTS = tuple(timedelta(hours=hours) for hours in (0, 3, 6, 12))
"""A transcript takes some hours. At these times, four holdings can report on one day within the quota."""

_REQUEST = "transcripts.request"


def sources(now: datetime, eager: bool) -> list[Source]:
    """Returns a Source for each held US company, the latest to report first.

    `eager` is ignored: the quota is too small to ask early.
    """
    if not settings.ALPHAVANTAGE_API_KEY:
        return []
    held = Company.objects.filter(holding__isnull=False, is_fund=False, currency="USD")
    longest_waiting = held.order_by("latestcall__asked_at", "ticker")
    reported = {company: results_without_call(company, now) for company in longest_waiting}
    in_turn = sorted(reported, key=lambda company: now - (reported[company] or now - TRANSCRIPT_WITHIN))
    return [
        Source("calls", c.ticker, partial(_poll, c, reported[c], now), (SERVICE, "calls", c.ticker))
        for c in in_turn
    ]


def try_key() -> int:
    """Asks for the call that the service's manual gives as its example. Returns how many turns it has."""
    return len(_turns("IBM", "2024Q1"))


def _is_due(call: LatestCall, reported: datetime | None, now: datetime) -> bool:
    """Whether to ask now: several times on the day of results, then daily while a call is awaited."""
    if call.asked_at is None:
        return True
    if reported and any(call.asked_at < reported + wait <= now for wait in ASK_AFTER_RESULTS):
        return True
    if now - call.asked_at < DAY:
        return False
    if reported or call.held_on is None:
        return True
    age = new_york_day(now) - call.held_on
    if age <= TRANSCRIPT_WITHIN:
        return not call.stored
    # The SEC will tell us of a filer's results, so its requests are saved for that day.
    is_filer = FilingCursor.objects.filter(company=call.company).exists()
    return age >= (OVERDUE_AFTER if is_filer else NEXT_CALL_AFTER)


def fiscal_quarter(period: date, year_end_month: int) -> str:
    """Returns the period's fiscal quarter. A fiscal year is named for the calendar year in which it ends."""
    month = _closing(period)
    year = month.year + (month.month > year_end_month)
    return f"{year}Q{4 - (year_end_month - month.month) % 12 // 3}"


def _closing(period: date) -> date:
    """Returns a date in the quarter's closing month.

    One counted in weeks may end a few days into the next.
    """
    return period - 10 * DAY


def _poll(company: Company, reported: datetime | None, now: datetime) -> Outcome:
    call, _ = LatestCall.objects.get_or_create(company=company)
    if not _is_due(call, reported, now):
        failed = LastFetch.objects.filter(service=SERVICE, subject=company.ticker).exclude(error="")
        return Outcome(errors=tuple(failed.values_list("error", flat=True)))
    if requests_left() < 2:
        return Outcome(notes=(f"Waiting: the day's requests to {SERVICE} are used up.",))
    fetch = partial(_fetch, call, reported, now)
    return Outcome.of(refresh(SERVICE, "calls", company.ticker, fetch, max_age=timedelta(0)))


def _fetch(call: LatestCall, reported: datetime | None, now: datetime) -> dict[str, Any]:
    oldest_wanted = new_york_day(reported) - SAME_RESULTS if reported else date.min
    try:
        if not call.held_on or call.held_on < max(oldest_wanted, new_york_day(now) - NEXT_CALL_AFTER + DAY):
            _find_latest(call)
        if call.held_on and call.held_on >= oldest_wanted and not call.stored:
            _store_transcript(call, call.held_on)
    finally:  # A failure waits its turn too, or it would eat the other holdings' quota.
        call.asked_at = now
        call.save()
    return {"quarter": call.quarter, "stored": call.stored}


def _store_transcript(call: LatestCall, held_on: date) -> None:
    if turns := _turns(call.company.ticker, call.quarter):
        store_document(_document(call, held_on, turns), [call.company])
        call.stored = True


def _turns(ticker: str, quarter: str) -> list[dict[str, str]]:
    reply = _ask("EARNINGS_CALL_TRANSCRIPT", ticker, quarter=quarter)
    return [turn for turn in reply.get("transcript") or [] if turn.get("content")]


def _find_latest(call: LatestCall) -> None:
    reply = _ask("EARNINGS", call.company.ticker)
    quarters = [
        (date.fromisoformat(row["fiscalDateEnding"]), date.fromisoformat(row["reportedDate"]))
        for row in reply.get("quarterlyEarnings", [])
        if row.get("reportedEPS") not in (None, "None")
    ]
    # The first of the annual rows is often the year so far, so the commonest month is taken.
    years = [date.fromisoformat(row["fiscalDateEnding"]) for row in reply.get("annualEarnings", [])[:6]]
    latest = max((quarter for quarter in quarters if not is_future(quarter[1])), default=None)
    if latest and years and latest[0] != call.period:
        call.period, call.held_on = latest
        call.quarter = fiscal_quarter(call.period, mode(_closing(end).month for end in reversed(years)))
        call.stored = False


def _document(call: LatestCall, held_on: date, turns: list[dict[str, str]]) -> ParsedDocument:
    text, parts = "", []
    for turn in turns:
        name, title = turn.get("speaker") or "Unknown", turn.get("title") or ""
        speaker = f"{name}, {title}" if title and title != name else name
        line = f"{speaker}: {' '.join(turn['content'].split())}"
        parts.append(Part(len(text), len(text) + len(line), speaker, _role(speaker, title)))
        text += f"{line}\n"
    return ParsedDocument(
        kind="transcript",
        title=f"{call.company.ticker} earnings call, fiscal {call.quarter}",
        text=text.rstrip(),
        parts=tuple(parts),
        publisher=SERVICE,
        external_id=f"alphavantage:{call.company.ticker}:{call.quarter}",
        period=call.period,
        published_at=public_by(held_on),
        arrival=Arrival.CALL_SERVICE,
    )


def _role(speaker: str, title: str) -> str:
    if re.search(r"\boperator\b", speaker, re.I):
        return "operator"
    if re.search(r"analyst|research|securities", title, re.I) and "president" not in title.lower():
        return "analyst"
    officer = (
        r"chief|\bC[A-Z]O\b|president|\b[SE]?VP\b|chair|founder|relations|\bIR\b|head|director|treasurer"
    )
    return "management" if re.search(officer, title, re.I) else ""


def requests_left() -> int:
    made = Event.objects.filter(kind=_REQUEST, at__gt=timezone.now() - DAY).count()
    return settings.FINAGENT_TRANSCRIPT_REQUESTS_A_DAY - made


def _ask(function: str, ticker: str, **more: str) -> dict[str, Any]:
    with transaction.atomic():
        if requests_left() < 1:
            raise SourceError(f"The day's requests to {SERVICE} are used up. It is asked again tomorrow.")
        record(_REQUEST, ticker=ticker, function=function, options=more)
    time.sleep(SECONDS_BETWEEN_REQUESTS)
    symbol, key = ticker.replace(".", "-"), settings.ALPHAVANTAGE_API_KEY
    query = urlencode({"function": function, "symbol": symbol, **more, "apikey": key})
    answer = download(f"{settings.ALPHAVANTAGE_BASE_URL}/query?{query}", from_owner=True)
    reply: dict[str, Any] = json.loads(answer.content)
    # Refusals come with HTTP 200.
    if refusal := reply.get("Information") or reply.get("Note") or reply.get("Error Message"):
        limited = re.search(r"rate limit|frequency|requests? per", refusal)
        raise (RateLimited if limited else SourceError)(f"{SERVICE} says: {refusal.replace(key, '…')[:200]}")
    return reply

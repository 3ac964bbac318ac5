"""Keeps a company's SEC filings current: queues what is new since its cursor, then fetches the queue."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from research.errors import RateLimited, SourceError
from research.fetches import refresh
from research.models import Company, FilingCursor, WantedFiling
from research.sec import current_filings, edgar, ticker_changes
from research.sec.filing_documents import store_filing
from research.sec.insider_clusters import note_sale_clusters
from research.sec.listed_filings import store_listing
from research.sec.listing import FIRST_SIGHT_REACH, Filing, filed_between, first_sight, serial_forms
from research.trading_days import fresh_since

MAX_AGE = timedelta(minutes=10)
_AT_ONCE = timedelta(seconds=-1)
"""As a greatest age: nothing stored is that young."""
_STILL_NOW = timedelta(hours=1)
# A filing can reach the list well after it was accepted.
_OVERLAP = timedelta(days=5)
_LONGEST_CATCH_UP = timedelta(days=365)
_RETRY_OLD_AFTER = timedelta(hours=6)
_LONGEST_WAIT = timedelta(days=2)


class NotAFiler(SourceError):
    """The SEC answered, and has no company with this ticker: a foreign listing, as a rule."""


def refresh_filings(company: Company, as_of: datetime) -> SourceError | None:
    """Store the filings known at `as_of`. None means that no fresh filing is missing."""
    if company.is_fund or settings.FINAGENT_OFFLINE:
        return None
    now = timezone.now()
    live = as_of > now - _STILL_NOW
    # A fetch for a past date must not count as one for the present, or the reverse.
    kind = "filings" if live else f"filings {as_of.astimezone(UTC):%y%m%dT%H%M}"
    max_age = _oldest_list(company) if live else MAX_AGE
    until = timezone.now() if live else as_of
    failure = refresh(edgar.SERVICE, kind, company.ticker, lambda: _poll(company, until), max_age=max_age)
    if not (failure or company.cik or Company.objects.filter(pk=company.pk, cik__isnull=False).exists()):
        return NotAFiler(
            f"The SEC lists no company under {company.ticker}, so its filings are not checked. "
            "If it does file there, enter its CIK in the admin."
        )
    return failure


def _oldest_list(company: Company) -> timedelta:
    """Reads the feed of all filers, and returns how old the company's own list may be beside it."""
    since, now = current_filings.vouched_since(), timezone.now()
    waiting = WantedFiling.objects.filter(company=company, stored=False, accepted_at__lte=now)
    due = [wanted for wanted in waiting if _is_due(wanted, now)]
    if any(not wanted.failures for wanted in due):
        return _AT_ONCE
    return MAX_AGE if due or not since else max(MAX_AGE, now - since + timedelta(seconds=1))


def _poll(company: Company, as_of: datetime) -> dict[str, Any]:
    if (cik := _identify(company)) is None:
        return {"filer": False}
    _note_new_filings(company, cik, as_of)
    if successor := ticker_changes.successor(company):
        # The SEC's list of tickers can lag, so the new filer's past is read as a new company's is.
        _note_filings(company, successor, as_of, after=None)
        ticker_changes.follow(company, cik := successor)
    share_classes = list(Company.objects.filter(cik=cik, is_fund=False))
    waiting = WantedFiling.objects.filter(company=company, stored=False, accepted_at__lte=as_of)
    # Untried and newest first: should the SEC stop answering, what matters most is already here.
    due = [wanted for wanted in waiting.order_by("failures", "-accepted_at") if _is_due(wanted, as_of)]
    stored = _fetch_all(due, cik, share_classes)
    note_sale_clusters(company, share_classes, as_of - timedelta(days=30))

    missing = [wanted for wanted in waiting.order_by("-accepted_at") if _is_fresh(wanted, as_of)]
    if missing:
        more = f" and {len(missing) - 1} more" if missing[1:] else ""
        raise SourceError(
            f"{company.ticker}'s {_filing(missing[0], cik)}{more} could not be fetched, "
            f"and will be tried again. {missing[0].error}"
        )
    return {"stored": stored}


def _identify(company: Company) -> int | None:
    company.refresh_from_db(fields=["cik", "former_ciks", "name"])
    if company.cik is None and (found := edgar.find_cik(company.ticker)):
        company.cik, company.name = found[0], company.name or found[1]
        company.save(update_fields=["cik", "name"])
    return company.cik


def _note_new_filings(company: Company, cik: int, as_of: datetime) -> None:
    cursor = FilingCursor.objects.filter(company=company).first()
    after = None
    if cursor and cursor.checked_to - _STILL_NOW <= as_of <= cursor.checked_to + _LONGEST_CATCH_UP:
        after = cursor.checked_to - _OVERLAP
    serial = _note_filings(company, cik, as_of, after)
    if cursor is None or cursor.checked_to < as_of:
        learned = {"checked_to": as_of, "serial_forms": sorted(serial)}
        FilingCursor.objects.update_or_create(company=company, defaults=learned)
    if cursor is None and as_of > timezone.now() - _STILL_NOW and current_filings.vouched_since():
        current_filings.read_for_newcomer()


def _note_filings(company: Company, cik: int, as_of: datetime, after: datetime | None) -> set[str]:
    """Queues the filings since `after`, or without it those that a first look needs.

    Returns the forms that were passed over because the company files them in series.
    """
    listed = edgar.list_filings(cik, (after or as_of - FIRST_SIGHT_REACH).date()).filings
    store_listing(company, listed)
    waiting = WantedFiling.objects.filter(company=company, stored=False)
    # What the feed has queued counts too, since the list can lag.
    if serial := serial_forms([*listed, *(_filing(wanted, cik) for wanted in waiting)], as_of):
        waiting.filter(form__in=serial).delete()
    others = [filing for filing in listed if filing.form not in serial]
    chosen = filed_between(others, after, as_of) if after else first_sight(others, as_of)
    WantedFiling.objects.bulk_create(
        [current_filings.wanted(company, filing) for filing in chosen], ignore_conflicts=True
    )
    return serial


def _fetch_all(due: list[WantedFiling], cik: int, share_classes: list[Company]) -> list[str]:
    """Fetches and stores the due filings. Returns the accession numbers stored."""
    stored: list[str] = []
    suspect = False
    for wanted in due:
        filing = _filing(wanted, cik)
        try:
            store_filing(filing, share_classes)
        except RateLimited:
            raise
        except Exception as error:
            WantedFiling.objects.filter(pk=wanted.pk, stored=False).update(
                failures=F("failures") + 1, failed_at=timezone.now(), error=edgar.failure_of(filing, error)
            )
            # One file that hangs is that file's fault. Two in a row are the network's.
            if suspect and isinstance(error, edgar.OUTAGES):
                raise
            suspect = isinstance(error, edgar.OUTAGES)
            continue
        suspect = False
        stored.append(filing.accession)
        WantedFiling.objects.bulk_create(
            [current_filings.wanted(company, filing, stored=True) for company in share_classes],
            update_conflicts=True,
            unique_fields=["company", "accession"],
            update_fields=["stored", "error"],
        )
    return stored


def _is_due(wanted: WantedFiling, as_of: datetime) -> bool:
    """Whether to try the filing now: at every poll if it is fresh, and with growing delays if it is old."""
    if wanted.failed_at is None or _is_fresh(wanted, as_of):
        return True
    wait = min(_RETRY_OLD_AFTER * wanted.failures, _LONGEST_WAIT)
    return timezone.now() >= wanted.failed_at + wait


def _is_fresh(wanted: WantedFiling, as_of: datetime) -> bool:
    return wanted.accepted_at >= fresh_since(as_of)


def _filing(wanted: WantedFiling, cik: int) -> Filing:
    return Filing(
        wanted.cik or cik,
        wanted.accession,
        wanted.form,
        wanted.accepted_at,
        wanted.period,
        tuple(wanted.items),
    )

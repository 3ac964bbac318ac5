"""Keeps the SEC's list of a company's reports, so that a look back knows of those never fetched."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from audit.base.days import day_start
from research.errors import SourceError
from research.fetches import refresh
from research.models import Company, FilingCursor, ListedFiling
from research.sec import edgar
from research.sec.listing import ANNUAL, EIGHT_KS, NOTICES, Filing

# A trade, a 6-K, a removal or a prospectus says nothing by its form alone.
FORMS = (ANNUAL | EIGHT_KS | NOTICES | {"10-Q"}) - {"25", "25-NSE"}
ASK_AGAIN = timedelta(days=1)


def store_listing(company: Company, filings: Iterable[Filing]) -> int:
    """Returns how many filings were new."""
    known = set(ListedFiling.objects.filter(company=company).values_list("accession", flat=True))
    rows = [
        ListedFiling(
            company=company,
            accession=filing.accession,
            form=filing.form,
            accepted_at=filing.public_at,
            items=list(filing.items),
        )
        for filing in filings
        if filing.base_form in FORMS and filing.accession not in known
    ]
    ListedFiling.objects.bulk_create(rows, ignore_conflicts=True)
    return len(rows)


def is_listed(company: Company, first: date, last: date) -> bool:
    """Whether the stored list spans these days."""
    listed = ListedFiling.objects.filter(company=company)
    read_to = FilingCursor.objects.filter(company=company, checked_to__gte=day_start(last) - ASK_AGAIN)
    reaches_the_end = listed.filter(accepted_at__gte=day_start(last)).exists() or read_to.exists()
    return reaches_the_end and listed.filter(accepted_at__lt=day_start(first)).exists()


def refresh_listing(company: Company, since: date) -> SourceError | None:
    """Fetches the list back to `since`, and no filing."""

    def fetch() -> dict[str, Any]:
        cik = company.cik or (edgar.find_cik(company.ticker) or (None,))[0]
        return {"new": store_listing(company, edgar.list_filings(cik, since).filings) if cik else 0}

    return refresh(edgar.SERVICE, f"list from {since:%Y-%m}", company.ticker, fetch, max_age=ASK_AGAIN)

"""Keeps Yahoo's quotes current. One request serves all the holdings, whichever of them is asked about."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from audit.base.memo import remembered
from research.errors import SourceError
from research.fetches import refresh
from research.market import snapshots, yahoo
from research.models import Company, LastFetch
from research.tickers import BENCHMARK

ASK_AGAIN = timedelta(minutes=15)
KIND = "quote"


def refresh_quote(company: Company, max_age: timedelta = ASK_AGAIN) -> SourceError | None:
    """Stores the company's quote. One that the joint reply leaves out is asked for alone, to learn why."""

    def alone() -> dict[str, Any]:
        quote = yahoo.quote(company.ticker)
        return {"snapshot": snapshots.save(company, quote, quote.as_of)}

    together = _quoted_together()
    if company in together and (
        failure := refresh(yahoo.SERVICE, "quotes", "", lambda: _fetch(together), max_age=max_age)
    ):
        return failure
    return refresh(yahoo.SERVICE, KIND, company.ticker, alone, max_age=max_age)


@remembered
def _quoted_together() -> list[Company]:
    return list(Company.objects.filter(Q(holding__isnull=False) | Q(ticker=BENCHMARK)))


def _fetch(companies: list[Company]) -> dict[str, Any]:
    now, quotes = timezone.now(), yahoo.quotes([company.ticker for company in companies])
    outcome = {"attempted_at": now, "succeeded_at": now, "error": "", "rest_until": None}
    rows = {}
    with transaction.atomic():
        for company in companies:
            if quote := quotes.get(company.ticker):
                rows[company.ticker] = snapshots.save(company, quote, quote.as_of)
                LastFetch.objects.update_or_create(
                    service=yahoo.SERVICE, kind=KIND, subject=company.ticker, defaults=outcome
                )
    return {"snapshots": rows}

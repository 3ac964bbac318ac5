"""Fetches, imports and loads what each holding is made of: its sectors and, for a fund, its holdings."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import JSONField, OuterRef, Q, Subquery
from django.utils import timezone

from audit.base.errors import UserError
from audit.log import record
from research.errors import SourceError
from research.fetches import refresh
from research.market import yahoo
from research.market.types import FundHolding, Makeup
from research.models import Company, LastFetch, MarketSnapshot
from research.portfolio.exposure.look_through import Exposure, look_through
from research.portfolio.exposure.nport import FundReport, read_nport
from research.portfolio.positions import Valuation
from research.tickers import normalize_ticker

FETCHED, FILED = "Makeup", "FiledMakeup"
"""The kinds of snapshot: a data service's, and a fund's own report."""

FETCH_AGAIN = timedelta(days=30)
TRY_AGAIN = timedelta(hours=12)
OLDEST_REPORT = timedelta(days=366)


def exposure_of(held: list[Valuation], today: date) -> Exposure:
    """Returns the holdings' exposure from what is stored, in one query."""

    def latest(kind: str) -> Subquery:
        stored = MarketSnapshot.objects.filter(company=OuterRef("pk"), kind=kind).order_by("-as_of")
        return Subquery(stored.values("data")[:1], output_field=JSONField())

    companies = Company.objects.filter(holding__quantity__isnull=False)
    rows = companies.annotate(fetched=latest(FETCHED), filed=latest(FILED))
    makeups, funds = {}, set()
    for ticker, is_fund, fetched, filed in rows.values_list("ticker", "is_fund", "fetched", "filed"):
        if makeup := _best(_from_json(fetched), _from_json(filed), today):
            makeups[ticker] = makeup
        if is_fund:
            funds.add(ticker)
    return look_through(held, makeups, funds)


def stored_sectors(companies: Sequence[Company]) -> dict[Company, str]:
    """Returns the sector of each stock for which Yahoo has given one."""
    by_id = {company.pk: company for company in companies}
    rows = MarketSnapshot.objects.filter(company__in=by_id, kind=FETCHED).order_by("as_of")
    sectors = rows.values_list("company", "data")
    return {by_id[pk]: next(iter(data["sectors"])) for pk, data in sectors if len(data["sectors"]) == 1}


def refresh_makeups(now: datetime, *, retry_after: timedelta = TRY_AGAIN) -> list[SourceError]:
    """Asks Yahoo about each holding, once a month. Returns the failures."""
    tried = LastFetch.objects.filter(kind="makeup", attempted_at__gt=now - retry_after).values("subject")
    # A watched stock has no part in the exposure, but its sector makes it a peer.
    followed = Q(holding__quantity__isnull=False) | Q(holding__isnull=False, is_fund=False)
    due = Company.objects.filter(followed).exclude(ticker__in=tried)
    return [failure for company in due if (failure := _refresh(company, now))]


@transaction.atomic
def import_fund_report(typed_ticker: str, content: bytes) -> FundReport:
    """Stores a held fund's Form N-PORT. The form names no ticker, so only its CIK can be checked."""
    ticker = normalize_ticker(typed_ticker)
    if not (company := Company.objects.filter(ticker=ticker, holding__isnull=False).first()):
        raise UserError(f"{ticker} is not among your holdings. Add it first.")
    if company.name and not company.is_fund:
        raise UserError(f"{company} is not a fund. Name the fund that filed the form.")
    report = read_nport(content)
    if company.cik and report.cik and company.cik != report.cik:
        raise UserError(f"The form is that of {report.name}, which is not {ticker}'s filer. Check the file.")
    store_makeup(company, report.makeup, timezone.now(), FILED)
    record("fund_report.imported", ticker=ticker, name=report.name, as_of=report.makeup.as_of)
    return report


def store_makeup(company: Company, makeup: Makeup, now: datetime, kind: str = FETCHED) -> None:
    data = asdict(makeup) | {"as_of": makeup.as_of.isoformat()}
    MarketSnapshot.objects.update_or_create(company=company, kind=kind, as_of=now, defaults={"data": data})


def _refresh(company: Company, now: datetime) -> SourceError | None:
    def fetch() -> dict[str, Any]:
        if makeup := yahoo.makeup(company.ticker):
            store_makeup(company, makeup, now)
        return {"sectors": len(makeup.sectors), "holdings": len(makeup.holdings)} if makeup else {}

    return refresh(yahoo.SERVICE, "makeup", company.ticker, fetch, max_age=FETCH_AGAIN)


def _best(fetched: Makeup | None, filed: Makeup | None, today: date) -> Makeup | None:
    """Returns the source that covers more of the fund, unless it is a stale report, with Yahoo's sectors."""
    if not (fetched and filed):
        return fetched or filed
    is_stale = fetched.covered and today - filed.as_of > OLDEST_REPORT
    fuller = fetched if is_stale or fetched.covered > filed.covered else filed
    return replace(fuller, sectors=fetched.sectors or filed.sectors)


def _from_json(data: dict[str, Any] | None) -> Makeup | None:
    if not data:
        return None
    holdings = tuple(FundHolding(**row) for row in data["holdings"])
    return Makeup(
        data["source"], date.fromisoformat(data["as_of"]), data["sectors"], holdings, data["covered"]
    )

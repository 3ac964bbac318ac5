"""Loads a company's figures as they could be known at a time: its own XBRL first, and Yahoo for the rest.

Each topic comes from one source, so two definitions of a measure never stand side by side.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from audit.base.days import NEW_YORK, new_york_day
from research.errors import SourceError
from research.fetches import refresh
from research.findings import Fact, Findings
from research.market import filed_facts, quoted_facts, series, snapshots, xbrl, yahoo
from research.market.filed_facts import Report
from research.market.prices import bars_as_of, refresh_prices
from research.market.types import Bar, Estimates, Quote, Ratios
from research.models import Company, Document, ReportedFigure
from research.sec import edgar
from research.trading_days import fresh_since

FILING_DAY_ENDS = time(17, 30)
"""A figure has only its filing's date. What the SEC accepts after this hour is dated the next day."""
OLDEST_PERIOD = timedelta(days=200)
OLDEST_SNAPSHOT = timedelta(days=45)
ROUNDING = timedelta(days=20)
"""Yahoo rounds a fiscal quarter's end to a month's."""
ASK_SEC_AGAIN = timedelta(hours=20)
ASK_SEC_AFTER_A_REPORT = timedelta(minutes=30)
ASK_YAHOO_AGAIN = timedelta(hours=4)
_COLUMNS = ("measure", "start", "end", "value", "form", "filed")


def fundamental_findings(company: Company, as_of: datetime) -> Findings:
    if company.is_fund:
        return Findings()
    sec_failure, yahoo_failure = _refresh_figures(company), refresh_estimates(company)
    refresh_prices(company, as_of)
    bars, _ = bars_as_of(company, as_of)
    today = new_york_day(as_of)
    last = bars[-1] if bars and bars[-1].date >= new_york_day(fresh_since(as_of)) else None

    splits = [bar for bar in bars if bar.split]
    report = _report(company, as_of, splits)
    current = report is not None and today - report.end <= OLDEST_PERIOD
    filed = _filed(company, report, last if current else None) if report else []
    quoted = _quoted(company, as_of, last, splits) + _expected(company, as_of, report)
    chosen = {fact.topic: fact for fact in (quoted + filed if current else filed + quoted)}
    facts = tuple(sorted(chosen.values(), key=lambda fact: (-fact.materiality, fact.topic)))

    gaps = [f"Fundamentals: {sec_failure}"] if sec_failure else []
    if yahoo_failure:
        gaps.append(f"Consensus and earnings date: {yahoo_failure}")
    if "fundamentals.growth" not in chosen and not filed and not sec_failure:
        gaps.append("Fundamentals: no reported figures are stored")
    if report and not current and any(fact in filed for fact in facts):
        gaps.append(f"Fundamentals: the latest filed figures are old, for the {report.period}")
    return Findings(facts, tuple(gaps))


def store_company_facts(company: Company, company_facts: Mapping[str, Any]) -> int:
    """Keeps the measures that we use from the SEC's companyfacts JSON. Returns how many figures are new."""
    rows = [
        ReportedFigure(company=company, **{name: getattr(figure, name) for name in _COLUMNS})
        for figure in xbrl.extract(company_facts)
    ]
    stored = ReportedFigure.objects.filter(company=company)
    before = stored.count()
    ReportedFigure.objects.bulk_create(rows, ignore_conflicts=True)
    return stored.count() - before


def last_filing_day(as_of: datetime) -> date:
    """Returns the latest day whose filed figures were all public at `as_of`."""
    now = as_of.astimezone(NEW_YORK)
    return now.date() - timedelta(days=now.time() < FILING_DAY_ENDS)


def consensus_for(company: Company, quarter_end: date, before: datetime) -> Estimates | None:
    """The last estimates stored for a quarter."""
    stored = snapshots.recent(company, Estimates, before, timedelta(days=120))
    return next((found for _, found in stored if abs(found.quarter_end - quarter_end) <= ROUNDING), None)


def refresh_estimates(company: Company) -> SourceError | None:
    """Stores Yahoo's quote, estimates and ratios. Yahoo drops a consensus once the results are out."""

    def fetch() -> dict[str, Any]:
        quote = yahoo.quote(company.ticker)
        rows = [snapshots.save(company, quote, quote.as_of)]
        estimates, ratios = yahoo.summary(company.ticker)
        if estimates:
            rows.append(snapshots.save(company, estimates, quote.as_of))
        if ratios:
            rows.append(snapshots.save(company, ratios, quote.as_of))
        return {"snapshots": rows, "as_of": quote.as_of}

    return refresh(yahoo.SERVICE, "fundamentals", company.ticker, fetch, max_age=ASK_YAHOO_AGAIN)


def _refresh_figures(company: Company) -> SourceError | None:
    if not (cik := company.cik):
        return None

    def fetch() -> dict[str, Any]:
        try:
            return {"new_figures": store_company_facts(company, edgar.company_facts(cik))}
        except edgar.NotFound:
            # It files no XBRL, like most foreign companies traded over the counter.
            return {"new_figures": 0}

    max_age = ASK_SEC_AFTER_A_REPORT if _lacks_latest_report(company) else ASK_SEC_AGAIN
    return refresh(edgar.SERVICE, "xbrl", company.ticker, fetch, max_age=max_age)


def _lacks_latest_report(company: Company) -> bool:
    reports = Document.objects.filter(companies=company, form__in=("10-K", "10-Q"), period__isnull=False)
    period = reports.order_by("-period").values_list("period", flat=True).first()
    return period is not None and not ReportedFigure.objects.filter(company=company, end__gte=period).exists()


def _report(company: Company, as_of: datetime, splits: Sequence[Bar]) -> Report | None:
    rows = ReportedFigure.objects.filter(
        company=company, filed__lte=last_filing_day(as_of), measure__in=xbrl.TAGS
    )
    figures = [_in_present_shares(xbrl.Figure(**row), splits) for row in rows.values(*_COLUMNS)]
    accounts = xbrl.Accounts(figures)
    latest = accounts.latest("revenue", "operating_income", "eps")
    return Report(company.ticker, accounts, latest) if latest else None


def _in_present_shares(figure: xbrl.Figure, splits: Sequence[Bar]) -> xbrl.Figure:
    power = {"eps": -1, "shares": 1, "diluted_shares": 1}.get(figure.measure)
    if power is None:
        return figure
    since_filed = series.combined_split(bar for bar in splits if bar.date > figure.filed)
    return replace(figure, value=figure.value * since_filed**power)


def _filed(company: Company, report: Report, last: Bar | None) -> list[Fact]:
    facts = [
        make(report) for make in (filed_facts.growth, filed_facts.margins, filed_facts.cash, filed_facts.debt)
    ]
    published = datetime.combine(report.latest.filed, FILING_DAY_ENDS, NEW_YORK)
    if expected := consensus_for(company, report.end, before=published):
        facts.append(filed_facts.surprise(report, expected))
    # Filed per-share figures may be for another share class: a BRK.A is 1,500 BRK.B.
    if last and company.currency == filed_facts.DOLLARS and "." not in company.ticker:
        facts.append(filed_facts.valuation(report, last))
    return list(filter(None, facts))


def _quoted(company: Company, as_of: datetime, last: Bar | None, splits: Sequence[Bar]) -> list[Fact]:
    facts = []
    if found := snapshots.latest(company, Ratios, as_of, OLDEST_SNAPSHOT):
        facts += quoted_facts.from_ratios(company.ticker, *found)
    if last and (quoted := snapshots.latest(company, Quote, as_of, OLDEST_SNAPSHOT)):
        day, quote = quoted
        if all(split.date <= day for split in splits):
            facts += filter(None, [quoted_facts.valuation(company.ticker, quote, last)])
    return facts


def _expected(company: Company, as_of: datetime, report: Report | None) -> list[Fact]:
    if not (quoted := snapshots.latest(company, Quote, as_of, OLDEST_SNAPSHOT)):
        return []
    day, quote = quoted
    estimates = None
    found = snapshots.latest(company, Estimates, as_of, OLDEST_SNAPSHOT)
    if found and (report is None or found[1].quarter_end > report.end + ROUNDING):
        day, estimates = found
    facts = [
        quoted_facts.consensus(company.ticker, day, estimates, quote.rating),
        quoted_facts.next_earnings(company.ticker, quote, new_york_day(as_of)),
    ]
    return list(filter(None, facts))

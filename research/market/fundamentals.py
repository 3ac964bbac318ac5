"""Loads a company's figures as they could be known at a time: its own XBRL first, and Yahoo for the rest.

Each topic comes from one source, so two definitions of a measure never stand side by side.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from audit.base.days import NEW_YORK, new_york_day
from research.errors import SourceError
from research.fetches import refresh
from research.findings import Fact, Findings
from research.market import filed_facts, quoted_facts, series, snapshots, xbrl, yahoo
from research.market.prices import bars_as_of, refresh_prices
from research.market.splits import share_ratio
from research.market.types import Bar, Estimates, Quote, Ratios
from research.market.xbrl import cross_checks
from research.market.xbrl.cross_checks import ROUNDING
from research.market.xbrl.report import HEADLINE, Report
from research.market.xbrl.store import FILING_DAY_ENDS, filed_figures, refresh_figures
from research.market.xbrl.store import last_filing_day as last_filing_day
from research.market.xbrl.store import store_company_facts as store_company_facts
from research.models import Company
from research.trading_days import fresh_since

OLDEST_PERIOD = timedelta(days=200)
OLDEST_SNAPSHOT = timedelta(days=45)
ASK_YAHOO_AGAIN = timedelta(hours=4)
_QUARTERLY = (*HEADLINE, "gross_profit", "net_interest_income", "operating_cash_flow")
_VALUATION = "fundamentals.valuation"


def fundamental_findings(company: Company, as_of: datetime) -> Findings:
    if company.is_fund:
        return Findings()
    sec_failure, yahoo_failure = refresh_figures(company), refresh_estimates(company)
    refresh_prices(company, as_of)
    gaps = [f"Fundamentals: {sec_failure}"] if sec_failure else []
    if yahoo_failure:
        gaps.append(f"Consensus and earnings date: {yahoo_failure}")
    found = stored_findings(company, as_of)
    if not (
        sec_failure or found.gaps or any(fact.origin == "company" and fact.values for fact in found.facts)
    ):
        gaps.append("Fundamentals: no reported figures are stored")
    return Findings(gaps=tuple(gaps)) + found


def stored_findings(company: Company, as_of: datetime) -> Findings:
    """Builds the facts from stored rows alone, so that it can be repeated once a new report is stored."""
    bars, _ = bars_as_of(company, as_of)
    last = bars[-1] if bars and bars[-1].date >= new_york_day(fresh_since(as_of)) else None
    splits = [bar for bar in bars if bar.split]
    report = _report(company, as_of, splits)
    ratios = snapshots.latest(company, Ratios, as_of, OLDEST_SNAPSHOT)
    quoted = quoted_facts.from_ratios(company.ticker, *ratios) if ratios else []
    quoted += _quoted_valuation(company, as_of, last, splits) + _expected(company, as_of, report)
    if report is None:
        return Findings(_one_a_topic(quoted))

    filed, gaps = _filed(company, report), report.withheld()
    if ratios:
        gaps += cross_checks.disagreements(report, ratios[1])
    # A foreign filer tags only its year or half-year, so Yahoo may know a later quarter.
    overtaken = ratios and report.is_foreign and (ratios[1].quarter_end or date.min) > report.end + ROUNDING
    if overtaken or new_york_day(as_of) - report.end > OLDEST_PERIOD:
        facts = _one_a_topic(filed + quoted)
        if any(fact in filed for fact in facts):
            gaps.append(f"Fundamentals: the latest filed figures are old, for the {report.period}")
        return Findings(facts, tuple(gaps))
    valued = (
        _valuation(company, report, last, Findings(tuple(quoted)).fact(_VALUATION)) if last else Findings()
    )
    gaps += [
        f"Fundamentals: the filed figures precede what may be a spin-off on {bar.date}, and are not adjusted"
        for bar in splits
        if bar.date > report.latest.filed and not _is_true_split(bar)
    ]
    return Findings(_one_a_topic([*quoted, *filed, *valued.facts]), (*gaps, *valued.gaps))


def filed_quarters(company: Company, as_of: datetime) -> dict[date, dict[str, xbrl.Figure]]:
    """Returns the main figures of each stored quarter, by its end: in today's shares, and only if sound."""
    bars, _ = bars_as_of(company, as_of)
    if not (report := _report(company, as_of, [bar for bar in bars if bar.split])):
        return {}
    accounts = report.accounts
    quarters = {
        end: {measure: figure for measure in _QUARTERLY if (figure := accounts.quarter(measure, end))}
        for end in sorted({figure.end for figure in accounts.figures if figure.measure in HEADLINE})
    }
    return {end: figures for end, figures in quarters.items() if figures}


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


def _one_a_topic(facts: Sequence[Fact]) -> tuple[Fact, ...]:
    """Keeps the last fact of each topic."""
    chosen = {fact.topic: fact for fact in facts}
    return tuple(sorted(chosen.values(), key=lambda fact: (-fact.materiality, fact.topic)))


def _report(company: Company, as_of: datetime, splits: Sequence[Bar]) -> Report | None:
    splits = [bar for bar in splits if _is_true_split(bar)]
    figures = [_in_present_shares(figure, splits) for figure in filed_figures(company, as_of)]
    accounts = xbrl.Accounts(figures)
    if not (latest := accounts.latest(*HEADLINE)):
        return None
    split_on = max((bar.date for bar in splits if bar.date > latest.filed), default=None)
    report = Report(company.ticker, accounts, latest, split_on)
    if cross_checks.is_revenue_far_off(report, _consensus_before(company, report)):
        return replace(report, accounts=xbrl.Accounts(figures, contradicted=[("revenue", report.end)]))
    return report


def _is_true_split(bar: Bar) -> bool:
    return bool(bar.split and share_ratio(bar.split))


def _in_present_shares(figure: xbrl.Figure, splits: Sequence[Bar]) -> xbrl.Figure:
    power = {"eps": -1, "shares": 1, "diluted_shares": 1}.get(figure.measure)
    if power is None:
        return figure
    since_filed = series.combined_split(bar for bar in splits if bar.date > figure.filed)
    return replace(figure, value=figure.value * since_filed**power)


def _consensus_before(company: Company, report: Report) -> Estimates | None:
    published = datetime.combine(report.latest.filed, FILING_DAY_ENDS, NEW_YORK)
    return consensus_for(company, report.end, before=published)


def _filed(company: Company, report: Report) -> list[Fact]:
    makers = (filed_facts.growth, filed_facts.bank, filed_facts.margins, filed_facts.cash, filed_facts.debt)
    facts = [make(report) for make in makers]
    if expected := _consensus_before(company, report):
        facts.append(filed_facts.surprise(report, expected))
    return list(filter(None, facts))


def _valuation(company: Company, report: Report, last: Bar, quoted: Fact | None) -> Findings:
    """Returns the valuation from the filings, unless Yahoo's must stand in for it."""
    if company.currency != report.currency or cross_checks.may_be_another_share(report, company.name):
        gap = "Fundamentals: valuation is withheld (the filed figures may be for another share or currency)"
        return Findings(gaps=() if quoted else (gap,))
    filed = filed_facts.valuation(report, last)
    if filed and quoted and cross_checks.valuations_differ(filed, quoted):
        gap = (
            "Fundamentals: sources disagree on valuation, so Yahoo's is given (the filed share count or EPS "
            "does not fit the listed share, as with depositary shares or several classes)"
        )
        return Findings(gaps=(gap,))
    says_less = filed and quoted and "trailing_eps" in quoted.values.keys() - filed.values.keys()
    return Findings((filed,) if filed and not says_less else ())


def _quoted_valuation(
    company: Company, as_of: datetime, last: Bar | None, splits: Sequence[Bar]
) -> list[Fact]:
    if last and (quoted := snapshots.latest(company, Quote, as_of, OLDEST_SNAPSHOT)):
        day, quote = quoted
        if all(split.date <= day for split in splits):
            return list(filter(None, [quoted_facts.valuation(company.ticker, quote, last)]))
    return []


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

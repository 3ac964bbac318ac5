"""The facts on a company's figures as they could be known at a time: its own XBRL first, and Yahoo's next.

Each topic comes from one source, so two definitions of a measure never stand side by side.
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

from research.errors import SourceError
from research.financials import quoted_facts
from research.financials.accounts import Accounts, accounts_of, filed_at, filed_report
from research.financials.as_of import Figures
from research.financials.consensus import refresh_estimates, surprises
from research.financials.dividend import dividend_fact, dividend_of
from research.financials.figure import Figure
from research.financials.filed import cross_checks
from research.financials.filed import facts as filed_facts
from research.financials.filed.report import HEADLINE, Report
from research.financials.filed.store import refresh_figures
from research.financials.market_value import market_value
from research.findings import Fact, Findings
from research.market.prices import refresh_prices
from research.models import Company

_QUARTERLY = (*HEADLINE, "gross_profit", "net_interest_income", "operating_cash_flow")
_OF_THE_LATEST_QUARTER_ONLY = ("fundamentals.surprise", "fundamentals.bank")
_FROM_THE_ACCOUNTS = {f"fundamentals.{topic}" for topic in ("growth", "bank", "margins", "cash", "debt")}
_OF_THE_PERIOD = (filed_facts.growth, filed_facts.bank, filed_facts.margins, filed_facts.cash)
_FROM_THE_SEC = "Fundamentals"


def refresh_fundamentals(company: Company, as_of: datetime) -> dict[str, SourceError]:
    """Fetches what is due. Returns each failure, by what it leaves out."""
    if company.is_fund:
        return {}
    failures = {
        _FROM_THE_SEC: refresh_figures(company),
        "Consensus and earnings date": refresh_estimates(company),
    }
    refresh_prices(company, as_of)
    return {name: failure for name, failure in failures.items() if failure}


def fundamental_findings(figures: Figures, failures: Mapping[str, SourceError] | None = None) -> Findings:
    """Builds the facts from stored rows alone. Call it once the day's filings are stored too."""
    company, failures = figures.company, failures or {}
    accounts = accounts_of(figures)
    dividend = dividend_fact(accounts, dividend_of(figures))
    if company.is_fund:
        return Findings((dividend,) if dividend else ())
    value = market_value(accounts)
    facts = quoted_facts.from_ratios(company.ticker, *figures.ratios) if figures.ratios else []
    facts += _expected(accounts)
    gaps = list(accounts.gaps)
    if accounts.filed:
        found = _with_filed(accounts, accounts.filed, facts)
        facts, gaps = list(found.facts), [*gaps, *found.gaps]
    if accounts.released:
        facts += filter(None, (make(accounts.released) for make in _OF_THE_PERIOD))
    facts += filter(None, (value.fact, dividend))
    gaps += value.gaps
    if not (gaps or _FROM_THE_SEC in failures or any(fact.topic in _FROM_THE_ACCOUNTS for fact in facts)):
        gaps.append("Fundamentals: no reported figures are stored")
    return Findings(_one_a_topic(facts), (*fetch_gaps(failures), *gaps))


def fetch_gaps(failures: Mapping[str, SourceError]) -> tuple[str, ...]:
    return tuple(f"{name}: {error}" for name, error in failures.items())


def filed_quarters(figures: Figures) -> dict[date, dict[str, Figure]]:
    """Returns the main figures of each stored quarter, by its end: in today's shares, and only if sound."""
    if not (report := filed_report(figures)):
        return {}
    filed = report.filed
    quarters = {
        end: {measure: figure for measure in _QUARTERLY if (figure := filed.quarter(measure, end))}
        for end in sorted({figure.end for figure in filed.figures if figure.measure in HEADLINE})
    }
    return {end: found for end, found in quarters.items() if found}


def _with_filed(accounts: Accounts, report: Report, quoted: list[Fact]) -> Findings:
    """Adds the filed accounts' facts to Yahoo's. On one topic, the more current of the two comes last."""
    figures, newer = accounts.figures, accounts.released
    filed = _filed(figures, report)
    gaps = cross_checks.disagreements(report, figures.ratios[1]) if figures.ratios else []
    if newer:
        filed = [fact for fact in filed if fact.topic not in _OF_THE_LATEST_QUARTER_ONLY]
    if accounts.is_current:
        return Findings((*quoted, *filed), tuple(gaps))
    replaced = {fact.topic for fact in quoted} | {
        fact.topic for make in _OF_THE_PERIOD if newer and (fact := make(newer))
    }
    if any(fact.topic not in replaced for fact in filed):
        gaps.append(f"Fundamentals: the latest filed figures are old, for the {report.period}")
    return Findings((*filed, *quoted), tuple(gaps))


def _one_a_topic(facts: Sequence[Fact]) -> tuple[Fact, ...]:
    """Keeps the last fact of each topic."""
    chosen = {fact.topic: fact for fact in facts}
    return tuple(sorted(chosen.values(), key=lambda fact: (-fact.materiality, fact.topic)))


def _filed(figures: Figures, report: Report) -> list[Fact]:
    facts = [make(report) for make in (*_OF_THE_PERIOD, filed_facts.debt)]
    if report.quarterly and (revenue := report.figure("revenue")) and revenue.value:
        found = surprises(figures.company, [revenue], report.latest.day, filed_at(report), is_plain_gaap=True)
        facts += (filed_facts.surprise(report, each) for each in found)
    return list(filter(None, facts))


def _expected(accounts: Accounts) -> list[Fact]:
    figures = accounts.figures
    if not figures.quote:
        return []
    ticker, quote = figures.company.ticker, figures.quote[1]
    day, estimates = accounts.estimates or (figures.quote[0], None)
    facts = [
        quoted_facts.consensus(ticker, day, estimates, quote.rating),
        quoted_facts.next_earnings(ticker, quote, figures.today),
    ]
    return list(filter(None, facts))

"""Compares a company's reports with its earlier ones, and its results with its guidance."""

from datetime import datetime

from research.comparisons.guidance.facts import promise_facts
from research.comparisons.guidance.store import read_figures
from research.comparisons.reports.changes import change_facts
from research.comparisons.reports.filings import compare_reports
from research.comparisons.results.facts import results_findings
from research.documents.upcoming.store import read_dates
from research.findings import Findings
from research.models import Company


def compare_pending(now: datetime, company: Company | None = None) -> None:
    """Runs the pending comparisons on what was public at `now`, for one company or all.

    With nothing new it makes four queries.
    """
    compare_reports(now, company)
    read_figures(now, company)
    read_dates(now, company)


def comparison_findings(company: Company, as_of: datetime) -> Findings:
    """Returns the latest results, how they met guidance, and the main report changes. Fetches nothing."""
    compared = Findings((*promise_facts(company, as_of), *change_facts(company, as_of)))
    return results_findings(company, as_of) + compared

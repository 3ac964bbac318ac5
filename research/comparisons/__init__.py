"""Sets what a company says now against what it said before: report against report, result against promise."""

from datetime import datetime

from research.comparisons.guidance.facts import promise_facts
from research.comparisons.guidance.store import read_figures
from research.comparisons.reports.changes import change_facts
from research.comparisons.reports.filings import compare_reports
from research.findings import Findings
from research.models import Company


def compare_pending(now: datetime, company: Company | None = None) -> None:
    """Works through what was public at `now`, about one company or all. With nothing new: three queries."""
    compare_reports(now, company)
    read_figures(now, company)


def comparison_findings(company: Company, as_of: datetime) -> Findings:
    """The few changes that matter, and the latest results against their promises. Uses stored rows only."""
    return Findings((*promise_facts(company, as_of), *change_facts(company, as_of)))

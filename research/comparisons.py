"""Compares a company's reports with its earlier ones, and its results with its guidance."""

from collections.abc import Mapping
from datetime import datetime

from research.documents.calls import call_gaps
from research.documents.upcoming import read_dates
from research.errors import SourceError
from research.financials.as_of import Figures
from research.financials.card.facts import results_findings
from research.financials.fundamentals import fundamental_findings
from research.financials.guidance.facts import guidance_facts
from research.financials.store import read_figures
from research.findings import Findings
from research.models import Company
from research.redlines.changes import change_facts
from research.redlines.filings import compare_reports


def compare_pending(now: datetime, company: Company | None = None) -> None:
    """Runs the pending comparisons on what was public at `now`, for one company or all.

    With nothing new it makes four queries.
    """
    compare_reports(now, company)
    read_figures(now, company)
    read_dates(now, company)


def figure_findings(figures: Figures, failures: Mapping[str, SourceError] | None = None) -> Findings:
    """Returns all that the company's figures and reports show. `failures` are the fetches' own."""
    return fundamental_findings(figures, failures) + comparison_findings(figures)


def comparison_findings(figures: Figures) -> Findings:
    """Returns the latest results, how they met guidance, and the main report changes. Fetches nothing."""
    compared = (*guidance_facts(figures), *change_facts(figures.company, figures.as_of))
    return results_findings(figures) + Findings(compared, gaps=call_gaps(figures.company, figures.as_of))

"""What is stored about a company, and what a comparison still lacks."""

from datetime import datetime

from research.comparisons.filings import FORMS
from research.models import Company
from research.models.documents import visible_at


def what_is_lacking(company: Company, as_of: datetime, form: str | None = None) -> str:
    reports = company.documents.filter(visible_at(as_of), form__in=[form] if form else FORMS)
    if forms := sorted(set(reports.values_list("form", flat=True))):
        have, need = " and ".join(f"one {name}" for name in forms), f"the previous {' or '.join(forms)}"
        return f"Nothing to compare yet: {company.ticker} has only {have} stored. Ingest {need}."
    wanted = form or "10-K or 10-Q"
    return f"Nothing to compare yet: {company.ticker} has no {wanted} stored. Ingest two of the same form."

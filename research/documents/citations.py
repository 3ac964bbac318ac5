"""Formats the citation that is shown beside a quote from a document."""

from datetime import date
from textwrap import shorten

from audit.base.days import new_york_day
from research.models import Company, Document


def source_of(document: Document, locator: str) -> str:
    title = shorten(document.title.partition(" for the period ended")[0], 80, placeholder="…")
    outlet = "" if document.kind in Document.OWN_KINDS else document.publisher
    source = ", ".join(filter(None, (outlet, title, shorten(locator, 48, placeholder="…"))))
    return source if document.published_at else f"{source} (undated)"


def day_of(document: Document) -> date | None:
    return new_york_day(document.published_at) if document.published_at else None


def origin_of(document: Document, company: Company) -> str:
    """Returns a key for the document's origin, which non-independent documents share.

    A release, its 8-K, the call and the 10-Q all come from the company. Insiders' and funds' filings do not.
    """
    if document.kind in Document.OWN_KINDS and document.needs_reading:
        return f"company:{company.ticker}"
    return f"story:{document.story or document.content_hash[:16]}"


def period_of(document: Document) -> str:
    reported = document.period and document.needs_reading and not document.form.startswith(("8-K", "6-K"))
    return f"period ended {document.period}" if reported else ""

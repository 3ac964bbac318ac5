"""Works out which companies a document concerns."""

import re
from pathlib import PurePath
from typing import Any

from django.db.models import Q

from audit.base.errors import UserError
from research.documents.mentions import mentioned_companies, mentions, same_name, short_name
from research.documents.search import documents_matching
from research.models import Company, Document
from research.parsed import ParsedDocument
from research.tickers import normalize_ticker

OPENING = 600
"""A company names itself within this many characters of the start of its own release or call."""


def companies_of(parsed: ParsedDocument, name: str = "", given: Company | None = None) -> list[Company]:
    """Returns the companies that a document concerns.

    A company's own document concerns it alone, whoever else it names. Others concern all they name.
    """
    known = list(Company.objects.all())
    if given and given.cik and parsed.cik and given.cik != parsed.cik:
        raise UserError(
            f"{name} is from {parsed.company_name or f'CIK {parsed.cik}'}, not {given}. Check the ticker."
        )
    if parsed.kind in Document.OWN_KINDS:
        own = [given] if given else _authors(parsed, name, known)
        for company in own:
            _learn_identity(company, parsed)
        return own
    named = [given] if given else _named_by_parser(parsed, known)
    return list(dict.fromkeys([*named, *mentioned_companies(f"{parsed.title}\n{parsed.text}", known)]))


def adopt_documents(instance: Company, **_: Any) -> None:
    """Links a new or newly named company to the stored documents that mention it. A `post_save` hook."""
    names = " ".join([instance.ticker, short_name(instance.name), *instance.aliases])
    shared = ~Q(kind__in=(*Document.OWN_KINDS, Document.Kind.NEWS))
    unclaimed = Document.objects.filter(shared | Q(companies=None), needs_reading=True).exclude(
        companies=instance
    )
    for document in Document.objects.filter(pk__in=documents_matching(names, unclaimed)):
        own = document.kind in Document.OWN_KINDS
        if mentions(f"{document.title}\n{document.text[: OPENING if own else None]}", instance):
            document.companies.add(instance)


def _authors(parsed: ParsedDocument, name: str, known: list[Company]) -> list[Company]:
    if named := _named_by_parser(parsed, known):
        return named
    if ticker := _ticker(parsed.ticker):
        return [Company.objects.get_or_create(ticker=ticker)[0]]
    if parsed.cik or parsed.signals:
        return []
    first_word = re.split(r"[_\s]|-(?![A-Z][_\s])", PurePath(name).stem)[0]
    in_file_name = [company for company in known if company.ticker == _ticker(first_word)]
    if in_file_name or parsed.company_name:
        return in_file_name
    return mentioned_companies(parsed.text[:OPENING], known)[:1]


def _named_by_parser(parsed: ParsedDocument, known: list[Company]) -> list[Company]:
    """Returns the known companies that the parser identified: several if the owner holds share classes."""
    ticker = _ticker(parsed.ticker)
    return [
        company
        for company in known
        if company.ticker == ticker
        or (
            company.cik == parsed.cik
            if company.cik and parsed.cik
            else same_name(company.name, parsed.company_name)
        )
    ]


def _learn_identity(company: Company, parsed: ParsedDocument) -> None:
    """Fills in the company's name and CIK. Trusts a filing's cover, or a headline that has the ticker."""
    stated = _ticker(parsed.ticker)
    if stated != company.ticker and (stated or not parsed.form):
        return
    fuller = parsed.cik and not company.cik and same_name(company.name, parsed.company_name)
    name = parsed.company_name[:200] if fuller or not company.name else company.name
    cik = company.cik or parsed.cik
    if (name, cik) != (company.name, company.cik):
        company.name, company.cik = name, cik
        company.save(update_fields=["name", "cik"])


def _ticker(written: str) -> str:
    try:
        return normalize_ticker(written)
    except UserError:
        return ""

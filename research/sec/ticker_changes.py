"""Follows what the SEC's list of tickers says has become of a company."""

from contextlib import suppress

from django.conf import settings

from audit.log import record
from research.errors import SourceError
from research.models import Company
from research.sec import edgar


def successor(company: Company) -> int | None:
    """Returns the CIK of a new filer that has taken over the ticker, as a new holding company does.

    A change is followed once: if the owner puts the old CIK back in the admin, it stays.
    """
    if company.cik in company.former_ciks:
        return None
    # The filings of the known filer must not wait on this list.
    with suppress(SourceError):
        if (found := edgar.find_cik(company.ticker)) and found[0] != company.cik:
            return found[0]
    return None


def follow(company: Company, cik: int) -> None:
    record("company.new_cik", ticker=company.ticker, before=company.cik, cik=cik)
    company.former_ciks, company.cik = [*company.former_ciks, company.cik], cik
    company.save(update_fields=["cik", "former_ciks"])


def why_unpriced(company: Company) -> str:
    """Says what probably became of a ticker whose prices have stopped, and what the owner can do."""
    if settings.FINAGENT_OFFLINE:
        return ""
    ticker = company.ticker
    remove = f"`finagent holdings remove {ticker}`"
    with suppress(SourceError):
        if company.cik:
            listed = edgar.tickers_of(company.cik)
            if not listed:
                gone = f"The SEC no longer lists {ticker}, so it was probably acquired or delisted"
                return f"{gone}: run {remove}."
            if ticker not in listed:
                rename = f"`finagent holdings rename {ticker} {listed[0]}`"
                return f"The SEC now lists the company as {listed[0]}: to follow it, run {rename}."
    return f"If it has a new ticker, run `finagent holdings rename {ticker} NEW`; if it is gone, {remove}."

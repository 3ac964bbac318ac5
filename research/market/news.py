"""Fetches the news of one company, which is stored as documents, and the whole market's headlines."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from research.documents.citations import domain_of, without_addresses
from research.documents.mentions import mentions
from research.documents.store import store_document
from research.errors import SourceError
from research.fetches import NEWS
from research.market import snapshots
from research.market.services import Service, refresh_from_any
from research.market.types import MarketHeadline, NewsItem
from research.models import Company, Document
from research.parsed import Arrival, ParsedDocument

ASK_AGAIN = timedelta(minutes=30)
POLLS_A_DAY = 720
"""For all holdings together, since Yahoo gives one company's news at a time."""
_ON_THE_MARKET = re.compile(
    r"(?:stock market|markets? (?:wrap|today|live)|(?:u\.?s\.? |global |tech )?(?:stocks|equities)\b(?! to )"
    r"|wall st|(?:the )?(?:dow|s&p 500|nasdaq)\b)",
    re.IGNORECASE,
)
"""How a report of the day's trading opens. Most of the rest is advice on funds."""


def polling_interval(holdings: int) -> timedelta:
    return max(ASK_AGAIN, timedelta(days=holdings / POLLS_A_DAY))


def refresh_news(company: Company, max_age: timedelta = ASK_AGAIN) -> SourceError | None:
    def fetch(service: Service) -> dict[str, Any]:
        return _store(company, service.news(company.ticker))

    return refresh_from_any(NEWS, company.ticker, fetch, max_age)


def refresh_market_headlines(benchmark: Company) -> SourceError | None:
    """Keeps the headlines on the whole market from among the benchmark's news. No model reads them."""

    def fetch(service: Service) -> dict[str, Any]:
        kept = []
        for item in service.news(benchmark.ticker):
            title = without_addresses(" ".join(item.title.split()))
            if item.published_at and _ON_THE_MARKET.match(title) and "?" not in title:
                credit = domain_of(item.url) or without_addresses(item.publisher)
                snapshots.save(benchmark, MarketHeadline(title, credit), item.published_at)
                kept.append(title)
        return {"headlines": kept}

    return refresh_from_any("market news", benchmark.ticker, fetch, ASK_AGAIN)


def _store(company: Company, items: Sequence[NewsItem]) -> dict[str, Any]:
    """Stores only the stories that mention the company. Most do not, and each costs a model call to read."""
    kept = [story for story in map(_as_document, items) if mentions(story.text, company)]
    new = sum(store_document(story, [company])[1] for story in kept)
    return {"stories": len(items), "about_the_company": len(kept), "new": new}


def _as_document(item: NewsItem) -> ParsedDocument:
    lines = (" ".join(line.split()) for line in (item.title, item.summary))
    return ParsedDocument(
        kind=Document.Kind.NEWS,
        title=item.title,
        text="\n".join(filter(None, lines)),
        publisher=item.publisher,
        url=item.url if item.url.startswith(("https://", "http://")) else "",
        external_id=item.id,
        published_at=item.published_at,
        arrival=Arrival.NEWS,
        sender=domain_of(item.url),
    )

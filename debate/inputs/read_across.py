"""Finds what the owner's other companies say that bears on one holding. Uses stored rows only."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from django.db.models import Q

from audit.base.days import new_york_day
from research.analysis.peers import in_its_sector, other_companies
from research.documents.mentions import short_name
from research.documents.search import sentences_naming
from research.documents.similarity import repeats
from research.financials.as_of import figures_as_of
from research.financials.card.facts import results_findings
from research.findings import Fact, Findings
from research.models import Company, Document
from research.text.currencies import SIGN

NAMED_WITHIN = timedelta(days=100)
RESULTS_WITHIN = timedelta(days=21)
MOST_MENTIONS, MOST_FROM_ONE, MOST_RESULTS = 3, 2, 2

_DEALINGS = re.compile(
    r"customer|suppl[iy]|compet|rival|partner|agreement|contract|licen[cs]|lawsuit|sued|acqui|orders?\b|"
    rf"demand|revenue|sales|{SIGN}\d|\d ?%",
    re.I,
)


def read_across(company: Company, as_of: datetime) -> Findings:
    """Returns a few sentences in which other holdings name the company, and its peers' fresh results.

    A peer is a holding in the same sector, or one that names the company or is named by it.
    """
    others = other_companies(company)
    if company.is_fund or not others:
        return Findings()
    named_by = {other: _mentions(company, other, as_of) for other in others}
    reported = {other: fact for other in _published(others, as_of) if (fact := _fresh_results(other, as_of))}
    alike = in_its_sector(company, list(reported), as_of)
    peers = [
        fact
        for other, fact in reported.items()
        if named_by[other] or other in alike or _mentions(other, company, as_of)
    ]
    mentions = [fact for facts in named_by.values() for fact in facts]
    return Findings((*_newest(mentions)[:MOST_MENTIONS], *_newest(peers)[:MOST_RESULTS]))


def _mentions(named: Company, author: Company, as_of: datetime) -> list[Fact]:
    documents = author.documents.filter(
        kind__in=Document.OWN_KINDS, needs_reading=True, published_at__range=(as_of - NAMED_WITHIN, as_of)
    )
    kept: list[Fact] = []
    for fact in _newest(list(_of_substance(sentences_naming(named, documents, author)))):
        if not any(repeats(fact.text, other.text) for other in kept):
            kept.append(_as_another_companys(fact, author, "peer.mention", 0.6))
    return kept[:MOST_FROM_ONE]


def _of_substance(facts: Iterator[Fact]) -> Iterator[Fact]:
    """Passes over a name in a list of trademarks or in a director's career."""
    return (fact for fact in facts if _DEALINGS.search(fact.text))


def _published(companies: Iterable[Company], as_of: datetime) -> list[Company]:
    """Returns those with a recent document that could hold results, which a fetched headline does not."""
    recent = Document.objects.filter(published_at__range=(as_of - RESULTS_WITHIN, as_of))
    recent = recent.filter(~Q(kind=Document.Kind.NEWS) | Q(external_id=""))
    links = Document.companies.through.objects.filter(document__in=recent)
    found = set(links.values_list("company", flat=True))
    return [company for company in companies if company.pk in found]


def _fresh_results(other: Company, as_of: datetime) -> Fact | None:
    headline = results_findings(figures_as_of(other, as_of)).fact("results.headline")
    if not (headline and headline.date and new_york_day(as_of) - headline.date <= RESULTS_WITHIN):
        return None
    return _as_another_companys(headline, other, "peer.results", 0.5)


def _as_another_companys(fact: Fact, owner: Company, topic: str, materiality: float) -> Fact:
    """It keeps no values or direction, which belong to the other company."""
    name = f"{short_name(owner.name)} ({owner.ticker})" if owner.name else owner.ticker
    return replace(fact, topic=topic, company=name, materiality=materiality, values={}, direction=0)


def _newest(facts: list[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: (str(fact.date), fact.text), reverse=True)

"""Full-text search over short passages of every stored document, with SQLite's FTS5."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection, connections
from django.db.models import QuerySet

from research.documents.citations import day_of, origin_of, period_of, quotable, source_of
from research.documents.mentions import mentions, short_name
from research.documents.sections import paragraphs
from research.documents.similarity import STOP_WORDS, gist, repeats
from research.documents.surroundings import surroundings
from research.findings import Fact, FactKind
from research.models import Company, Document
from research.models.documents import visible_at
from research.text.quotes import MAX_CHARACTERS, MAX_SENTENCES
from research.text.sentences import Span, sentences

PASSAGE_CHARACTERS = 420
CANDIDATES = 80
MOST_TERMS = 16
MOST_MATCHES = 3000


class Passage(NamedTuple):
    id: int
    """Consecutive within a document."""
    words: str
    document: int
    start: int


def create_index(using: str, **_: Any) -> None:
    """Creates the FTS5 index. A `post_migrate` hook, since Django has no model for a virtual table."""
    with connections[using].cursor() as cursor:
        cursor.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS research_passage USING fts5("
            "words, document UNINDEXED, start UNINDEXED, tokenize='porter unicode61')"
        )


def index_document(document: Document) -> None:
    rows = [(document.text[start:end], document.pk, start) for start, end in _passages(document)]
    with connection.cursor() as cursor:
        cursor.executemany("INSERT INTO research_passage VALUES (%s, %s, %s)", rows)


def search_documents(company: Company, query: str, as_of: datetime, limit: int = 3) -> tuple[Fact, ...]:
    """The passages that best match the query's words, the more recent first among equals."""
    visible = company.documents.filter(visible_at(as_of))
    matches = _matches(query, visible)
    documents = visible.defer("text", "parts").in_bulk({document for _, document, _, _ in matches})
    asked = gist(query).words

    def rank(match: tuple[str, int, int, float]) -> float:
        words, document, _, relevance = match
        published = documents[document].published_at
        years = (as_of - published).days / 365 if published else 1
        substance = min(1.0, len(words) / 250)  # BM25 favours a five-word aside.
        return relevance * substance * (1 + len(asked & gist(words).words)) / (1 + 2 * years)

    facts: list[Fact] = []
    for words, document, start, _ in sorted(matches, key=rank, reverse=True):
        if len(facts) < limit and not any(repeats(words, fact.text) for fact in facts):
            facts.append(passage_fact(documents[document], company, words, start))
    return tuple(facts)


def sentences_naming(named: Company, among: QuerySet[Document], author: Company) -> Iterator[Fact]:
    """Yields the sentences in which a company names another. Analysts and operators do not count."""
    matches = _matches(" ".join([named.ticker, short_name(named.name), *named.aliases]), among)
    places = [(pk, start, words, at) for words, pk, start, _ in matches for at in mentions(words, named)]
    documents = among.in_bulk({pk for pk, _, _, _ in places})
    for pk, start, words, at in places:
        first, last = next(
            (span for span in sentences(words, 0, len(words)) if span[1] > at), (0, len(words))
        )
        if documents[pk].part_at(start).role not in ("analyst", "operator"):
            yield passage_fact(documents[pk], author, words[first:last], start + first)


def documents_matching(query: str, among: QuerySet[Document]) -> set[int]:
    return {document for _, document, _, _ in _matches(query, among)}


def passages_matching(phrases: Sequence[str], among: QuerySet[Document]) -> list[Passage]:
    """Returns the passages that hold any of the phrases, the last stored first."""
    quoted = [f'"{words}"' for phrase in phrases if (words := " ".join(re.findall(r"[^\W_]+", phrase)))]
    if not quoted:
        return []
    documents, parameters = among.order_by().values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT rowid, words, document, start FROM research_passage WHERE research_passage MATCH %s "
            f"AND document IN ({documents}) ORDER BY rowid DESC LIMIT {MOST_MATCHES}",
            [" OR ".join(dict.fromkeys(quoted)), *parameters],
        )
        return [Passage(*row) for row in cursor.fetchall()]


def _passages(document: Document) -> Iterator[Span]:
    for paragraph in paragraphs(document):
        runs: list[list[Span]] = []
        for start, end in sentences(document.text, paragraph.start, paragraph.end):
            if not runs or len(runs[-1]) == MAX_SENTENCES or end - runs[-1][0][0] > PASSAGE_CHARACTERS:
                runs.append([])
            runs[-1].append((start, end))
        for run in runs:
            start, end = run[0][0], run[-1][1]
            # A heading or a speaker's name matches well and says nothing.
            if end - start > 80 or re.search(r"[.?!”\"]$|\d", document.text[start:end]):
                yield from (
                    (cut, min(end, cut + MAX_CHARACTERS)) for cut in range(start, end, MAX_CHARACTERS)
                )


def _matches(query: str, documents: QuerySet[Document]) -> list[tuple[str, int, int, float]]:
    # Only quoted words reach FTS5, so nothing in a query can be taken for its syntax.
    terms = [word for word in dict.fromkeys(re.findall(r"[^\W_]+", query.lower())) if word not in STOP_WORDS]
    if not terms:
        return []
    among, parameters = documents.order_by().values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT words, document, start, -rank FROM research_passage "
            f"WHERE research_passage MATCH %s AND document IN ({among}) ORDER BY rank LIMIT {CANDIDATES}",
            [" OR ".join(f'"{term[:60]}"' for term in terms[:MOST_TERMS]), *parameters],
        )
        return cursor.fetchall()


def passage_fact(document: Document, company: Company, words: str, start: int) -> Fact:
    found = surroundings(document.text, start, start + len(words), document.part_at(start).start)
    return Fact(
        topic="signal.other",
        text=quotable(words, document, company.name),
        source=source_of(document, document.part_at(start).locator),
        date=day_of(document),
        materiality=0.5,
        unit=found.unit,
        period=found.headings or period_of(document),
        origin=origin_of(document, company),
        document_id=document.pk,
        span=(start, start + len(words)),
        kind=FactKind.QUOTE,
        segment=found.segment,
        subject=found.subject,
    )

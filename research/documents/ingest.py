"""Turns files and addresses into stored, dated documents."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PurePath

from django.db import transaction

from audit.base.days import new_york_day
from audit.base.errors import UserError
from audit.log import record
from research.documents import parsers
from research.documents.attribution import companies_of
from research.documents.bundles import file_name, parse_all, parse_url
from research.documents.dates import public_if_past
from research.documents.parsers import release
from research.documents.store import store_document
from research.models import Company, Document
from research.parsed import Arrival, ParsedDocument
from research.sandbox import read_file
from research.text.dates import first_date


def ingest(
    content: bytes, name: str, company: Company | None = None, published_at: datetime | None = None
) -> tuple[Document, bool]:
    """Parses and stores a file. Returns the document and whether it is new. Reading is a separate step."""
    return ingest_parsed(parsers.parse(content, name), name, company, published_at)


def ingest_parsed(
    parsed: ParsedDocument, name: str, company: Company | None = None, published_at: datetime | None = None
) -> tuple[Document, bool]:
    """Stores a parsed document. Returns the document and whether it is new.

    The company and date are those given, else the document's own, else those in the file's name.
    """
    in_name = public_if_past(first_date(PurePath(name).name))
    if company:
        parsed = _as_its_release(parsed, name, company)
    parsed = parsed.within_its_authority()
    dated = replace(parsed, published_at=published_at or parsed.published_at or in_name)
    with transaction.atomic():
        document, new = store_document(dated, companies_of(parsed, name, company))
        if published_at and not new:
            _correct_date(document, published_at)
    return document, new


def _as_its_release(parsed: ParsedDocument, name: str, company: Company) -> ParsedDocument:
    """A release with no legal notice is the company's if the owner names it and so does its lead."""
    if parsed.kind != Document.Kind.OTHER or parsed.arrival != Arrival.OWNER:
        return parsed
    lines = parsed.text.split("\n")
    if not release.is_issued_by(company.ticker, lines):
        return parsed
    own = release.from_lines(lines, name)
    return replace(
        own, url=parsed.url, publisher=parsed.publisher, published_at=own.published_at or parsed.published_at
    )


def parse_files(typed: Sequence[str]) -> list[tuple[ParsedDocument, str]]:
    """Each document in these files, folders and addresses, with its file's name. Nothing is stored yet."""
    urls = [url for url in typed if url.lower().startswith(("http://", "https://"))]
    files = [file for path in typed if path not in urls for file in _files_in(Path(path).expanduser())]
    saved = [(p, file.name) for file in dict.fromkeys(files) for p in parse_all(read_file(file), file.name)]
    return saved + [(parsed, file_name(url)) for url in urls for parsed in parse_url(url)]


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Passes over what systems and browsers leave behind: hidden files, and a saved page's pictures.
    litter = re.compile(r"(?:^|/)(?:[.~]|__MACOSX|Thumbs\.db$|desktop\.ini$)|_files/")
    files = [
        file
        for file in sorted(path.rglob("*"))
        if not file.is_dir() and not litter.search(file.relative_to(path).as_posix())
    ]
    if not files:
        raise UserError(f"{path} holds no files. Check the path.")
    return files


def _correct_date(document: Document, published_at: datetime) -> None:
    if document.published_at and new_york_day(document.published_at) != new_york_day(published_at):
        record("document.redated", document=document.pk, was=document.published_at, now=published_at)
        document.published_at = published_at
        document.save(update_fields=["published_at"])

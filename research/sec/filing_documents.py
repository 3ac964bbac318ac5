"""Fetches one filing and stores it: the main document, and any press releases attached to it."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from audit.base.days import new_york_day
from audit.base.errors import UserError
from audit.log import record
from research.documents import parsers
from research.documents.mentions import mentions, short_name
from research.documents.parsers import sec_html, sec_xml
from research.documents.store import store_document
from research.models import Company, Document
from research.parsed import Arrival, ParsedDocument
from research.sec import covers, edgar
from research.sec.index_page import File, Index
from research.sec.listing import EIGHT_KS, PROSPECTUSES, SCHEDULES, WITH_A_SUBJECT, Filing

_WITH_EXHIBITS = EIGHT_KS | {"6-K", "40-F"}
_ABOUT_AN_ISSUER = {"4", "25-NSE", "SCHEDULE 13D"}
_HTML = (".htm", ".html")
_MAX_EXHIBITS = 6
_PERIOD = r"\b(?:quarter|Q[1-4]|[1-4]Q\d*|H[12]|half|months|year|annual|interim|fiscal|financial)\b"
_ENDED = r"\b(?:quarter|half|(?:months|year) ended)\b"
_RESULTS = re.compile(
    rf"{_PERIOD}.*\b(?:results|earnings|EPS)\b|\bresults (?:for|of) the .*{_ENDED}|"
    r"\b(?:interim|year-end|half-year(?:ly)?|quarterly) (?:financial )?report\b",
    re.I,
)

Reader = Callable[[File, Filing, str], ParsedDocument | None]
"""Returns nothing for a file that is not worth storing."""


def store_filing(filing: Filing, companies: list[Company]) -> None:
    """Stores every file that can be had, then raises for the first that could not."""
    index = edgar.read_index(filing)
    # The index page's time is exact, where the listing's zone had to be worked out.
    filing = replace(
        filing, accepted_at=index.accepted_at, filed_on=index.filed_on, period=filing.period or index.period
    )
    if index.subject and index.subject.cik != filing.cik and filing.base_form in WITH_A_SUBJECT:
        return  # Its stake in another company, or its bid for one. If that matters, it files an 8-K.
    read_main: Reader = _read_main
    if filing.base_form in WITH_A_SUBJECT:
        read_main = partial(_read_schedule, index=index, company=companies[0])
    elif filing.base_form in PROSPECTUSES:
        read_main = _read_prospectus
    readers = [(index.files[0], read_main)]
    for place, file in enumerate(_exhibits(filing, index)):
        readers.append((file, _read_results if place == 0 and "2.02" in filing.items else _read_exhibit))
    stored: list[Document] = []
    failures: list[UserError] = []
    for file, read in readers:
        try:
            parsed = read(file, filing, companies[0].name or companies[0].ticker)
        except edgar.OUTAGES:
            raise
        except UserError as error:
            failures.append(error)
            continue
        if parsed:
            parsed = replace(
                parsed,
                url=file.url,
                published_at=filing.public_at,
                story=parsed.story or filing.accession,
                arrival=Arrival.SEC,
            )
            stored.append(store_document(parsed, companies)[0])
    if len({document.story for document in stored}) > 1:  # The owner had ingested one of them by hand.
        Document.objects.filter(pk__in=[d.pk for d in stored]).update(story=filing.accession)
    if failures:
        raise failures[0]


def _exhibits(filing: Filing, index: Index) -> list[File]:
    if filing.base_form not in _WITH_EXHIBITS:
        return []
    attached = [file for file in index.files[1:] if file.type.upper().startswith("EX-99")]
    # A PDF is as a rule a courtesy copy of the HTML beside it.
    readable = [file for file in attached if file.name.lower().endswith((*_HTML, ".txt"))]
    return (readable or [file for file in attached if file.name.lower().endswith(".pdf")])[:_MAX_EXHIBITS]


def _parse(content: bytes, file: File) -> ParsedDocument:
    if not file.name.lower().endswith(_HTML):
        return parsers.parse(content, file.name)
    # Left to guess, the registry may take a bare exhibit for a web article, and drop its tables.
    parsed = sec_html.parse(content, file.name)
    if not parsed.text.strip():
        raise UserError(f"{file.name} holds no text.")
    return parsed


def _read_main(file: File, filing: Filing, filer: str) -> ParsedDocument | None:
    parsed = _parse(edgar.download(file), file)
    if filing.base_form in _ABOUT_AN_ISSUER and parsed.cik not in (None, filing.cik):
        return None  # The company is the owner here: these are its dealings in another's shares.
    return replace(
        parsed,
        kind="release" if filing.form == "6-K" and _reports_results(parsed) else "filing",
        title=parsed.title if parsed.form == filing.form and parsed.company_name else _title(filer, filing),
        publisher=parsed.publisher or filer,
        external_id=filing.accession,
        form=filing.form,
        items=filing.items if filing.base_form in EIGHT_KS else (),
        period=parsed.period if filing.base_form == "4" else filing.period or parsed.period,
    )


def _read_schedule(
    file: File, filing: Filing, filer: str, *, index: Index, company: Company
) -> ParsedDocument | None:
    parsed = _read_main(file, filing, filer)
    if parsed is None or not parsed.needs_reading:
        return parsed
    named = "" if index.subject else covers.subject_named(parsed.text)
    if named and company.name and not _names(named, company):
        return None
    author = index.filed_by.name if index.filed_by and index.filed_by.cik != filing.cik else ""
    return replace(
        parsed,
        title=f"{_title(filer, filing)} by {author}" if author else _title(filer, filing),
        publisher=author or sec_xml.PUBLISHER,
        parts=covers.parts_worth_reading(parsed.text, has_items=filing.base_form in SCHEDULES),
    )


def _names(words: str, company: Company) -> bool:
    return short_name(company.name).casefold() in words.casefold() or bool(mentions(words, company))


def _read_prospectus(file: File, filing: Filing, filer: str) -> ParsedDocument | None:
    parsed = _parse(edgar.download(file), file)
    if not covers.offers_shares(parsed.text):
        return None
    return replace(
        parsed,
        kind="filing",
        title=parsed.title if parsed.form.startswith("424B") else _title(filer, filing),
        publisher=filer,
        external_id=filing.accession,
        form=filing.form,
        parts=covers.parts_worth_reading(parsed.text, has_items=False),
    )


def _read_results(file: File, filing: Filing, filer: str) -> ParsedDocument:
    return _as_exhibit(_parse(edgar.download(file), file), file, filing, filer, is_results=True)


def _read_exhibit(file: File, filing: Filing, filer: str) -> ParsedDocument | None:
    content = edgar.download(file)
    try:
        parsed = _parse(content, file)
    except UserError as error:  # Slides filed as pictures hold no text, and never will.
        record("filing.exhibit_skipped", accession=filing.accession, url=file.url, cause=str(error))
        return None
    is_results = "2.02" not in filing.items and _reports_results(parsed)
    return _as_exhibit(parsed, file, filing, filer, is_results=is_results)


def _as_exhibit(
    parsed: ParsedDocument, file: File, filing: Filing, filer: str, *, is_results: bool
) -> ParsedDocument:
    has_headline = parsed.kind == "release" and parsed.company_name
    return replace(
        parsed,
        kind="release" if is_results else "filing",
        title=parsed.title if has_headline else f"{_title(filer, filing)}, exhibit {file.type[3:]}",
        publisher=parsed.publisher or filer,
        external_id=f"{filing.accession}/{file.name}",
        form=file.type[:20],
        items=(),
    )


def _reports_results(parsed: ParsedDocument) -> bool:
    """Whether the headline announces results. A 6-K has no items to say so."""
    return parsed.kind == "release" and bool(_RESULTS.search(parsed.title))


def _title(filer: str, filing: Filing) -> str:
    return f"{filer} {filing.form} filed {new_york_day(filing.public_at)}"

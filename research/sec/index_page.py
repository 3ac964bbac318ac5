"""Reads a filing's index page: its time, its files, and who filed it about whom."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from django.utils.dateparse import parse_date
from selectolax.lexbor import LexborHTMLParser

from audit.base.days import NEW_YORK

ARCHIVE_HOST = "https://www.sec.gov"
_PARTY = re.compile(r"(?P<name>.+) \((?P<role>Subject|Filed by)\) CIK ?: (?P<cik>\d{10})")


@dataclass(frozen=True)
class File:
    type: str
    """As the filer declared it: `8-K`, `EX-99.1`, `INFORMATION TABLE`."""
    path: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def url(self) -> str:
        return ARCHIVE_HOST + self.path


@dataclass(frozen=True)
class Party:
    cik: int
    name: str


@dataclass(frozen=True)
class Index:
    """What a filing's index page says. Its time is always New York's, unlike the listing's."""

    accepted_at: datetime
    files: tuple[File, ...]
    """The main document first."""
    url: str
    period: date | None = None
    filed_on: date | None = None
    subject: Party | None = None
    """The company that a stake, a tender offer or a proxy is about. A company's own report has none."""
    filed_by: Party | None = None


def read_index_page(html: bytes, path: str) -> Index:
    """Raises ValueError for a page with no document or no time."""
    page = LexborHTMLParser(html.decode(errors="replace"))
    labelled = (cell.text(strip=True) for cell in page.css(".formGrouping > div"))
    facts = dict(pairwise(labelled))  # Each label is followed by its value.
    if not (files := _files(page, folder=path.rpartition("/")[0])):
        raise ValueError("no document is listed")
    named = (_PARTY.match(" ".join(node.text().split())) for node in page.css(".companyName"))
    parties = {found["role"]: Party(int(found["cik"]), found["name"]) for found in named if found}
    return Index(
        accepted_at=datetime.fromisoformat(facts.get("Accepted", "")).replace(tzinfo=NEW_YORK),
        files=files,
        url=ARCHIVE_HOST + path,
        period=parse_date(facts.get("Period of Report", "")),
        filed_on=parse_date(facts.get("Filing Date", "")),
        subject=parties.get("Subject"),
        filed_by=parties.get("Filed by"),
    )


def _files(page: LexborHTMLParser, folder: str) -> tuple[File, ...]:
    documents = page.css_first("table.tableFile")  # A second table lists the XBRL data.
    files = []
    for row in documents.css("tr") if documents else ():
        cells, link = row.css("td"), row.css_first("a[href]")
        if len(cells) < 4 or link is None:
            continue
        declared, address = cells[3].text().strip(), link.attributes["href"] or "/"
        # An XML form is listed twice: as filed, and as a style sheet draws it.
        if declared and "/xsl" not in address and not address.endswith("/"):
            files.append(File(declared, f"{folder}/{address.rpartition('/')[2]}"))
    return tuple(files)

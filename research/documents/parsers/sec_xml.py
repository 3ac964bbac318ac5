"""Reads the SEC's XML forms, saved alone or inside a full submission, with entities off."""

import re
from datetime import date, datetime
from decimal import Decimal
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from audit.base.days import NEW_YORK
from audit.base.errors import UserError
from research.decoding import decode
from research.documents.dates import public_by
from research.documents.parsers.limits import checked_markup

PUBLISHER = "SEC EDGAR"
_OPENING = 60_000
_SUBMISSION = re.compile(r"<SEC-DOCUMENT>|<SEC-HEADER>|<SUBMISSION>|<DOCUMENT>\s*<TYPE>")
_XML_BLOCK = re.compile(r"<XML>(.*?)(?:</XML>|\Z)", re.S)
# A browser puts this line above XML that is copied out of it.
_BROWSER_NOTE = re.compile(r"\AThis XML file does not appear[^<]*")


def holds(content: bytes, root: str) -> bool:
    """Whether the file is XML with that root, or a submission that holds such. `root` is a pattern."""
    opening = content[:_OPENING].replace(b"\0", b"").decode("ascii", "ignore").strip()
    tag = rf"<(?:\w+:)?(?:{root})"
    if _SUBMISSION.search(opening[:1000]):
        return bool(re.search(tag, opening))
    first_tag = re.search(r"<\w[^<>]*>", opening)
    is_xml = _BROWSER_NOTE.sub("", opening).startswith("<")
    return is_xml and first_tag is not None and bool(re.match(tag, first_tag[0]))


class Submission:
    """`roots` holds each XML document by its root's name. Tags lose their namespaces."""

    def __init__(self, content: bytes, name: str) -> None:
        text = checked_markup(decode(content).strip())
        wrapped = _SUBMISSION.search(text[:1000])
        blocks = _XML_BLOCK.findall(text) if wrapped else [_BROWSER_NOTE.sub("", text)]
        if wrapped and text.count("<DOCUMENT>") != text.count("</DOCUMENT>"):
            raise UserError(f"{name} is cut short. Download it again.")
        self.roots = {root.tag: root for root in (_root(block, name) for block in blocks)}
        self._header = text.partition("<DOCUMENT>")[0] if wrapped else ""

    @property
    def accession(self) -> str:
        found = re.search(r"\d{10}-\d\d-\d{6}", self._header)
        return found[0] if found else ""

    def published_at(self, signed: date | None) -> datetime | None:
        if found := re.search(r"<ACCEPTANCE-DATETIME>(\d{14})", self._header):
            return datetime.strptime(found[1], "%Y%m%d%H%M%S").replace(tzinfo=NEW_YORK)
        return public_by(signed) if signed else None


def text_at(element: Element, path: str) -> str:
    found = element.find(path)
    return " ".join("".join(found.itertext()).split()) if found is not None else ""


def number_at(element: Element, path: str) -> Decimal | None:
    written = text_at(element, path).replace(",", "")
    return Decimal(written) if written else None


def flag_at(element: Element, path: str) -> bool:
    return text_at(element, path).lower() in {"1", "true"}


def date_at(element: Element, path: str) -> date | None:
    """Form 4 writes 2025-04-30, sometimes with a zone after it; 13F writes 04-30-2025."""
    written = text_at(element, path)
    if american := re.fullmatch(r"(\d\d?)[-/](\d\d?)[-/](\d{4})", written):
        month, day, year = map(int, american.groups())
        return date(year, month, day)
    return date.fromisoformat(written[:10]) if written else None


def _root(xml: str, name: str) -> Element:
    try:
        root: Element = ElementTree.fromstring(xml.strip())
    except DefusedXmlException:
        raise UserError(f"{name} declares XML entities, which are refused. Use the SEC's own copy.") from None
    except ElementTree.ParseError as error:
        raise UserError(f"{name} is damaged XML ({error}). Download it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root

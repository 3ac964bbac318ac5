"""Parses filings and their exhibits as EDGAR serves them."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from audit.base.errors import UserError
from research.decoding import decode
from research.documents.parsers import release, report, text_or_nothing
from research.documents.parsers.html_lines import lines_of, tree_of
from research.documents.parsers.html_tables import tables_in_html
from research.documents.parsers.inline_xbrl import tagged_facts
from research.parsed import ParsedDocument
from research.text.dates import first_date

_HTML = re.compile(r"<(?:html|body|div|p|table)[\s>]", re.I)
_EXHIBIT = re.compile(r"<TYPE>EX-99|>\s*Exhibit(?:\s|&\S+?;)+99[.\d]*\s*<", re.I)
_EXHIBIT_NAME = re.compile(r"ex(?:hibit|x)?[-_]?99", re.I)
_COVER = re.compile(
    r"(?i:name=.dei:|SECURITIES(?:\s|&\S+?;)+AND(?:\s|&\S+?;)+EXCHANGE[^<]{1,8}COMMISSION\s*<)"
)
_NOT_A_FILING = re.compile(
    r"<title>\s*(EDGAR Filing Documents|SEC\.gov \|[^<]*(?:Threshold|Automated))", re.I
)
_SCHEDULE = re.compile(r"SCHEDULE 1[34][ADG]\b.{0,40}$", re.I)
"""A holder's stake or a proxy, which is no release and may not be the company's."""
_SUBMISSION_HEADER = re.compile(r"\A\s*<DOCUMENT>.{0,500}?<TEXT>", re.S)


def accepts(content: bytes, name: str) -> bool:
    html = text_or_nothing(content)
    if not html.lstrip().startswith("<") or not _HTML.search(html, 0, 20_000):
        return False
    marks = (
        _EXHIBIT.search(html, 0, 20_000),
        _NOT_A_FILING.search(html, 0, 5_000),
        _EXHIBIT_NAME.search(name),
    )
    return any(marks) or bool(_COVER.search(html))


def parse(content: bytes, name: str) -> ParsedDocument:
    html = decode(content)
    if page := _NOT_A_FILING.search(html, 0, 5_000):
        what = "index page" if page[1].startswith("EDGAR") else "refusal page"
        raise UserError(f"{name} is the SEC's {what}, not a filing. Save the filing's main document.")
    tree = tree_of(_SUBMISSION_HEADER.sub("", html))
    return replace(_from_tree(tree, name), tables=tables_in_html(tree))


def _from_tree(tree: LexborHTMLParser, name: str) -> ParsedDocument:
    lines = lines_of(tree)
    if report.form_of(lines) or _tagged(tree, "DocumentType"):
        return _with_tagged_facts(report.from_lines(lines, _tagged(tree, "DocumentType")), tree)
    if prospectus := report.as_prospectus(lines):
        return prospectus
    if schedule := next(filter(_SCHEDULE.match, lines[: report.COVER_LINES]), ""):
        return ParsedDocument(kind="other", title=schedule, text="\n".join(lines))
    return release.from_lines(lines, name)


def _with_tagged_facts(parsed: ParsedDocument, tree: LexborHTMLParser) -> ParsedDocument:
    """Takes the name, ticker, CIK and period from inline XBRL, which is more reliable than the cover text."""
    cik = _tagged(tree, "EntityCentralIndexKey")
    return report.titled(
        replace(
            parsed,
            company_name=_tagged(tree, "EntityRegistrantName") or parsed.company_name,
            ticker=_tagged(tree, "TradingSymbol") or parsed.ticker,
            cik=int(cik) if cik.isdigit() else None,
            period=first_date(_tagged(tree, "DocumentPeriodEndDate")) or parsed.period,
            tagged_facts=tagged_facts(tree),
        )
    )


def _tagged(tree: LexborHTMLParser, fact: str) -> str:
    # The cover's own comes first in meaning; hidden ones, often for bonds, come first in the file.
    nodes = tree.css(f'[name="dei:{fact}"]')
    nodes.sort(key=lambda node: bool(node.parent and node.parent.tag == "ix:hidden"))
    text = " ".join(nodes[0].text().split()) if nodes else ""
    return "" if text.upper() in ("NONE", "N/A") else text

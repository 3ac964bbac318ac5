"""Parses articles and newsletters in HTML."""

import re
import unicodedata
import warnings
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser

from research.decoding import decode
from research.documents.dates import believed, dateline, written_date
from research.documents.parsers import opening, plain
from research.documents.parsers.html_lines import lines_of, tree_of
from research.documents.parsers.html_tables import tables_in_html
from research.documents.parsers.loose_tables import release_on_page
from research.parsed import ParsedDocument

_TAG = re.compile(r"<(?:!doctype html|html|head|body|article|div|p|h1|table)[\s>]", re.I)
_LONG_GAP = re.compile(r"\s{200,}")  # trafilatura's time over one grows with the square of its length.
_PADDING = re.compile("[\u034f\u00ad\u200c\u200d\u2060\ufeff]")  # Fills out an e-mail's preview line.


def accepts(content: bytes, name: str) -> bool:
    start = opening(content)
    named = name.lower().endswith((".html", ".htm"))
    return (named or start.startswith("<")) and bool(_TAG.search(start) or (named and start.startswith("<")))


def parse(content: bytes, name: str) -> ParsedDocument:
    with warnings.catch_warnings(action="ignore"):  # It complains of a proxy library that we never use.
        import trafilatura

    html = _LONG_GAP.sub("\n", decode(content))
    tree = tree_of(html)
    # An e-mail is laid out in tables within tables and has no menus; trafilatura would drop stories.
    is_mail = bool(tree.css_first("table table")) and not tree.css_first("article, main, nav")
    article = None
    if not is_mail:
        article = release_on_page(html) or trafilatura.extract(
            html, include_comments=False, favor_recall=True
        )
    parsed = from_body(article or text_of(html), name, "newsletter" if is_mail else "news")
    about = trafilatura.extract_metadata(html, date_config={"extensive_search": False, "original_date": True})
    dated = _exact_time(tree) or parsed.published_at or written_date(about.date or "")
    return replace(
        parsed,
        # A site may give its own name as the title of every page.
        title=parsed.title
        if parsed.company_name and parsed.kind != "filing"
        else about.title or parsed.title,
        publisher=about.sitename or parsed.publisher,
        url=about.url or "",
        published_at=dated or dateline(parsed.text),
        tables=tables_in_html(tree),
    )


def text_of(html: str) -> str:
    """Returns all visible text, for e-mails and feed entries, which hold nothing but the article."""
    return "\n".join(lines_of(tree_of(_PADDING.sub("", html))))


def from_body(text: str, name: str, kind: str) -> ParsedDocument:
    """Parses body text as a document of `kind`, unless it is recognized as a filing, release or call."""
    if not text.strip():
        return ParsedDocument(kind=kind, title=name, text="")
    parsed = plain.from_text(unicodedata.normalize("NFC", text), name)
    return replace(parsed, kind=kind) if parsed.kind == "other" else parsed


def _exact_time(tree: LexborHTMLParser) -> datetime | None:
    tag = tree.css_first('meta[property="article:published_time"]')
    with suppress(ValueError):
        time = datetime.fromisoformat((tag and tag.attributes.get("content")) or "")
        return believed(time) if time.tzinfo else None
    return None

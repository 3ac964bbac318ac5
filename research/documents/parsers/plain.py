"""Plain text and Markdown."""

from pathlib import PurePath

from research.documents.parsed import ParsedDocument


def accepts(content: bytes, name: str) -> bool:
    return b"\0" not in content


def parse(content: bytes, name: str) -> ParsedDocument:
    return from_text(content.decode(errors="replace"), name)


def from_text(text: str, name: str) -> ParsedDocument:
    """Also for text taken out of another format, such as a PDF or a web page."""
    return ParsedDocument(kind="other", title=PurePath(name).stem, text=text.strip())

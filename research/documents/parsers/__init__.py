"""The parsers, one module per format.

Each has `accepts(content, name) -> bool` and `parse(content, name)`.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from audit.base.errors import UserError
from research.decoding import decode
from research.documents.parsers.limits import PastLimit
from research.parsed import ParsedDocument

logger = logging.getLogger(__name__)

# The first that accepts a file parses it, so the more particular formats come first.
FORMATS = [
    "pdf",
    "feed",
    "mail",
    "captions",
    "form4",
    "form13f",
    "form25",
    "schedule13d",
    "sec_html",
    "web_page",
    "plain",
]


def text_or_nothing(content: bytes) -> str:
    """Decodes the content, or returns "" for a binary file, on which `accepts` must not raise."""
    try:
        return decode(content)
    except UserError:
        return ""


def parse(content: bytes, name: str) -> ParsedDocument:
    """Parses a file with the first parser that accepts it. Raises UserError, naming the file, on failure."""
    if not content.strip():
        raise UserError(f"{name} is empty. Save or download it again.")
    with naming_faults(name):
        parsers = (import_module(f"{__name__}.{module}") for module in FORMATS)
        parser = next((parser for parser in parsers if parser.accepts(content, name)), None)
        if parser is None:
            raise UserError(f"{name} is binary, not a document. Save it as text, HTML or PDF.")
        parsed: ParsedDocument = parser.parse(content, name)
    if not parsed.text.strip():
        raise UserError(f"{name} holds no text. Save or download it again.")
    return parsed


@contextmanager
def naming_faults(name: str) -> Iterator[None]:
    """Converts any exception from a parser into a one-line error that names the file."""
    try:
        yield
    except PastLimit as error:
        raise UserError(f"{name}: {error}") from None
    except RecursionError:
        raise UserError(f"{name} is nested too deeply. Save it as text.") from None
    except UserError:
        raise
    except Exception as error:
        logger.info("Could not parse %s", name, exc_info=error)
        raise UserError(
            f"{name} seems damaged ({type(error).__name__}). Save or download it again."
        ) from error


def opening(content: bytes) -> str:
    """The first few thousand characters; none if the file is not text."""
    return "\n".join(text_or_nothing(content[:16_384]).lstrip().splitlines())

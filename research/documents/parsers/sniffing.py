"""Helps detect a file's format from how it begins, since its name may be missing or wrong."""

from research.documents.parsers import text_or_nothing


def opening(content: bytes) -> str:
    """The first few thousand characters; none if the file is not text."""
    return "\n".join(text_or_nothing(content[:16_384]).lstrip().splitlines())

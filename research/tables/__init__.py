"""Reads text and tables as people really save them."""

from research.tables.encodings import decode

__all__ = ["decode"]

"""Reads text and tables as people really save them."""

from research.decoding import decode

__all__ = ["decode"]

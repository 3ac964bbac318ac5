"""Collects and stores the research: sources, parsers, signals, market data and holdings."""

from audit.base import moved  # noqa: F401 (makes old import paths work)

"""Accounting: the event log, prices, the budget, and the one gateway to every model."""

from audit.base import moved  # noqa: F401 (makes old import paths work)

"""Importing a module registers its models."""

from research.admin import comparisons, documents, feeds, market, ownership, portfolio  # noqa: F401

"""Importing a module registers its models."""

from research.admin import documents, feeds, market, ownership, portfolio  # noqa: F401

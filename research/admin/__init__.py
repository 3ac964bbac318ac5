"""Importing a module registers its models."""

from research.admin import feeds, market, ownership, portfolio  # noqa: F401

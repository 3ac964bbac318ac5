"""Importing a module registers its models."""

from research.admin import market, ownership, portfolio  # noqa: F401

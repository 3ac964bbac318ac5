"""Importing a module registers its models."""

from research.admin import market, portfolio  # noqa: F401

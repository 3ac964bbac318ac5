"""Importing a module registers its models."""

from research.admin import market  # noqa: F401

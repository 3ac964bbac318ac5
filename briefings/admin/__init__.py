"""Importing a module registers its models."""

from briefings.admin import briefings, desk, feedback  # noqa: F401

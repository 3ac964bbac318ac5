"""Importing a module registers its models."""

from briefings.admin import briefings, deliveries, desk, feedback  # noqa: F401

"""Importing a module registers its models."""

from briefings.admin import briefings  # noqa: F401

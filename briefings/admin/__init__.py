"""Importing a module registers its models."""

from briefings.admin import baselines, briefings, deliveries, desk, feedback  # noqa: F401

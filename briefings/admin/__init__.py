"""Importing a module registers its models."""

from briefings.admin import baselines, briefings, deliveries, desk, evaluations, feedback  # noqa: F401

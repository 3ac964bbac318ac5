"""The admin pages. Importing each module registers its models."""

from briefings.admin import briefings, deliveries, desk, quality  # noqa: F401

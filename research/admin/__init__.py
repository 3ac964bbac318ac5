"""The admin pages for research. Importing each module registers its models."""

from research.admin import comparisons, dates, documents, feeds, listed_filings, market, ownership, portfolio  # noqa: F401

"""The analysis: triage, the pool, the personas, the claim check and the rulebook."""

from audit.base import moved  # noqa: F401 (makes old import paths work)

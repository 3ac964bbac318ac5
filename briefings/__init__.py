"""What the owner is told: composing, judging, the morning status, pushes and pages."""

from audit.base import moved  # noqa: F401 (makes old import paths work)

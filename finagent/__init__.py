"""Wiring and the loop: settings, the Celery app, the command line and the service."""

from audit.base import moved  # noqa: F401 (makes old import paths work)

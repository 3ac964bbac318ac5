"""Loads heavy libraries one at a time, and without optional extras that we do not use."""

import sys
import threading
from importlib import import_module
from types import ModuleType

HTTPX_COMMAND = "httpx._main"
"""Its command line, which brings in most of rich and pygments."""
# Several of them import themselves in circles, which is not safe from two threads at once.
_importing = threading.RLock()


def load(name: str, *, without: str = "") -> ModuleType:
    """Imports a module as if `without` were not installed. Whoever needs that one must `load` it too."""
    with _importing:
        if not without or without in sys.modules:
            return import_module(name)
        sys.modules[without] = None  # type: ignore[assignment]
        try:
            return import_module(name)
        finally:
            del sys.modules[without]

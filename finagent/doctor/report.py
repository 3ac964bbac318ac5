"""Writes doctor's findings for a bug report, with nothing that says who the owner is or what they hold."""

import platform
import re
import sqlite3
from collections.abc import Iterable, Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from django.conf import settings

from audit.base.errors import UserError
from audit.log import redact
from audit.model_io import SLOTS
from audit.routing import models_for
from finagent.doctor import Finding

LIBRARIES = ("finance-agent", "django", "celery", "anthropic", "litellm", "yfinance", "edgartools")
PERSONAL = {"Settings", "Disk", "Database", "Login", "Alpaca", "Phone", "Links in pushes", "Outside monitor"}
"""Their details can name a folder, a person, a device or a holding, so only their state is given."""
_ADDRESS = re.compile(r"\w+://\S+|\S+@\S+\.\w+")


def write_report(findings: Iterable[Finding], path: Path) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in _lines(findings))
    except OSError as error:
        raise UserError(f"Cannot write {path} ({error.strerror}). Name a new file.") from error


def _lines(findings: Iterable[Finding]) -> Iterator[str]:
    system = f"{platform.system()} {platform.machine()}"
    yield f"Python {platform.python_version()} and SQLite {sqlite3.sqlite_version}, on {system}"
    yield ", ".join(f"{name} {_version(name)}" for name in LIBRARIES)
    yield from (f"{slot}: {', '.join(models_for(slot))}" for slot in SLOTS)
    yield ""
    for finding in findings:
        detail = "" if finding.name in PERSONAL else f": {_anonymous(finding.detail)}"
        yield f"{finding.state:8}{finding.name}{detail}"


def _anonymous(text: str) -> str:
    text = _ADDRESS.sub("[address]", redact(text))
    return text.replace(str(settings.FINAGENT_HOME), "[home]").replace(f"{Path.home()}/", "~/")


def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return "not installed"

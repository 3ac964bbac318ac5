"""Tests everything that the agent depends on, with real calls, and says how to fix what fails."""

import platform
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from django.conf import settings

from audit.base.errors import UserError
from audit.log import record, redact
from audit.model_io import SLOTS
from audit.routing import models_for
from finagent.doctor import machine, models, services

LIBRARIES = ("finance-agent", "django", "celery", "anthropic", "litellm", "yfinance", "edgartools")
PERSONAL = {"Settings", "Disk", "Database", "Login", "Alpaca", "Phone", "Links in pushes", "Outside monitor"}
"""Their details can name a folder, a person, a device or a holding, so only their state is given."""
_ADDRESS = re.compile(r"\w+://\S+|\S+@\S+\.\w+")


@dataclass(frozen=True)
class Finding:
    name: str
    state: str
    """ok, failed or skipped."""
    detail: str


def examine() -> Iterator[Finding]:
    """Runs each check. One returns what it saw, raises Skipped, or raises UserError with the remedy."""
    checks: dict[str, Callable[[], str]] = {
        "Settings": machine.system_checks,
        "Disk": machine.disk,
        "Database": machine.database,
        "Login": machine.login,
        "Redis": machine.redis,
        **models.model_trials(),
        "SEC": services.sec,
        "SEC filing": services.sec_filing,
        "SEC feed": services.sec_feed,
        "Alpha Vantage": services.transcripts,
        "Yahoo": services.yahoo,
        "Yahoo quote": services.yahoo_quote,
        "Yahoo news": services.yahoo_news,
        "Alpaca": services.broker,
        "Langfuse": services.spend_records,
        "Phone": services.phone,
        "Links in pushes": machine.links,
        "Outside monitor": services.monitor,
    }
    for name, check in checks.items():
        finding = _finding(name, check)
        record("doctor", name=name, state=finding.state, detail=finding.detail)
        yield finding


def _finding(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except machine.Skipped as reason:
        return Finding(name, "skipped", str(reason))
    except UserError as error:
        return Finding(name, "failed", redact(str(error)))
    except Exception as error:  # One check's crash must not hide the others' results.
        return Finding(
            name, "failed", f"It failed unexpectedly ({type(error).__name__}). Check its settings."
        )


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

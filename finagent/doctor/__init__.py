"""Tests everything that the agent depends on, with real calls, and says how to fix what fails."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from audit.base.errors import UserError
from audit.log import record, redact
from finagent.doctor import machine, services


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
        **services.model_trials(),
        "SEC": services.sec,
        "SEC filing": services.sec_filing,
        "SEC feed": services.sec_feed,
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

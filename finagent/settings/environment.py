"""Reads one setting: from the environment, else systemd's credentials, else the home's `finagent.env`."""

import os
from decimal import Decimal, InvalidOperation
from pathlib import Path

from dotenv import dotenv_values

from audit.base.errors import UserError

HOME = Path(os.environ.get("FINAGENT_HOME") or "~/.finagent").expanduser().absolute()
SAVED_SETTINGS = HOME / "finagent.env"

_saved = dotenv_values(SAVED_SETTINGS, interpolate=False) if os.access(SAVED_SETTINGS, os.R_OK) else {}

secrets_read: list[str] = []
"""Every secret handed out, so that the log can blank them."""


def text(name: str, default: str = "") -> str:
    return (os.environ.get(name) or _credential(name) or _saved.get(name) or default).strip()


def secret(name: str) -> str:
    value = text(name)
    if value:
        secrets_read.append(value)
    return value


def words(name: str, default: str = "") -> list[str]:
    return text(name, default).replace(",", " ").split()


def flag(name: str, default: bool = False) -> bool:
    value = text(name, str(default)).lower()
    if value not in {"1", "true", "yes", "on", "0", "false", "no", "off"}:
        raise UserError(f"{name} is {value!r}: set it to 1 or 0.")
    return value in {"1", "true", "yes", "on"}


def choice(name: str, default: str, allowed: tuple[str, ...]) -> str:
    value = text(name, default).lower()
    if value not in allowed:
        raise UserError(f"{name} is {value!r}: set it to {', '.join(allowed[:-1])} or {allowed[-1]}.")
    return value


def number(name: str, default: str) -> Decimal:
    value = text(name, default)
    try:
        parsed = Decimal(value.removeprefix("$"))
    except InvalidOperation:
        parsed = Decimal("NaN")
    if not parsed.is_finite() or parsed < 0:
        raise UserError(f"{name} is {value!r}: set it to a number of zero or more, such as {default}.")
    return parsed


def _credential(name: str) -> str:
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    if not folder or not (path := Path(folder, name)).is_file():
        return ""
    return path.read_text().strip()

"""Reads and writes the home's `finagent.env`, leaving the owner's other lines and comments as they are."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from dotenv import dotenv_values
from dotenv.parser import parse_stream

from audit.base.errors import UserError
from audit.log import record


def path() -> Path:
    return settings.FINAGENT_HOME / "finagent.env"


def saved() -> dict[str, str]:
    try:
        return {name: value for name, value in dotenv_values(path(), interpolate=False).items() if value}
    except OSError as error:
        raise UserError(f"Cannot read {path()} ({error.strerror}). Run as the user who owns it.") from error


def save(values: dict[str, str]) -> None:
    """Writes the values to `finagent.env`, replacing the file atomically with a private one (mode 600)."""
    target = path().resolve()
    lines = [*_other_lines(target, values), *(f"{name}={_quoted(value)}" for name, value in values.items())]
    try:
        with NamedTemporaryFile("w", encoding="utf-8", dir=target.parent, delete=False) as draft:
            draft.writelines(f"{line}\n" for line in lines)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(target)
    except OSError as error:
        raise UserError(
            f"Cannot write {target} ({error.strerror}). Check the folder and the disk."
        ) from error
    if values:
        record("settings.saved", names=list(values))


def _other_lines(target: Path, replaced: dict[str, str]) -> list[str]:
    if not target.exists():
        return ["# Finance Agent's settings. A variable of the same name in the environment comes first."]
    with target.open(encoding="utf-8-sig") as file:
        kept = [entry.original.string for entry in parse_stream(file) if entry.key not in replaced]
    return [line.removesuffix("\n") for line in kept]


def _quoted(value: str) -> str:
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"

"""Gives the demo a fresh home of its own, inside the owner's."""

import os
import shutil
import sys
import zlib
from pathlib import Path
from typing import NoReturn

from audit.base.errors import UserError

MARKER = "this-is-the-demo"
# None of the owner's keys, phones or services may reach the demo.
OWNERS_SETTINGS = (
    "FINAGENT_",
    "ANTHROPIC_",
    "OPENAI_",
    "GEMINI_",
    "LANGFUSE_",
    "ALPACA_",
    "APCA_",
    "REDIS_URL",
    "CREDENTIALS_DIRECTORY",
)
EMPTY_DATABASE = "empty"


def restart_in(home: Path) -> NoReturn:
    """Re-executes the command in a fresh demo home, since settings are read only at start."""
    try:
        if (home / MARKER).exists():
            _clear(home)
        else:
            home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            home.mkdir()
            (home / MARKER).touch()
    except OSError as error:
        raise UserError(
            f"Cannot make the demo's home, {home} ({error.strerror}). Set FINAGENT_HOME."
        ) from error
    environment = {name: value for name, value in os.environ.items() if not name.startswith(OWNERS_SETTINGS)}
    environment |= {"FINAGENT_HOME": str(home), "FINAGENT_OFFLINE": "1"}
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:], "--in-demo-home"], environment)


def prepare_demo_database() -> None:
    """Copies the empty database that the last demo left, as migrating one takes longer than the demo."""
    from django.apps import apps
    from django.db import connection

    from finagent.database import database_file, prepare_database

    folders = (Path(app.path, "migrations") for app in apps.get_app_configs())
    migrations = b"".join(file.read_bytes() for folder in folders for file in sorted(folder.glob("0*.py")))
    empty = database_file().with_name(f"{EMPTY_DATABASE}-{zlib.crc32(migrations):08x}")
    if empty.exists():
        shutil.copy(empty, database_file())
    prepare_database()
    if not empty.exists():
        draft = empty.with_name("draft")
        connection.cursor().execute("VACUUM INTO %s", [str(draft)])
        draft.rename(empty)


def _clear(home: Path) -> None:
    for path in home.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif not path.name.startswith((MARKER, EMPTY_DATABASE)):
            path.unlink()

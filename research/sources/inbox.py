"""Ingests files from the owner's inbox folder. Nothing in it is ever moved, changed or deleted."""

import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from audit.base.errors import UserError
from audit.log import record
from research.companies import find_company
from research.documents.bundles import parse_all
from research.documents.ingest import ingest_parsed
from research.models import Company, InboxFile, LastFetch
from research.sandbox import read_file
from research.sources.source import Outcome, Source
from research.tickers import normalize_ticker

logger = logging.getLogger(__name__)

SETTLE_SECONDS = 2.0
"""A file is taken once it has not changed for this long."""

# Unfinished downloads, editors' temp files, and the folder of pictures that a browser saves beside a page.
_IGNORED = re.compile(
    r"^[.~]|~$|\.(?:part|partial|crdownload|download|tmp)$|_files$|^(?:Thumbs\.db|desktop\.ini)$"
)
_PREFIX = re.compile(r"\$?([A-Za-z]+(?:[.-][A-Z](?![A-Za-z\d]))?)([-_ .])")


def folder() -> Path:
    return settings.FINAGENT_HOME / "inbox"


def sources(now: datetime, eager: bool) -> list[Source]:
    return [Source("inbox", str(folder()), _poll, ("inbox", "files", ""))]


def _poll() -> Outcome:
    folder().mkdir(mode=0o700, exist_ok=True)
    seen = dict(InboxFile.objects.values_list("path", "version"))
    versions = {path: _version(path) for path in _files(folder())}
    new = {path: version for path, version in versions.items() if seen.get(_name(path)) != version}
    if any(_is_recent(path) for path in new):
        time.sleep(SETTLE_SECONDS)
    errors, notes = [], []
    for path, version in new.items():
        try:
            if not _take(path, version):
                notes.append(f"{_name(path)} is still being written, and is left for the next poll.")
                continue
            error = ""
        except Exception as raised:
            logger.info("Could not take %s", _name(path), exc_info=raised)
            if not isinstance(raised, UserError):  # Perhaps our own fault, so it is tried again.
                errors.append(f"{_name(path)} could not be stored ({type(raised).__name__}).")
                continue
            errors.append(error := str(raised))
            record("inbox.refused", path=_name(path), cause=error)
        InboxFile.objects.update_or_create(path=_name(path), defaults={"version": version, "error": error})
    outcome = {"attempted_at": timezone.now(), "error": " ".join(errors)}
    outcome |= {} if errors else {"succeeded_at": timezone.now()}
    LastFetch.objects.update_or_create(service="inbox", kind="files", subject="", defaults=outcome)
    return Outcome(tuple(errors), tuple(notes))


def _take(path: Path, version: str) -> bool:
    """Ingests the file. Returns False if it has changed since it was listed."""
    content = read_file(path, within=folder()) if _version(path) == version else None
    if content is None or _version(path) != version:
        return False
    name = Path(_name(path))
    for parsed in parse_all(content, name.name):
        ingest_parsed(parsed, name.name, company_named_by(name))
    return True


def company_named_by(name: Path) -> Company | None:
    """Returns the company that a file's path names, if any.

    `AAPL/note.pdf` and `AAPL_note.pdf` are about Apple. `A note.pdf` is not about Agilent.
    """
    if len(name.parts) > 1:
        if company := _known(name.parts[0]):
            return company
        if re.fullmatch(r"[A-Z]{1,5}(?:[.-][A-Z]{1,2})?", name.parts[0]):
            with suppress(UserError):
                return find_company(name.parts[0])
    prefix = _PREFIX.match(name.name)
    return _known(prefix[1]) if prefix and (len(prefix[1]) > 2 or prefix[2] != " ") else None


def _known(word: str) -> Company | None:
    if len(word) < 4 and not word.isupper():  # "all", "it" and "now" are words first.
        return None
    with suppress(UserError):
        return Company.objects.filter(ticker=normalize_ticker(word)).first()
    return None


def _files(top: Path) -> Iterator[Path]:
    """Yields the files under `top`, including links and special files, so the sandbox can report them."""
    for path in sorted(top.iterdir()):
        if _IGNORED.search(path.name):
            continue
        if not path.is_symlink() and path.is_dir() and os.access(path, os.R_OK | os.X_OK):
            yield from _files(path)
        else:
            yield path


def _name(path: Path) -> str:
    return os.fsencode(path.relative_to(folder())).decode(errors="backslashreplace")


def _version(path: Path) -> str:
    with suppress(OSError):
        status = path.lstat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"
    return ""


def _is_recent(path: Path) -> bool:
    with suppress(OSError):
        return time.time() - path.lstat().st_mtime < SETTLE_SECONDS
    return False

"""Reads documents from disk safely. All document reads go through here."""

import os
import stat
from contextlib import ExitStack
from pathlib import Path

from audit.base.errors import UserError
from audit.log import record

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 50 * MEGABYTE

# Without O_NONBLOCK, opening a named pipe would wait for a writer for ever.
_NO_LINKS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class Refused(UserError):
    """A file that will not be read."""


def read_file(path: Path | str, *, within: Path | None = None, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of an ordinary file. Raises Refused, and logs it, for anything else.

    The file may not be a symbolic link. With `within`, it must lie in that folder, and no folder
    between the two may be a link either.
    """
    path = Path(path)
    try:
        return _read(*_split(path, within), max_bytes)
    except Refused as refusal:
        cause = str(refusal)
    except FileNotFoundError:
        cause = "does not exist. Check the path."
    except OSError as error:
        cause = f"cannot be opened ({error.strerror}). Check the path and its permissions."
    shown = os.fsencode(path).decode(errors="replace")
    record("file.refused", path=shown, cause=cause)
    raise Refused(f"{shown} {cause}")


def _split(path: Path, within: Path | None) -> tuple[Path, tuple[str, ...]]:
    """Splits a path into the trusted folder and the untrusted names below it."""
    if within is None:
        return path.parent, (path.name or ".",)
    path = within.absolute() / path
    if not path.is_relative_to(within.absolute()) or ".." in path.parts[len(within.absolute().parts) :]:
        raise Refused(f"is outside {within}. Copy it there.")
    return within, path.relative_to(within.absolute()).parts or (".",)


def _read(folder: Path, names: tuple[str, ...], max_bytes: int) -> bytes:
    """Reads the file, opening each name inside the one before and checking it once open.

    Swapping a path component afterwards has no effect.
    """
    with ExitStack() as opened:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        opened.callback(os.close, descriptor)
        for name in names:
            # Merely opening a device can act on it, so look first as well.
            _refuse_special(os.lstat(name, dir_fd=descriptor).st_mode)
            descriptor = os.open(name, _NO_LINKS, dir_fd=descriptor)
            opened.callback(os.close, descriptor)
        status = os.fstat(descriptor)
        _refuse_special(status.st_mode)
        if stat.S_ISDIR(status.st_mode):
            raise Refused("is a folder. Name a file in it.")
        if status.st_size <= max_bytes:
            content = opened.enter_context(os.fdopen(descriptor, "rb", closefd=False)).read(max_bytes + 1)
            if len(content) <= max_bytes:  # It may have grown meanwhile.
                return content
        raise Refused(f"is larger than the limit of {max_bytes / MEGABYTE:g} MB. Split it.")


def _refuse_special(mode: int) -> None:
    if stat.S_ISLNK(mode):
        raise Refused("is reached through a symbolic link. Use the file itself, or a copy.")
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise Refused("is a pipe, socket or device. Save its content to an ordinary file.")

"""The address of the pages, as pushes link to it."""

from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


def pages_address() -> str:
    """Returns FINAGENT_BASE_URL if it is set, or else where `serve` last listened."""
    if settings.FINAGENT_BASE_URL == settings.FINAGENT_DEFAULT_URL and _file().exists():
        return _file().read_text(encoding="utf-8").strip() or settings.FINAGENT_BASE_URL
    return settings.FINAGENT_BASE_URL


def remember(address: str) -> None:
    """Tells the other processes, which push too, where the pages are served."""
    if not _file().exists() or _file().read_text(encoding="utf-8") != address:
        _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _file().write_text(address, encoding="utf-8")


def warning(address: str = "") -> str:
    """Says so if no phone can open the address, which by default is the pages'."""
    address = address or pages_address()
    if urlsplit(address).hostname not in THIS_MACHINE:
        return ""
    return (
        f"Pushes link to {address}, which no phone can open. "
        "Set `FINAGENT_BASE_URL` to the address at which your phone reaches this server."
    )


def _file() -> Path:
    return settings.FINAGENT_HOME / "run" / "address"

"""The address of the pages, as pushes link to it."""

from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings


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


def only_opens_here(url: str) -> bool:
    """Whether the address names whichever machine opens it, so that a phone would look on itself."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        number = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return number.is_loopback or number.is_unspecified


def warning(address: str = "") -> str:
    """Says so if no phone can open the address, which by default is the pages'."""
    address = address or pages_address()
    if not only_opens_here(address):
        return ""
    return (
        f"The pages are at {address}, which no phone can open, so pushes carry no link. "
        "Run `finagent init` to choose an address that your phone reaches, or set `FINAGENT_BASE_URL`."
    )


def _file() -> Path:
    return settings.FINAGENT_HOME / "run" / "address"

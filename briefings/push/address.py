"""The address of the pages, as pushes link to it, and whether a phone could open it."""

import socket
from ipaddress import IPv4Address, ip_address
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings


def pages_address() -> str:
    """Returns FINAGENT_BASE_URL if it is set, or else where `serve` last listened."""
    if settings.FINAGENT_BASE_URL == settings.FINAGENT_DEFAULT_URL:
        return _recall("address") or settings.FINAGENT_BASE_URL
    return settings.FINAGENT_BASE_URL


def remember(address: str, listener: str) -> None:
    """Tells the other processes, which push too, the pages' address and where `serve` itself listens."""
    for name, url in (("address", address), ("listener", listener)):
        if _recall(name) != url:
            _file(name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _file(name).write_text(url, encoding="utf-8")


def warning(address: str = "") -> str:
    """Says why no phone can open the address, which by default is the pages'. Empty if one may."""
    address = address or pages_address()
    if only_opens_here(address):
        return (
            f"The pages are at {address}, which no phone can open, so pushes carry no link. "
            "`finagent init` helps you choose an address that your phone reaches."
        )
    if only_opens_here(_recall("listener")) and _is_ours_and_unused(address):
        return (
            f"Nothing listens at {address}, so pushes carry no link. "
            f"Start the service with `FINAGENT_LISTEN={urlsplit(address).netloc}`."
        )
    return ""


def only_opens_here(url: str) -> bool:
    """Whether the address names whichever machine opens it, so that a phone would look on itself."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        number = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return number.is_loopback or number.is_unspecified


def _is_ours_and_unused(url: str) -> bool:
    """Only such a port can be bound. One that a proxy listens on, or another machine's, cannot."""
    try:
        parts = urlsplit(url)
        with socket.socket() as probe:
            probe.bind((str(IPv4Address(parts.hostname)), parts.port or 80))
    except (OSError, ValueError):
        return False
    return parts.scheme == "http"


def _recall(name: str) -> str:
    return _file(name).read_text(encoding="utf-8").strip() if _file(name).exists() else ""


def _file(name: str) -> Path:
    return settings.FINAGENT_HOME / "run" / name

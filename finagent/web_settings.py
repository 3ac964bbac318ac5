"""Works out the web settings that take more than a line: the address, the proxies and the secret key."""

import os
import re
import secrets
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

from audit.base import locks
from audit.base.errors import UserError

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")

_BASE_URL = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/*")


@dataclass(frozen=True)
class Address:
    origin: str
    """As a browser writes it in an Origin header."""
    host: str
    https: bool


def base_url(typed: str) -> Address:
    if not (match := _BASE_URL.fullmatch(typed.lower())):
        raise UserError(
            f"FINAGENT_BASE_URL is {typed!r}: write it like https://agent.example.com, with no path."
        )
    scheme, host, port = match.groups("")
    port = "" if (scheme, port) in {("http", ":80"), ("https", ":443")} else port
    return Address(f"{scheme}://{host}{port}", host, https=scheme == "https")


def networks(typed: list[str]) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(word, strict=False) for word in typed]
    except ValueError as error:
        raise UserError(f"FINAGENT_TRUSTED_PROXIES: {error}. List them like 172.16.0.0/12.") from None


def stored_key(home: Path) -> str:
    """Returns the home's secret key, creating it under a lock so that all processes get the same one."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with os.fdopen(os.open(home / "secret_key", os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
            locks.wait_for(file)
            if not (key := file.read().strip()):
                file.write(key := secrets.token_urlsafe(50))
            return key
    except OSError as error:
        raise UserError(
            f"Cannot keep the secret key in {home} ({error.strerror}). Check that folder."
        ) from error

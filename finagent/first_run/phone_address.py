"""Finds the addresses at which a phone could reach the pages, and has `serve` listen on the chosen one."""

import os
import subprocess
from ipaddress import IPv4Address, IPv4Network
from urllib.parse import urlsplit

from finagent.first_run import questions, settings_file

LISTEN = "FINAGENT_LISTEN"
TAILSCALE = IPv4Network("100.64.0.0/10")
LOWEST_UNPRIVILEGED_PORT = 1024


def choices() -> list[str]:
    """Returns a line for each way in, the encrypted ones first."""
    own = _own_addresses()
    ways = {"https://NAME.ts.net": "anywhere, and for Web Push: `tailscale serve --bg 8000` prints it"}
    ways |= {
        f"http://{each}:8000": "anywhere, with Tailscale on the phone" for each in own if each in TAILSCALE
    }
    # Any later ones are usually the bridges of containers.
    if home := next((each for each in own if each.is_private), None):
        ways[f"http://{home}:8000"] = "on this network alone, and not encrypted"
    if _in_a_container():
        ways["http://HOST:8000"] = f"not encrypted: put {LISTEN}=HOST:8000 in .env beside compose.yaml"
    return [f"  {address:28}{where}" for address, where in ways.items()]


def listener_for(address: str) -> dict[str, str]:
    """Returns the setting to save with a new address, if `serve` must listen elsewhere for it."""
    url, saved = urlsplit(address), settings_file.saved()
    # A privileged port, like HTTPS, is a proxy's, and a proxy finds the pages on loopback.
    direct = url.scheme == "http" and (url.port or 80) >= LOWEST_UNPRIVILEGED_PORT
    if direct and url.hostname in [str(each) for each in _own_addresses()]:
        return {LISTEN: url.netloc}
    earlier = saved.get(questions.ADDRESS.name, "")
    if address != earlier and saved.get(LISTEN) == urlsplit(earlier).netloc:
        return {LISTEN: ""}
    return {}


def _own_addresses() -> list[IPv4Address]:
    if _in_a_container():  # Its addresses are not the host's.
        return []
    try:
        listed = subprocess.run(["hostname", "-I"], capture_output=True, text=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [IPv4Address(word) for word in listed.split() if ":" not in word]


def _in_a_container() -> bool:
    return "container" in os.environ

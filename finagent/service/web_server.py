"""Serves the pages with gunicorn."""

import errno
import gc
import re
import socket
from contextlib import suppress

from django.conf import settings
from django.db import connections
from django.urls import get_resolver

from audit.base.errors import UserError
from briefings.push.address import remember
from finagent import environment

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000


def default_listener() -> tuple[str, int]:
    """Returns the address and port to listen on where no flag names them."""
    typed = environment.text("FINAGENT_LISTEN", f"{LOOPBACK}:{DEFAULT_PORT}")
    if not (match := re.fullmatch(r"(\[[0-9a-fA-F:]+\]|[\w.-]+):([0-9]{1,5})", typed)):
        raise UserError(f"FINAGENT_LISTEN is {typed!r}: write it like 192.168.1.20:8000.")
    return match[1].strip("[]"), int(match[2])


def adopt_address(bind: str, port: int) -> str:
    """Returns the pages' address. Unless the owner has set one, it is set from --bind and --port."""
    everywhere = bind in ("0.0.0.0", "::", "")
    listener = "" if everywhere else f"http://{_address(bind, port)}"
    if not environment.text("FINAGENT_BASE_URL"):
        host = LOOPBACK if everywhere else bind
        address = environment.base_url(f"http://{_address(host, port)}")
        settings.FINAGENT_BASE_URL = address.origin
        settings.ALLOWED_HOSTS = [address.host, *settings.ALLOWED_HOSTS]
    with suppress(OSError):  # A full disk must not keep the pages down.
        remember(settings.FINAGENT_BASE_URL, listener)
    return settings.FINAGENT_BASE_URL


def check_port(bind: str, port: int) -> None:
    """Raises UserError if the port cannot be bound. Gunicorn would retry noisily for five seconds."""
    try:
        socket.create_server((bind, port), family=socket.AF_INET6 if ":" in bind else socket.AF_INET).close()
    except (OSError, OverflowError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is taken: stop what uses it, or choose another with --port."
            ) from None
        remedy = "check --bind and --port, or FINAGENT_LISTEN"
        raise UserError(f"Cannot listen on {bind}, port {port} ({error}): {remedy}.") from None


def run_web(bind: str = LOOPBACK, port: int = DEFAULT_PORT) -> None:
    """Serves the pages until SIGTERM or Ctrl-C, with this process's settings, so a demo's home applies."""
    from gunicorn.app.base import BaseApplication

    from finagent.wsgi import application

    options = {
        "bind": _address(bind, port),
        "worker_class": "gthread",
        "threads": 4,
        "graceful_timeout": 5,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Server(BaseApplication):
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> object:
            return application

    check_port(bind, port)
    adopt_address(bind, port)
    connections.close_all()  # An SQLite connection must not cross a fork.
    get_resolver().url_patterns  # noqa: B018 (loaded before the fork, the pages are in memory only once)
    gc.freeze()
    Server().run()


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

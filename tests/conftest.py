"""Every test gets a home of its own with a real, migrated database file, and can reach only loopback."""

import ipaddress
import shutil
import socket
from pathlib import Path

import pytest
from django.db import connection, connections

from finagent.database import prepare_database

pytest_plugins = sorted(
    f"tests.support.{path.stem}" for path in Path(__file__).with_name("support").glob("[!_]*.py")
)


@pytest.fixture(scope="session")
def empty_database(django_db_blocker):
    with django_db_blocker.unblock():
        prepare_database()
        connections.close_all()
    return connection.settings_dict["NAME"]


@pytest.fixture(autouse=True)
def home(empty_database, tmp_path_factory, settings, django_db_blocker, monkeypatch):
    """A file, not a rolled-back transaction: threads, workers and subprocesses all share it."""
    folder = tmp_path_factory.mktemp("home")
    settings.FINAGENT_HOME = folder
    monkeypatch.setenv("FINAGENT_HOME", str(folder))
    monkeypatch.setitem(connection.settings_dict, "NAME", shutil.copy(empty_database, folder))
    with django_db_blocker.unblock():
        yield folder
        connections.close_all()


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    look_up = socket.getaddrinfo

    def look_up_loopback(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        if name not in {None, "", "localhost"} and not _is_loopback(name):
            raise socket.gaierror(socket.EAI_NONAME, f"tests reach loopback only, not {name}")
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_loopback)


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False

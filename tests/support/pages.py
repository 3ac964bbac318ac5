"""The pages as the owner meets them: through a logged-in client, or in a real browser."""

import threading

import pytest
from django.contrib.auth import get_user_model
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.test import Client

from tests.support.samples import program

PASSWORD = "correct horse battery"
PHONE = {"width": 390, "height": 844}
# Chromium calls home at every start unless it is told not to.
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def parsed(response):
    from selectolax.lexbor import LexborHTMLParser

    assert response.status_code == 200
    return LexborHTMLParser(response.content.decode())


def words(response, selector="main"):
    """What a reader sees there, on one line."""
    return " ".join(" ".join(node.text() for node in parsed(response).css(selector)).split())


@pytest.fixture
def owner_account():
    return get_user_model().objects.create_superuser("owner", password=PASSWORD)


@pytest.fixture
def owner_client(owner_account):
    client = Client()
    client.force_login(owner_account)
    return client


@pytest.fixture
def site():
    """The address of the pages, served on loopback from this test's database."""
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(get_wsgi_application())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


@pytest.fixture
def chromium(monkeypatch):
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop on this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=CHROMIUM_FLAGS)
        yield browser
        browser.close()
        # Under that loop Django keeps a connection of its own, which would outlive the test's home.
        connections.close_all()


def log_in(page, name="owner", password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()

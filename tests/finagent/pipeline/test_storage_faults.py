"""A database that takes no write for a while loses no paid reply, repeats no push, and stops no service."""

import sqlite3
import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from audit.base import transactions
from audit.models import Event, ModelCall
from briefings.models import Delivery
from briefings.notifications import outbox
from finagent.service import supervisor
from research.fetches import refresh
from tests.audit.asking import ask
from tests.support.loopback import Response
from tests.support.redis_server import wait_until


@pytest.fixture
def other_program():
    """A connection with which to lock the database. Ours does not wait for it."""
    connection.cursor().execute("PRAGMA busy_timeout = 0")
    other = sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None, check_same_thread=False)
    yield other
    other.close()


@pytest.fixture
def lock_until_a_write_fails(other_program, caplog):
    def unlock():
        wait_until(lambda: "took no write" in caplog.text)
        other_program.execute("ROLLBACK")

    def lock():
        other_program.execute("BEGIN EXCLUSIVE")
        threading.Thread(target=unlock, daemon=True).start()

    return lock


def test_a_reply_that_comes_while_the_database_is_locked_is_kept(model_server, lock_until_a_write_fails):
    model_server.script = lambda asked: lock_until_a_write_fails() or "Paid for."
    assert ask(key="once").text == ask(key="once").text == "Paid for."
    assert (len(model_server.asked), ModelCall.objects.get().state) == (1, "answered")


def test_a_push_that_arrives_while_the_database_is_locked_is_recorded(ntfy, lock_until_a_write_fails):
    ntfy.respond = lambda request: lock_until_a_write_fails() or Response({})
    outbox.queue_notice("red_flag", "key", "A title", "A body.", "/", timezone.now())
    outbox.deliver_due(timezone.now())
    assert (len(ntfy.pushes), Delivery.objects.get().state) == (1, "sent")


def test_a_write_is_not_tried_for_ever(other_program, monkeypatch):
    monkeypatch.setattr(transactions, "PATIENCE_SECONDS", 0)
    other_program.execute("BEGIN EXCLUSIVE")
    with pytest.raises(OperationalError, match="locked"):
        transactions.retry_write(lambda: ModelCall.objects.update(error=""))


def test_the_supervisor_outlives_news_that_it_cannot_log(other_program):
    said = []
    other_program.execute("BEGIN EXCLUSIVE")
    supervisor._report("beat", "beat ended.", said.append)
    assert (said, Event.objects.count()) == (["beat ended."], 0)


def test_a_fetch_that_cannot_be_stored_does_not_blame_the_service(other_program, settings):
    def fetch():
        with other_program:
            other_program.execute("BEGIN EXCLUSIVE")
            ModelCall.objects.update(error="")

    settings.FINAGENT_OFFLINE = False
    failure = refresh("Yahoo", "prices", "ACME", fetch, max_age=timedelta(0))
    assert "could not be stored (database is locked)" in str(failure)

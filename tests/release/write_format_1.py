"""Wrote `format_1.tar.xz`, as a test in a checkout of that release. All of its data is fictional."""

import tarfile
from datetime import timedelta

from briefings.outbox import deliver_due
from django.db import connections
from django.utils import timezone

from tests.support.commands import run_json
from tests.support.holdings import calm_closes, hold, hold_with_results, publish


def test_write_a_home(home, clock, panel, ntfy, owner_client):
    clock("2026-03-10T07:00")
    hold_with_results()
    calm = hold("CALM", "Calm Foods Inc.", quantity=25)
    publish(
        calm,
        "Calm Foods Inc. changed its auditor.",
        timezone.now() - timedelta(days=30),
        "filing",
        form="8-K",
        items=("4.01",),
    )
    hold("DROP", "Drop Mining Corp.", quantity=7.5, closes=[*calm_closes(80.0), 60.0])
    run_json("thesis", "set", "ACME", "Sensors are needed in every factory.")
    run_json("thesis", "add", "ACME", "price below 150")
    run_json("tick")
    owner_client.post("/briefings/1/feedback/", {"rating": "useful"})
    run_json("morning", "--send")
    deliver_due(timezone.now())
    assert len(ntfy.pushes) == 3
    run_json("backup")
    connections.close_all()
    with tarfile.open("format_1.tar.xz", "w:xz") as archive:
        for name in ("finagent.sqlite3", "backups"):
            archive.add(home / name, name)

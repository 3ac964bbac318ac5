from datetime import timedelta

import pytest

from audit.pause import pause
from briefings.notifications.outbox import deliver_due
from briefings.notifications.red_flags import queue_notices
from finagent.management.base import moment
from research.documents.store import add_computed_signal
from research.models import Company
from tests.briefings.looks import held
from tests.support.commands import run_json
from tests.support.holdings import hold, publish

FILED, NOW = moment("2026-12-14T17:00"), moment("2026-12-14T17:15")


def file(form, *items, company=None, at=FILED, text="The filing."):
    return publish(company or held("ACME"), text, at, "filing", form=form, items=items)


@pytest.mark.parametrize(
    ("form", "items", "flag", "words"),
    [
        ("8-K", ["4.02", "9.01"], "restatement", "cannot be relied on (Item 4.02)"),
        ("8-K/A", ["4.01"], "auditor change", "filed an 8-K/A reporting a change of auditor"),
        ("8-K", ["1.03", "3.01"], "bankruptcy, delisting", "(Item 1.03) and a delisting notice"),
        ("NT 10-K", [], "late filing", "a report will be late (Form NT 10-K)"),
    ],
)
def test_a_flag_goes_out_once_with_spending_paused(ntfy, form, items, flag, words):
    pause()
    filing = file(form, *items)
    file(form, *items, text="Its exhibit.")
    for at in (NOW, NOW + timedelta(days=1)):
        queue_notices(at)
        deliver_due(at)
    [push] = ntfy.pushes
    assert push.title == f"ACME red flag: {flag}"
    assert words in push.body
    assert push.url.endswith(f"/documents/{filing.pk}/")


def test_only_fresh_flagged_filings_of_holdings_count(ntfy):
    file("8-K", "2.02", text="Results.")
    file("8-K", "4.02", at=FILED - timedelta(days=10), text="Old.")
    file("8-K", "4.02", company=Company.objects.create(ticker="SOLD"), text="Not held.")
    assert queue_notices(NOW) == []


def test_a_removal_from_listing_counts_for_the_stock_and_not_for_a_bond(ntfy):
    file("25-NSE", text="Notes due 2026.")
    assert queue_notices(NOW) == []
    stock = file("25-NSE", text="Common stock.")
    add_computed_signal(
        stock, held("ACME"), quote="Common stock.", topic="risk", importance=1, direction=-1, material=True
    )
    assert [notice.title for notice in queue_notices(NOW)] == ["ACME red flag: delisting"]


def test_they_can_be_switched_off(ntfy, settings):
    settings.FINAGENT_RED_FLAGS = False
    file("NT 10-Q")
    assert queue_notices(NOW) == []


def test_brief_by_hand_sends_them(ntfy):
    file("NT 10-Q", company=hold(), at=None)
    run_json("brief")
    assert [push.title for push in ntfy.pushes] == ["ACME red flag: late filing"]

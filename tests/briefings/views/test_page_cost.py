import subprocess
import sys

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from briefings.models import Briefing
from research.models import Company, Document
from research.portfolio.snapshots import take_snapshot
from tests.support.commands import environment, run_json
from tests.support.holdings import RESULTS, hold_with_results, publish
from tests.support.samples import ROOT

VISIT = """
import sys
import finagent.wsgi
from django.contrib.auth.models import User
from django.test import Client

client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get())
assert all(client.get(url).status_code == 200 for url in sys.argv[1:])
client.post("/portfolio/add/", {"ticker": "KO"})
print(*{"pandas", "exchange_calendars", "litellm", "anthropic", "yfinance", "edgar"} & set(sys.modules))
"""


def pages():
    briefing = Briefing.objects.filter(debate__company__ticker="ACME").last()
    document = f"/documents/{Document.objects.last().pk}/"
    return ["/", "/portfolio/", "/holdings/ACME/", briefing.get_absolute_url(), document]


def queries(client, url):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(url).status_code == 200
    return len(captured)


def test_more_stored_means_no_more_queries(owner_client, briefing):
    take_snapshot(timezone.now())
    few = [queries(owner_client, url) for url in pages()]
    for number, ticker in enumerate(("BOLT", "COG")):
        hold_with_results(ticker, f"{ticker} Inc.")
        flag = {"form": "8-K", "items": (f"4.0{number + 1}",)}
        publish(Company.objects.get(ticker="ACME"), f"{RESULTS} ({ticker})", kind="filing", **flag)
        run_json("brief")
    assert Briefing.objects.count() == 5
    many = [queries(owner_client, url) for url in pages()]
    assert all(now <= before for now, before in zip(many, few, strict=True)), (many, few)


def test_the_web_process_loads_no_heavy_library(owner_account, briefing):
    visit = [sys.executable, "-c", VISIT, *pages()]
    assert subprocess.check_output(visit, env=environment(), cwd=ROOT, text=True).split() == []

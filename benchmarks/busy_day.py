"""Measures one tick over 100 holdings, of which 15 have just published results, under the default cap."""

import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from statistics import median

from django.conf import settings

from audit.base.days import NEW_YORK
from audit.budget import spent_today
from audit.models import ModelCall
from benchmarks import rig
from benchmarks.made_up import publish_a_read_quarter, publish_unread
from benchmarks.table import Row
from briefings.check_report import report
from debate.models import Pool
from finagent.broker import service_app
from finagent.jobs.model_worker import run_tick
from finagent.pipeline.ticks import make_tick
from research.models import Company, Document, Reading
from tests.support.holdings import hold
from tests.support.model_protocols import count_tokens

MORNING = datetime(2025, 9, 10, 7, tzinfo=NEW_YORK)
HOLDINGS, EVENTFUL = 100, 15
WHAT = f"{HOLDINGS} holdings, {EVENTFUL} with events"


def measure() -> Iterator[Row]:
    if reason := rig.why_no_worker():
        yield Row(WHAT, "", "", None, (reason,))
        return
    with rig.new_home(), rig.model_server() as models, rig.model_worker(models):
        eventful = _stage()
        began = time.perf_counter()
        tick = make_tick(MORNING)
        run_tick(tick, service_app)
        seconds = time.perf_counter() - began

        outcomes = {check.company.ticker: report(check)["outcome"] for check in tick.checks.all()}
        right = sum(
            outcome == ("briefed" if held in eventful else "quiet") for held, outcome in outcomes.items()
        )
        counted = ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes.values()).items())
        calls = ModelCall.objects.exclude(sent_at=None)
        assert (calls.count(), spent_today()) == (len(models.asked), models.bill), (
            "the ledger and the bill differ"
        )
        idle, read = calls.exclude(ticker__in=eventful).count(), calls.filter(slot="reader").count()
        pool = median(map(count_tokens, Pool.objects.values_list("text", flat=True)))
    cap, bill = settings.FINAGENT_DAILY_BUDGET_USD, models.bill
    spending = f"{len(models.asked)} calls, {read} of them to read; pools of about {pool:,} tokens"
    yield Row(
        f"{WHAT}: checked",
        str(right),
        f"all {HOLDINGS}",
        right == HOLDINGS,
        (f"{counted}, in {seconds:.0f} s",),
    )
    yield Row(f"{WHAT}: cost", f"${bill:.2f}", f"under ${cap}", bill < cap, (spending,))
    yield Row(f"{WHAT}: quiet ones", f"{idle} model calls", "none", idle == 0)


def _stage() -> set[str]:
    """Creates the holdings, and returns the tickers of those with an unread release and call.

    All older documents are marked as read.
    """
    companies = [hold(f"T{number}", f"Maker {number} Inc.", at=MORNING) for number in range(HOLDINGS)]
    Reading.objects.bulk_create(
        Reading(document_id=link.document_id, company_id=link.company_id, state=Reading.State.READ)
        for link in Document.companies.through.objects.all()
    )
    eventful: list[Company] = companies[:EVENTFUL]
    for company in eventful:
        publish_a_read_quarter(company, MORNING - timedelta(days=91))
        publish_unread(company, "release", 150, MORNING - timedelta(hours=14))
        publish_unread(company, "transcript", 400, MORNING - timedelta(hours=13))
    return {company.ticker for company in eventful}

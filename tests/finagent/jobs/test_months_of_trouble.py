"""Plays seeded months of outages, pauses, spent budgets, and failing providers, judges and phones.

It judges by what the phone was sent. Set SEEDS to play more than one run.
"""

import os
import random
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from audit.base.days import NEW_YORK
from audit.pause import pause, resume
from briefings.holding_status import holding_statuses
from debate.models import Debate
from tests.support.model_server import Answer
from tests.support.panel import opinion, scores
from tests.support.weeks import START, file_8k, hold_through, tick
from tests.support.yahoo import trading_days

TICKERS = ("AA", "BB")
DAYS = trading_days(date(2026, 5, 8), 49)
CALM_END = 3
TROUBLES = ("off", "paused", "no budget", "provider down", "judge refuses", "phone down")
# What happens, with the words by which a morning note tells it.
NEWS = {"2.02": "Published its results", "4.02": "Filed an 8-K reporting that past", "fall": "Fell 25.0%"}


@dataclass(frozen=True)
class Planted:
    ticker: str
    day: date
    what: str

    def is_in(self, note):
        words = f"{self.day:%b} {self.day.day}: {NEWS[self.what]}"
        return any(line.startswith(f"{self.ticker}, ") and words in line for line in note.body.splitlines())


def plan(dice):
    """Returns each day's trouble, and news that falls on the first day of each spell of it."""
    troubles, news = [""], []
    for trouble in dice.sample(TROUBLES, len(TROUBLES)):
        length = dice.randint(4, 7)
        for ticker, late in zip(dice.sample(TICKERS, 2), (0, dice.randrange(length - 1)), strict=True):
            news.append(Planted(ticker, DAYS[len(troubles) + late], dice.choice(list(NEWS))))
        troubles += [trouble] * length + [""] * dice.randrange(2)
    return troubles[: len(DAYS) - CALM_END] + [""] * CALM_END, news


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "1"))))
def test_every_event_is_told_once_and_no_holding_is_quiet_before(seed, clock, panel, ntfy, settings):
    troubles, news = plan(random.Random(seed))
    connection.cursor().execute("PRAGMA synchronous=OFF")
    settings.FINAGENT_MODEL_READER = "rules"
    clock(START)
    falls = {
        ticker: {n.day: -25 for n in news if (n.ticker, n.what) == (ticker, "fall")} for ticker in TICKERS
    }
    companies = {ticker: hold_through(DAYS[-1], ticker, falls[ticker]) for ticker in TICKERS}
    for each in news:
        if each.what != "fall":
            file_8k(companies[each.ticker], datetime.combine(each.day, time(12), NEW_YORK), each.what)

    arrived = []
    for day, trouble in zip(DAYS, troubles, strict=False):
        if trouble == "off":
            continue
        clock(datetime.combine(day, time(8), NEW_YORK))
        pause() if trouble == "paused" else resume()
        settings.FINAGENT_DAILY_BUDGET_USD = Decimal("0.0001") if trouble == "no budget" else Decimal(2)
        panel.everyone(Answer(status=529) if trouble == "provider down" else opinion)
        panel.roles["judge"] = scores(0.2 if trouble == "judge refuses" else 0.9)
        ntfy.status, sent = 503 if trouble == "phone down" else 200, len(ntfy.requests)
        tick(clock, datetime.combine(day, time(8, 30), NEW_YORK))
        arrived += [(day, push) for push in ntfy.pushes[sent:] if ntfy.status == 200]

        for status in holding_statuses(timezone.now()):
            happened = [each for each in news if each.ticker == status.company.ticker and each.day < day]
            if status.outcome == "quiet":
                assert all(was_told(each, arrived) for each in happened), f"{status.company} on {day}"

    notes = [push for _, push in arrived if " held: " in push.title]
    debates = Debate.objects.exclude(verdict__strength="inconclusive")
    for each in news:
        assert was_told(each, arrived), each
        assert sum(map(each.is_in, notes)) <= 1, each
    assert sum(len(debate.events) for debate in debates) == len(news)
    assert len({(debate.company_id, key) for debate in debates for key in debate.event_keys}) == len(news)
    briefings = [push.url for _, push in arrived if "/briefings/" in push.url]
    flags = [push for _, push in arrived if "red flag" in push.title]
    assert len(briefings) == len(set(briefings))
    assert len(flags) <= sum(each.what == "4.02" for each in news)
    assert {status.outcome for status in holding_statuses(timezone.now())} == {"quiet"}


def was_told(planted, arrived):
    """Whether a note stated it, or a briefing on a debate that had it was pushed."""
    debates = Debate.objects.filter(company__ticker=planted.ticker, settled__at__date=planted.day)
    links = tuple(debate.briefing.get_absolute_url() for debate in debates)
    return any(planted.is_in(push) or push.url.endswith(links) for _, push in arrived)

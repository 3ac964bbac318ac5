import json
from datetime import timedelta

import pytest
import time_machine

from finagent.demo.loading import load_portfolio
from finagent.management.base import moment
from research.models import Company
from tests.support.commands import run_json, run_process

EXPECTED = [
    ("ZBRN", "unjudged", "bearish", False),
    ("ZHLV", "unjudged", "bullish", True),
    ("ZOAK", "quiet", None, False),
    ("ZVEL", "unjudged", None, False),
]


def summary(results):
    return [(r["ticker"], r["outcome"], r.get("direction"), r["contested"]) for r in results]


def test_the_demo_keeps_to_its_own_home_and_spends_nothing(model_server):
    finished = run_process("demo", "--json", **model_server.environment)
    results = json.loads(finished.stdout)
    assert summary(results) == [*EXPECTED, ("SPY", "quiet", None, False)]
    assert not any(voice["struck"] for result in results for voice in result["opinions"])
    assert "The tripwire “gross margin below 42%” fired" in results[0]["text"]
    assert "fundamentals" in finished.stderr
    assert not model_server.asked
    assert not Company.objects.exists()


@pytest.mark.parametrize("now", ["2027-01-01T09:00", "2027-03-15T12:00", "2028-02-29T16:01"])
def test_the_demo_tells_the_same_story_on_any_day(now):
    with time_machine.travel(moment(now)):
        load_portfolio(moment(now) - timedelta(seconds=1))
        assert summary(run_json("brief")) == EXPECTED


def test_the_demo_shows_what_comes_after_a_briefing():
    shown = " ".join(run_process("demo", COLUMNS="200").stdout.split())
    for words in (
        "Revenue $412 million $463 million down 11.0%",
        "because of price cuts and idle factory capacity",
        "Service revenue growth below 12% (14",
        "What would change the analysts' minds",
        "Oakhollow Water (ZOAK): The company has postponed its order",
        "cut its dividend by 50%",
        "Now Low Median High Since Peers P/E",
        "cash conversion",
        "ZOAK $0.33 a quarter",
        "Tripwires at stake",
        "The week of",
        "known holdings cover 35.0% of the fund",
    ):
        assert words in shown

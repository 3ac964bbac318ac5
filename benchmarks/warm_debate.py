"""Measures one debate's time, cache use and cost, against the same calls made serially with no cache."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from statistics import median
from typing import Any

import requests
from django.test import override_settings

from audit.base.days import NEW_YORK
from audit.model_io import PERSONA_SLOTS, RULES
from benchmarks import rig
from benchmarks.made_up import publish_a_read_quarter
from benchmarks.table import Row
from briefings.models import Briefing
from debate.decisions.outcomes import Outcome
from debate.inputs.gather import look_at
from debate.look import Look
from debate.models import Pool
from finagent.broker import service_app
from finagent.pipeline.chord import start_chord
from finagent.pipeline.recovery import wait_for
from finagent.pipeline.rounds import open_debate_or_record
from research.companies import find_company
from tests.support.commands import run_json
from tests.support.holdings import hold
from tests.support.model_protocols import Asked, Tokens
from tests.support.model_server import ModelServer, cost_of
from tests.support.panel import role_of
from tests.support.samples import SAMPLES
from tests.support.sec import SecServer
from tests.support.yahoo import YahooServer

AS_OF = datetime(2025, 9, 2, 8, tzinfo=NEW_YORK)
RUNS = 5
MOST_CALLS_OF_TIME = 2.4
LEAST_CACHED = 0.7
MOST_USD = Decimal("0.06")
NO_SAMPLES = "SAMPLE_DATA does not name a folder of real samples."


@dataclass(frozen=True)
class Run:
    seconds: float
    usd: Decimal
    calls: list[Asked]


def measure() -> Iterator[Row]:
    if reason := rig.why_no_worker():
        yield Row("A warm debate", "", "", None, (reason,))
        return
    with rig.new_home():
        with override_settings(FINAGENT_SLOT_MODELS={"reader": [RULES]}):
            look = _apple() if SAMPLES.is_dir() else _made_up()
        with rig.model_server() as models, rig.model_worker(models):
            _debate(look, models)  # Loads the worker's SDK.
            debates, baselines = [], []
            for _ in range(RUNS):
                debates.append(_debate(look, models))
                baselines.append(_one_after_another(debates[-1].calls, models))
    yield _time(debates, baselines)
    yield _cache(debates)
    yield _cost(debates, baselines)


def _apple() -> Look:
    """Builds a Look at Apple from samples. The rules choose the quotes, as no real model is available."""
    with YahooServer() as yahoo, SecServer() as sec:
        yahoo.serve_snapshot(SAMPLES / "yahoo/snapshots/2025-08-29")
        with override_settings(**yahoo.environment | sec.environment | {"FINAGENT_OFFLINE": False}):
            run_json("ingest", *sorted(SAMPLES.glob("transcripts/AAPL_FY2025Q[34]*")), "--ticker", "AAPL")
            run_json("prices", "import", SAMPLES / "yahoo/prices/SPY.csv", "--ticker", "SPY")
            return look_at(find_company("AAPL"), AS_OF)


def _made_up() -> Look:
    company = hold(at=AS_OF)
    publish_a_read_quarter(company, AS_OF - timedelta(days=1))
    return look_at(company, AS_OF)


def _debate(look: Look, models: ModelServer) -> Run:
    """Times one debate, from freezing the pool to storing the briefing. No earlier run is reused."""
    Pool.objects.update(hash="")
    Briefing.objects.update(outcome=Outcome.QUIET)  # Or the rulebook would stop a repeat.
    models.reset()
    began = time.perf_counter()
    debate = open_debate_or_record(look, named=True, historical=True).debate
    start_chord(service_app(), debate)
    wait_for(debate, lambda debate: None, service_app)
    seconds = time.perf_counter() - began
    briefing = Briefing.objects.get(debate=debate)
    assert briefing.outcome == Outcome.BRIEFED, briefing.reason
    assert sorted(map(role_of, models.asked)) == sorted([*PERSONA_SLOTS, "judge"])
    assert abs(briefing.cost_usd - models.bill) < Decimal("0.000001"), "the ledger and the bill differ"
    return Run(seconds, models.bill, models.asked)


def _one_after_another(calls: list[Asked], models: ModelServer) -> Run:
    """Times the calls sent serially, straight to the server, so the baseline has no product overhead."""
    bodies = [_unmarked(call.body) for call in calls]
    models.reset()
    began = time.perf_counter()
    for body in bodies:
        url, key = f"{models.url}/v1/messages", {"x-api-key": models.key}
        requests.post(url, json=body, headers=key, timeout=60).raise_for_status()
    return Run(time.perf_counter() - began, models.bill, models.asked)


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _unmarked(item) for name, item in value.items() if name != "cache_control"}
    return list(map(_unmarked, value)) if isinstance(value, list) else value


def _time(debates: list[Run], baselines: list[Run]) -> Row:
    times = sorted(run.seconds for run in debates)
    serial, calls = median(run.seconds for run in baselines), len(baselines[0].calls)
    ratio = median(times) / (serial / calls)
    notes = (
        f"{median(times):.2f} s (median of {RUNS}, from {times[0]:.2f} to {times[-1]:.2f}); "
        f"baseline {serial:.2f} s for the same {calls} calls",
        *([] if SAMPLES.is_dir() else [f"On a made-up pool. {NO_SAMPLES}"]),
    )
    target = f"at most {MOST_CALLS_OF_TIME}x"
    return Row("A warm debate", f"{ratio:.2f}x one call", target, ratio <= MOST_CALLS_OF_TIME, notes)


def _cache(debates: list[Run]) -> Row:
    turns = [call for run in debates for call in run.calls if role_of(call) != "judge"]
    read, sent = sum(call.tokens.cache_read for call in turns), sum(call.prompt_tokens for call in turns)
    note = f"{read // RUNS:,} of {sent // RUNS:,} tokens, each debate starting on an empty cache"
    met = read / sent >= LEAST_CACHED
    return Row(
        "Personas' input read from cache", f"{read / sent:.1%}", f"at least {LEAST_CACHED:.0%}", met, (note,)
    )


def _cost(debates: list[Run], baselines: list[Run]) -> Row:
    what, target = "A debate on the real AAPL pool", f"at most ${MOST_USD}"
    if not SAMPLES.is_dir():
        return Row(what, "", target, None, (NO_SAMPLES,))
    dearest = max(debates, key=lambda run: run.usd)
    for_replies = sum(cost_of(replace(call, tokens=Tokens(0, call.tokens.output))) for call in dearest.calls)
    room = (MOST_USD - for_replies) / (dearest.usd - for_replies)
    notes = (
        f"${for_replies:.4f} of it for replies; baseline ${max(run.usd for run in baselines):.4f}",
        f"At 4 bytes a token. A real tokenizer gives more tokens; the target holds down to {4 / room:.1f}.",
    )
    return Row(what, f"${dearest.usd:.4f}", target, dearest.usd <= MOST_USD, notes)

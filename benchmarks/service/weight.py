"""The processor time, memory and queries of a `brief` and of a quiet look, on real samples."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import median

from django.utils import timezone

from benchmarks.service.homes import folder, variables_for
from benchmarks.service.market import Market
from tests.support.commands import command_line
from tests.support.model_server import ModelServer
from tests.support.panel import Panel
from tests.support.samples import SAMPLES
from tests.support.sec import SecServer
from tests.support.yahoo import YahooServer

RUNS = 5
HOLDINGS = 60
BRIEF = ("brief", "AAPL", "--as-of", "2025-09-02T08:00", "--json")


def brief_on_stored_files() -> Iterator[tuple[str, str]]:
    with folder() as home, folder() as copies, ModelServer(Panel(), latency=1.0, first_token=0.2) as models:
        with YahooServer() as yahoo, SecServer() as sec:
            yahoo.serve_snapshot(SAMPLES / "yahoo/snapshots/2025-08-29")
            _run(home, "ingest", *sorted(SAMPLES.glob("transcripts/AAPL_FY2025Q[23]*")), "--ticker", "AAPL")
            _run(home, "prices", "import", SAMPLES / "yahoo/prices/SPY.csv", "--ticker", "SPY")
            _run(home, *BRIEF, **yahoo.environment | sec.environment)
        variables = models.environment | {"FINAGENT_MODEL_READER": "rules"}
        runs = []
        for run in range(RUNS):
            models.reset()
            runs.append(_run(shutil.copytree(home, copies / str(run)), *BRIEF, **variables))
            assert len(models.asked) == 6, "five personas and the judge"
    seconds, megabytes = map(median, zip(*runs, strict=True))
    yield "`brief AAPL`: processor time; peak memory", f"{seconds:.1f} s; {megabytes:.0f} MB"


def quiet_look() -> Iterator[tuple[str, str]]:
    with folder() as home, Market(HOLDINGS, timezone.localtime) as market:
        real = cycle(sorted(SAMPLES.glob("sec/companyfacts/*.json")))
        for cik, ticker in enumerate(market.tickers, 9_500_000):
            market.sec.add_company(ticker, cik=cik, facts=json.loads(next(real).read_bytes()) | {"cik": cik})
        (home / "held.csv").write_text("ticker,quantity\n" + "".join(f"{t},10\n" for t in market.tickers))
        _run(home, "holdings", "import", home / "held.csv")
        rates = {f"FINAGENT_{name}_REQUESTS_PER_SECOND": "10" for name in ("SEC", "YAHOO")}
        command = [sys.executable, str(Path(__file__).with_name("quiet_round.py"))]
        printed = subprocess.check_output(command, env=variables_for(home, **market.environment | rates))
    queries, seconds = json.loads(printed)
    yield f"A quiet look, for each of {HOLDINGS} holdings", f"{queries:.0f} queries; {seconds:.3f} s"


def _run(home: Path, *arguments: object, **variables: str) -> tuple[float, float]:
    """Runs a command, and returns its processor seconds and peak megabytes."""
    process = subprocess.Popen(
        command_line(*arguments), env=variables_for(home, **variables), stdout=subprocess.DEVNULL
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6

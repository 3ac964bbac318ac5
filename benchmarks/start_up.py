"""Times `--help` and `health` against a bare `django.setup()`, on a home with a debate in it."""

import re
import resource
import subprocess
import sys
from collections.abc import Iterator
from statistics import median

from benchmarks import rig
from benchmarks.table import Row
from tests.finagent.monitoring.test_health import HEAVY
from tests.support.holdings import hold_with_results

RUNS = 5
MOST = 1.5
BARE = ["-c", "import django; django.setup()"]
COMMANDS = {"--help": ["-m", "finagent", "--help"], "health": ["-m", "finagent", "health"]}


def measure() -> Iterator[Row]:
    with rig.new_home(), rig.model_server(timed=False) as models:
        rig.debate_here(hold_with_results())
        variables = rig.for_a_process(**models.environment)
        heavy = {name: _loaded(command, variables) & HEAVY for name, command in COMMANDS.items()}
        everything = {"bare": BARE, **COMMANDS}
        runs = [
            {name: _seconds(command, variables) for name, command in everything.items()} for _ in range(RUNS)
        ]
    seconds = {name: median(run[name] for run in runs) for name in everything}
    for name in COMMANDS:
        ratio = seconds[name] / seconds["bare"]
        loaded = ", ".join(sorted(heavy[name])) or "none"
        note = f"{seconds[name]:.2f} s of processor time against {seconds['bare']:.2f}; SDKs: {loaded}"
        met = ratio <= MOST and not heavy[name]
        yield Row(
            f"finagent {name}", f"{ratio:.2f}x django.setup()", f"at most {MOST}x, no SDK", met, (note,)
        )


def _run(arguments: list[str], variables: dict[str, str]) -> str:
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stderr


def _loaded(arguments: list[str], variables: dict[str, str]) -> set[str]:
    return set(re.findall(r"\| +(\w+)", _run(["-X", "importtime", *arguments], variables)))


def _seconds(arguments: list[str], variables: dict[str, str]) -> float:
    """Returns the command's processor time, which varies less than wall time on a busy machine."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _run(arguments, variables)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

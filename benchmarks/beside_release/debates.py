"""A debate's time and cost, and how much of the cap a crowded day can spend."""

import re
import subprocess
import sys
from collections.abc import Iterator

from django.conf import settings

from benchmarks import rig
from benchmarks.beside_release.trees import Tree, folder
from tests.support.samples import SAMPLES

HOLDINGS = 50


def warm_debate(tree: Tree) -> Iterator[tuple[str, str]]:
    """Runs each version's own `warm_debate` benchmark, whose method is the same."""
    samples = f"import pathlib, tests.support.samples as s; s.SAMPLES = pathlib.Path({str(SAMPLES)!r})"
    run = (
        "import runpy, sys; sys.argv[1:] = ['warm_debate']; runpy.run_module('benchmarks', None, '__main__')"
    )
    with folder() as home:
        command = [sys.executable, "-c", f"{samples}; {run}"]
        table = subprocess.run(
            command, cwd=tree.root, env=tree.variables(home), capture_output=True, text=True
        )
    for what in ("A warm debate", "A debate on the real AAPL pool"):
        found = re.search(rf"^{what} +(\S+)", table.stdout, re.M)
        assert found, table.stderr
        yield what, found[1]


def share_of_the_cap(tree: Tree) -> Iterator[tuple[str, str]]:
    with folder() as home, rig.model_server(timed=False) as models:
        with tree.probe(home, **models.environment, FINAGENT_MODEL_READER="rules") as step:
            step("hold_with_results", HOLDINGS)
            step("command", "brief")
        share = models.bill / settings.FINAGENT_DAILY_BUDGET_USD
        debates = sum(asked.temperature == 0 for asked in models.asked)
    yield f"Share of the cap spent on {HOLDINGS} results", f"{share:.0%}, {debates} debates"

"""The drill's quick version: ten faults of different kinds, on the real service."""

import subprocess
import sys
from itertools import islice

import pytest

from benchmarks.drill import plan
from benchmarks.drill.checks import CHECKS
from benchmarks.drill.service import ROOT
from tests.support.samples import program

KINDS = {*plan.KILLS, *plan.STORAGE, *plan.JUMPS, *plan.MANNERS}


@pytest.mark.skipif(sys.platform != "linux", reason="The drill reads /proc.")
def test_every_promise_holds_under_a_few_faults():
    program("redis-server")
    command = [sys.executable, "-m", "benchmarks.drill", "--seed", "7", "--faults", "10"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("\nheld ") == len(CHECKS)
    assert "gaps of a week: 0" not in done.stdout


def test_a_seed_fixes_the_plan_and_every_kind_meets_every_stage():
    def planned(seed):
        return [(fault.kind, fault.stage, fault.skip, fault.size) for fault in islice(plan.faults(seed), 115)]

    assert planned(1) == planned(1) != planned(2)
    assert len({fault[:2] for fault in planned(1)}) == 115
    assert {fault[0] for fault in planned(1)[: len(KINDS)]} == KINDS

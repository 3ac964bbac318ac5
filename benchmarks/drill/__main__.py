"""python -m benchmarks.drill --seed 1 --faults 230"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.drill import checks
from benchmarks.drill.days import Drill
from benchmarks.drill.record import Record


def summary(record: Record) -> Iterator[str]:
    proven = [fault for fault in record.faults if fault.proof]
    pairs = {(fault.kind, fault.stage) for fault in proven}
    bills = checks.daily_bills(record)
    paid_again = [first for first, _ in checks.repeats(record.billed) if not first.manner]
    yield f"Faults that took effect: {len(proven)} of {len(record.faults)} ({len(pairs)} different ones)"
    yield f"  {_counted(fault.kind for fault in proven)}"
    yield f"Results filed: {len(record.filings)}"
    yield f"Debates: {len(record.debates)} ({_counted(debate['outcome'] for debate in record.debates)})"
    yield f"Debates resumed: {len({event['debate_id'] for event in record.logged('debate.resumed')})}"
    yield f"Calls billed: {len(record.billed)}"
    yield f"  again, after a whole reply was lost: {len(paid_again)} (${sum(c.cost for c in paid_again):.2f})"
    yield f"Highest day's bill: ${max(bills.values(), default=0):.2f} of ${record.cap}"
    yield f"Pushes shown: {len(record.shown)}"
    yield f"  again, after a receipt was lost: {len(list(checks.repeats(record.shown)))}"
    yield f"Times a holding was called quiet: {len(list(checks.quiet_claims(record)))}"
    yield f"Events logged: {len(record.events)}"


def _counted(names: Iterator[str]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in sorted(Counter(map(str, names)).items()))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description="Run the fault drill.")
    parser.add_argument("--seed", type=int, default=1, help="fixes the faults and their order")
    parser.add_argument("--faults", type=int, default=230, help="how many must take effect")
    parser.add_argument("--keep", action="store_true", help="keep the home and the output of a clean run too")
    options = parser.parse_args()
    if sys.platform != "linux" or not shutil.which("redis-server"):
        parser.error("it needs Linux and redis-server")

    began, folder = time.monotonic(), Path(tempfile.mkdtemp(prefix="finagent-drill-"))
    drill = Drill(folder, options.seed, partial(print, file=sys.stderr))
    record = drill.run(options.faults)
    found = checks.violations(record)
    print(f"Seed {options.seed}: {drill.days} trading days in {time.monotonic() - began:.0f} s")
    print(*summary(record), "", sep="\n")
    for promise, violations in found.items():
        print(f"{'BROKEN' if violations else 'held':7}{promise}", *violations, sep="\n         ")
    failed = any(found.values()) or len(drill.saboteur.proven) < options.faults
    if failed or options.keep:
        print(f"\nThe service's home and output are in {folder}")
    else:
        shutil.rmtree(folder)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

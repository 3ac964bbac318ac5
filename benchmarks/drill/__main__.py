"""Runs the fault drill: python -m benchmarks.drill --seed 1 --faults 230"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.drill import checks, plan
from benchmarks.drill.days import Drill
from benchmarks.drill.record import Record

FAULTS_A_HOME = 60
MOST_HOMES = 4
"""A service spends much of a drill waiting out timeouts, so several run side by side."""


def run(folder: Path, seed: int, wanted: int) -> list[Record]:
    homes = min(wanted // FAULTS_A_HOME + 1, MOST_HOMES)

    def drill(number: int) -> Record:
        (place := folder / str(number)).mkdir()
        faults = islice(plan.faults(seed), number, None, homes)
        say = partial(print, f"Home {number}:", file=sys.stderr)
        return Drill(place, f"{seed} {number}", faults, say).run(len(range(number, wanted, homes)))

    with ThreadPoolExecutor(homes) as pool:
        return list(pool.map(drill, range(homes)))


def summary(records: list[Record]) -> Iterator[str]:
    def all_of(part: str) -> list:
        return [item for record in records for item in getattr(record, part)]

    proven = [fault for fault in all_of("faults") if fault.proof]
    paid_again = [first for r in records for first, _ in checks.repeats(r.billed) if not first.manner]
    bills = [bill for record in records for bill in checks.daily_bills(record).values()]
    logged = Counter(event["kind"] for event in all_of("events"))
    yield f"Faults that took effect: {len(proven)} of {len(all_of('faults'))}"
    yield f"  {_counted(fault.kind for fault in proven)}"
    yield f"  different pairs of fault and stage: {len(set(map(str, proven)))}"
    yield f"Trading days: {sum(record.days for record in records)}; results filed: {len(all_of('filings'))}"
    yield f"  gaps of a week: {sum(record.gaps for record in records)}"
    yield f"Debates: {len(all_of('debates'))} ({_counted(debate['outcome'] for debate in all_of('debates'))})"
    yield f"  resumptions: {logged['debate.resumed']}"
    yield f"Calls billed: {len(all_of('billed'))} (${sum(bills):.2f})"
    yield f"  again, after a whole reply was lost: {len(paid_again)} (${sum(c.cost for c in paid_again):.2f})"
    yield f"Highest day's bill: ${max(bills, default=0):.2f} of ${records[0].cap}"
    yield f"  reservations refused: {logged['admission_refused']}; stops: {logged['service.stopped_at_cap']}"
    yield f"Pushes shown: {len(all_of('shown'))}"
    yield f"  again, after a receipt was lost: {sum(1 for r in records for _ in checks.repeats(r.shown))}"
    yield f"Times a holding was called quiet: {sum(1 for r in records for _ in checks.quiet_claims(r))}"
    yield f"Events logged: {logged.total()}"


def _counted(names: Iterable[str]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in sorted(Counter(map(str, names)).items()))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.drill", description="Run the fault drill.")
    parser.add_argument("--seed", type=int, default=1, help="fixes the faults and their order")
    parser.add_argument("--faults", type=int, default=230, help="how many must take effect")
    parser.add_argument("--keep", action="store_true", help="keep the homes and output of a clean run too")
    options = parser.parse_args()
    if options.faults < 0:
        parser.error("--faults must be zero or more")
    if sys.platform != "linux" or not shutil.which("redis-server"):
        parser.error("it needs Linux and redis-server")

    began, folder = time.monotonic(), Path(tempfile.mkdtemp(prefix="finagent-drill-"))
    records = run(folder, options.seed, options.faults)
    print(f"Seed {options.seed}, {time.monotonic() - began:.0f} s", *summary(records), "", sep="\n")
    failed = sum(bool(fault.proof) for record in records for fault in record.faults) < options.faults
    if failed:
        print("Too few faults took effect.")
    for promise, check in checks.CHECKS.items():
        found = [f"Home {number}: {text}" for number, record in enumerate(records) for text in check(record)]
        print(f"{'BROKEN' if found else 'held':7}{promise}", *found, sep="\n         ")
        failed = failed or bool(found)
    if failed or options.keep:
        print(f"\nThe homes, and what each service printed, are in {folder}")
    else:
        shutil.rmtree(folder)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

"""Measures every reader at the usual size and at ten times that, and its refusals past the limits.

python -m benchmarks.input_limits [--refusals]

Each input is read in a process of its own, with capped memory and processor time. Linux only.
"""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from benchmarks.input_shapes import PAST_LIMITS, WITHIN_LIMITS

MEMORY_CAP = 500_000_000
"""Bytes of address space, beyond what the process holds once its libraries are loaded."""
PROCESSOR_SECONDS = 60
MOST_GROWTH = 20
"""For ten times the input. Work that is quadratic grows a hundredfold."""
SHORTEST_TIMED = 0.02


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    refusal: str = ""
    crash: str = ""


def read(path: Path) -> None:
    """Processes one input in full: for a document, that includes company matching and the rules reader."""
    from django.utils import timezone

    from audit.replies import parse_reply
    from debate.claim_check import check_claim
    from debate.claim_check.claims_file import read_claims
    from research.documents.ingest import ingest_parsed, parse_files
    from research.documents.model_reader import Notes
    from research.documents.reading import read_now
    from research.models import Company
    from research.portfolio.holdings_files import read_holdings
    from research.price_files import import_prices

    if path.suffix == ".holdings":
        read_holdings(path.read_bytes())
    elif path.suffix == ".prices":
        import_prices(path.read_bytes(), "ACME", timezone.now())
    elif path.suffix == ".claims":
        for claim in read_claims(path.read_text()):
            check_claim(claim.text, claim.evidence)
    elif path.suffix == ".reply":
        parse_reply(path.read_text(), Notes)
    else:
        acme = Company.objects.get(ticker="ACME")
        read_now([ingest_parsed(*found, acme)[0] for found in parse_files([str(path)])], acme)


def cost_here(path: Path) -> Cost:
    from django.db import transaction

    from audit.base.errors import UserError
    from audit.replies import Unreadable

    began, held, refusal = _processor_seconds(), _status("VmRSS"), ""
    try:
        with transaction.atomic():
            read(path)
            transaction.set_rollback(True)
    except (UserError, Unreadable) as error:
        refusal = str(error).removeprefix(f"{path.parent}/")
    return Cost(_processor_seconds() - began, (_status("VmHWM") - held) / 1e6, refusal)


def cost_under_caps(path: Path) -> Cost:
    from django.db import connections

    connections.close_all()
    with ProcessPoolExecutor(1, get_context("fork"), _set_caps) as child:
        try:
            return child.submit(cost_here, path).result()
        except BrokenProcessPool:
            return Cost(PROCESSOR_SECONDS, 0, crash="killed")
        except Exception as error:
            return Cost(0, 0, crash=type(error).__name__)


def _set_caps() -> None:
    for kind, most in [
        (resource.RLIMIT_AS, _status("VmSize") + MEMORY_CAP),
        (resource.RLIMIT_CPU, PROCESSOR_SECONDS),
    ]:
        resource.setrlimit(kind, (most, most))


def _processor_seconds() -> float:
    """Returns the processor time used, including that of the child that unpacks a PDF."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _status(name: str) -> int:
    return int(Path("/proc/self/status").read_text().partition(f"{name}:")[2].split()[0]) * 1024


def saved(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_text(text)
    return folder / name


def grows_in_step(folder: Path, name: str) -> bool:
    shape = WITHIN_LIMITS[name]
    cost_here(saved(folder, name, shape(1)))  # Loads libraries.
    usual, tenfold = (cost_under_caps(saved(folder, name, shape(scale))) for scale in (1, 10))
    growth = max(
        tenfold.seconds / max(usual.seconds, SHORTEST_TIMED), tenfold.megabytes / max(usual.megabytes, 1)
    )
    trouble = usual.crash or usual.refusal or tenfold.crash or tenfold.refusal
    print(
        f"| {name} | {len(shape(1)) / 1e6:.3f} | {usual.seconds:.2f} | {tenfold.seconds:.2f} "
        f"| {usual.megabytes:.0f} | {tenfold.megabytes:.0f} | {trouble}"
    )
    return growth <= MOST_GROWTH and not trouble


def is_refused(folder: Path, name: str) -> bool:
    cost = cost_under_caps(saved(folder, name, PAST_LIMITS[name]()))
    print(f"| {name} | {cost.seconds:.2f} | {cost.megabytes:.0f} | {cost.crash or cost.refusal or 'READ'}")
    return bool(cost.refusal) and "MemoryError" not in cost.refusal


def set_up(home: Path) -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="finagent.settings", FINAGENT_HOME=str(home))
    os.environ.update(FINAGENT_OFFLINE="1", FINAGENT_MODEL_READER="rules")
    import django

    django.setup()
    from finagent.database import prepare_database
    from research.models import Company

    prepare_database()
    Company.objects.create(ticker="ACME", name="Acme Robotics Inc.")
    Company.objects.create(ticker="BOLT", name="Boltworks Corp")
    cost_here(saved(home, "first.txt", "Acme Robotics is a company."))


def main(home: Path) -> None:
    set_up(home)
    failed = []
    if "--refusals" not in sys.argv:
        print("| Input | Usual size, MB | Seconds | At ten times | Memory, MB | At ten times |")
        failed += [name for name in WITHIN_LIMITS if not grows_in_step(home, name)]
    print("\n| Input | Seconds | Memory, MB | Refusal")
    failed += [name for name in PAST_LIMITS if not is_refused(home, name)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

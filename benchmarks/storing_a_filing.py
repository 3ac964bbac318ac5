"""Compares storing a filing with edgartools' own parse of it.

python -m benchmarks.storing_a_filing FILING.html
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

RUNS = 3


def fastest(work: Callable[[], object]) -> float:
    """Returns the fastest run's processor seconds, which vary less than wall time on a busy machine."""
    times = []
    for _ in range(RUNS):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def main(path: Path, home: str) -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="finagent.settings", FINAGENT_OFFLINE="1")
    os.environ.update(FINAGENT_HOME=home, EDGAR_LOCAL_DATA_DIR=home)
    import django

    django.setup()
    from django.db import transaction
    from edgar.documents import ParserConfig, parse_html

    from finagent.database import prepare_database
    from research.documents.ingest import ingest

    prepare_database()
    content = path.read_bytes()

    @transaction.atomic
    def store() -> None:
        ingest(content, path.name)
        transaction.set_rollback(True)  # So that each run stores it anew.

    ours = fastest(store)
    theirs = fastest(lambda: parse_html(content.decode(), ParserConfig(form="10-K")).sections)
    print(
        f"Parse, store and index: {ours:.2f} s. edgartools' parse: {theirs:.2f} s. Ratio: {ours / theirs:.2f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), folder)

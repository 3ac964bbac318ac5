"""Prints the events that real documents raise: python -m benchmarks events [tuning|held-out] [FOLDER ...]

Each file is ingested by itself as the owner's, with its ticker, and is read by the rules. The folders are
those of SAMPLE_DATA. `wide/events` and `wide/newswire` are to be read line by line for a false word, and the
others hold results and calls, which must interrupt. The checksum of a company's name decides its half.
"""

import csv
import hashlib
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import django

from tests.support.samples import SAMPLES

if TYPE_CHECKING:
    from debate.decisions.events import MaterialEvent

FOLDERS = (
    "wide/events",
    "wide/newswire",
    "wide/releases",
    "wide/releases_2025",
    "transcripts",
    "wide/consecutive_calls",
)
HALVES = ("tuning", "held-out")
_LISTED = re.compile(r"((?:[A-Z][\w.'’-]*,? |& )+)(?:\([^)]*\) )?\((?i:nyse|nasdaq)[\w ]*: ?([A-Z]{1,5})\b")


def labels_in(folder: Path) -> dict[str, dict[str, str]]:
    if not (folder / "labels.tsv").exists():
        return {}
    with (folder / "labels.tsv").open(encoding="utf-8") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def half_of(path: Path) -> str:
    return HALVES[hashlib.sha256(path.name.split("_")[0].encode()).digest()[0] % 2]


def events_of(path: Path, label: dict[str, str], *, by_model: bool = False) -> tuple["MaterialEvent", ...]:
    from django.utils import timezone

    from debate.decisions.stories import place
    from debate.inputs.event_search import document_events
    from research.comparisons import compare_pending
    from research.documents.dates import public_by
    from research.documents.ingest import ingest_parsed, parse_files
    from research.documents.reading import read_pending
    from research.models import Company

    parsed, name = parse_files([str(path)])[0]
    listed = _LISTED.search(parsed.text)
    company = Company.objects.create(
        ticker=label.get("ticker") or (listed[2] if listed else "ZZZZ"),
        name=label.get("company") or (listed[1].strip() if listed else parsed.company_name),
    )
    labelled = public_by(date.fromisoformat(label["date"])) if "date" in label else None
    at = labelled or parsed.published_at or timezone.now()
    ingest_parsed(parsed, name, company, at)
    read_pending(company, at, by_model=by_model)
    compare_pending(at, company)
    return place(document_events(company, at - timedelta(days=1), at, with_figures=True))


def report(folder: Path, halves: Sequence[str]) -> None:
    from django.db import transaction

    from audit.base.errors import UserError

    labels, counts = labels_in(folder), Counter[str]()
    for path in sorted(
        file for file in folder.iterdir() if file.suffix != ".tsv" and half_of(file) in halves
    ):
        label = labels.get(path.name, {})
        with transaction.atomic():
            try:
                events = [event for event in events_of(path, label) if not event.repeat]
            except UserError as error:
                print(f"{path.name}: refused: {error}")
                events = []
            transaction.set_rollback(True)
        name = f"{path.name} (matters: {label['matters']})" if "matters" in label else path.name
        for event in events:
            print(f"{name}: {event.level} {event.kind}: {event.headline}")
        if not events:
            print(f"{name}: nothing")
        interrupts = any(event.interrupts for event in events)
        counts["files"] += 1
        counts["told as results or a call"] += any(event.kind in ("earnings", "call") for event in events)
        counts["interrupt"] += interrupts
        counts["only mentioned"] += bool(events) and not interrupts
        if matters := label.get("matters"):
            counts[f"matters {matters}"] += 1
            counts[f"matters {matters} and interrupts"] += interrupts
        if matters == "yes" and (key := label["key"].casefold()):
            lines = (event.headline.casefold() for event in events if event.interrupts)
            counts["matters and has a key term"] += 1
            counts["interrupts with it in the line"] += any(key in line for line in lines)
    print(f"== {folder.name}: " + "; ".join(f"{name}: {count}" for name, count in counts.items()))


def main() -> None:
    halves = [word for word in sys.argv[1:] if word in HALVES] or HALVES
    folders = [SAMPLES / name for name in [word for word in sys.argv[1:] if word not in HALVES] or FOLDERS]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        sys.exit(f"{missing[0]} is not a folder. Set SAMPLE_DATA to the folder that holds wide/.")
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from benchmarks.rig import new_home

    with new_home():
        for folder in folders:
            report(folder, halves)


if __name__ == "__main__":
    main()

"""Measures what the rules read from real calls and releases: python -m benchmarks.reading [HALF] [--list]

Each file goes through the `ingest`, `signals` and `guidance` commands, as a company of its own. HALF is
"tuning" or "held-out" (the default); the checksum of a company's name decides which it is in.
`--list` prints each missed key fact, and a sample of guidance to be read for its precision.
"""

import os
import random
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import django

from tests.support.samples import SAMPLES

FIRST = 12
SAMPLE, SEED = 100, 7
HALVES = ("tuning", "held-out")
TUNED_ON = ("ADSK", "AMAT", "HON")
"""Companies whose calls the tests read, whatever their checksum."""

_NOT_FIGURES = re.compile(
    r"(?:versus|vs\.?) refinitiv.*|covid-?19|\b(?:q[1-4]|[1-4]q)(?: ?'?\d\d\b)?|\b(?:fy|fiscal) ?['’]?\d\d\b|"
    r"(?<![\d$,])(?:19|20)\d\d\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?\b",
    re.I,
)
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_GUIDED = re.compile(
    r"\b(?:sees|expect\w*|guidance|outlook|forecast\w*|project(?:s|ing|ed)?|anticipat\w+|target\w*)\b"
)

Row = dict[str, Any]


@dataclass(frozen=True)
class Read:
    """What the commands gave for one file."""

    file: Path
    signals: list[Row]
    guidance: list[Row]
    names_a_gap: bool


def half_of(file: Path) -> str:
    company = re.split(r"_(?=[qQ\d])|-", file.name)[0]
    return HALVES[0] if company in TUNED_ON else HALVES[zlib.crc32(company.encode()) % 2]


def numbers_in(text: str) -> frozenset[Decimal]:
    return frozenset(
        Decimal(number.replace(",", "")) for number in _NUMBER.findall(_NOT_FIGURES.sub("", text))
    )


def key_facts(call: Path) -> Iterator[tuple[str, frozenset[Decimal]]]:
    """Yields Reuters' bullets whose figures are all in the call, each set of figures once."""
    in_call, seen = numbers_in(call.read_text(encoding="utf-8")), set()
    for bullet in (call.parents[1] / "key_facts" / call.name).read_text(encoding="utf-8").splitlines():
        if (figures := numbers_in(bullet)) and figures <= in_call and figures not in seen:
            seen.add(figures)
            yield bullet, figures


def guided_numbers(rows: list[Row]) -> set[Decimal]:
    """Returns the ends of each guided range, as they would be written in units, millions or billions."""
    ends = (row["expected"][end] for row in rows for end in ("low", "high"))
    return {abs(Decimal(str(end))) / scale for end in ends if end is not None for scale in (1, 10**6, 10**9)}


def read_all(files: list[Path]) -> Iterator[Read]:
    from django.core.management import CommandError

    from audit.base.errors import UserError
    from benchmarks.rig import new_home
    from research.models import Company
    from tests.support.commands import run_json

    with new_home():
        for file, letters in zip(files, product(ascii_uppercase, repeat=3), strict=False):
            ticker = Company.objects.create(ticker="Z" + "".join(letters)).ticker
            try:
                (stored,) = run_json("ingest", file, "--ticker", ticker)
            except (CommandError, UserError):
                yield Read(file, [], [], names_a_gap=True)
            else:
                yield Read(
                    file, run_json("signals", ticker), run_json("guidance", ticker), bool(stored["gap"])
                )


def main(half: str, listed: bool) -> None:
    folders = ("calls/text", "consecutive_calls", "releases")
    files = [
        file
        for name in folders
        for file in sorted((SAMPLES / "wide" / name).glob("*"))
        if half_of(file) == half
    ]
    if not files:
        sys.exit("SAMPLE_DATA does not name a folder of real samples.")
    documents = list(read_all(files))
    calls = [read for read in documents if read.file.parent.name == "text"]
    hits: Counter[tuple[str, bool]] = Counter()
    for read in calls:
        quoted = frozenset().union(*(numbers_in(signal["quote"]) for signal in read.signals[:FIRST]))
        for bullet, figures in key_facts(read.file):
            found = {"signals": figures <= quoted}
            if _GUIDED.search(bullet):
                found["stated"] = figures <= guided_numbers(read.guidance)
                found["guidance"] = found["stated"] or any(
                    figures <= numbers_in(row["expected"]["quote"]) for row in read.guidance
                )
            hits.update(found.items())
            if listed and not all(found.values()):
                print(
                    f"Not in {' or '.join(key for key in found if not found[key])}: {read.file.stem}: "
                    f"{bullet}"
                )
    if listed:
        _print_sample([read for read in documents if read.file.parent.name != "releases"])
    print(f"The {half} half: {len(calls)} calls with key facts, {len(documents)} documents in all.")
    for key, what in (
        ("signals", f"Key facts in the first {FIRST} signals"),
        ("guidance", "Guided ones stated or quoted in `guidance`"),
        ("stated", "Guided ones stated"),
    ):
        total = hits[key, True] + hits[key, False]
        print(f"{what}: {hits[key, True]} of {total} ({hits[key, True] / total:.0%})")
    empty = [read for read in documents if not read.signals]
    silent = [read.file.name for read in empty if not read.names_a_gap]
    print(f"Documents with no signal: {len(empty)}. Of those, naming no gap: {', '.join(silent) or 'none'}")


def _print_sample(calls: list[Read]) -> None:
    rows = [
        (read.file.stem, row) for read in calls for row in read.guidance if row["expected"]["low"] is not None
    ]
    print(f"A sample of {len(rows)} guided figures:")
    for name, row in random.Random(SEED).sample(rows, min(SAMPLE, len(rows))):
        expected = row["expected"]
        what = (
            row["segment"],
            row["basis"],
            row["measure"],
            row["period"],
            row["change"],
            expected["worded"],
        )
        print(
            f"{name}: {', '.join(filter(None, what))}: {expected['low']} to {expected['high']}\n    "
            f"{expected['quote']}"
        )


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main(next((name for name in sys.argv[1:] if name in HALVES), HALVES[1]), "--list" in sys.argv)

"""Measures the results card on real releases: python -m benchmarks results_card [SAMPLES]

Each release is ingested as a user's file would be, and its card is compared with a label: `results_card.csv`
for wide/releases and wide/newswire, and the samples' own labels.tsv for wide/releases_2025. Ours are model-
labelled from the income statements. A bank's revenue is its net interest income plus its noninterest income.
An empty label in ours means that the release has no such figure, so any value is wrong; in theirs, it is not
scored.
"""

import csv
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import django

from research.financials.figure import Figure
from tests.support.samples import SAMPLES

HALVES = ("tuning", "held out")
MEASURES = ("revenue", "eps")
FOUND, MISSING, WRONG = "found", "missing", "wrong"


def company_of(name: str) -> str:
    return Path(name).stem.partition("_")[0]


def labels_in(wide: Path) -> Iterator[tuple[str, Path, dict[str, str]]]:
    """Yields each release's group, file and labels. Our companies go to the halves in turn, by name."""
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    ours = [row for row in rows if not row["file"].endswith(".md")]
    companies = sorted({company_of(row["file"]) for row in ours})
    for row in ours:
        yield HALVES[companies.index(company_of(row["file"])) % 2], wide / "releases" / row["file"], row
    yield from (("newswire", wide / "newswire" / row["file"], row) for row in rows if row not in ours)
    with (wide / "releases_2025" / "labels.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            group = "2025, US" if row["group"] == "us" else "2025, foreign"
            stated = {key: row[key] for key in (*MEASURES, "currency", "months") if row[key]}
            yield group, wide / "releases_2025" / row["file"], stated


def outcomes(wide: Path) -> Iterator[tuple[str, str, str, str]]:
    """Yields each label's group, file, measure and outcome."""
    from django.utils import timezone

    from audit.base.errors import UserError
    from research.documents.ingest import ingest
    from research.financials.as_of import figures_as_of
    from research.financials.card.card import results_card
    from research.models import Company

    for number, (group, path, label) in enumerate(labels_in(wide)):
        company = Company.objects.create(ticker=f"R{number}")
        with suppress(UserError):  # A file that is refused has its figures counted as missing.
            ingest(path.read_bytes(), path.name, company)
        card = results_card(figures_as_of(company, timezone.now()))
        for measure in (each for each in MEASURES if each in label):
            if row := card.row(measure):
                yield group, path.name, measure, FOUND if is_right(row.figure, label) else WRONG
            elif label[measure]:
                yield group, path.name, measure, MISSING


def is_right(figure: Figure, label: dict[str, str]) -> bool:
    """A sentence's figure is right to its own rounding."""
    (low, high), expected = figure.bounds, label[figure.measure]
    same_currency = figure.currency in ("", label.get("currency", figure.currency))
    same_length = figure.period.months == int(label.get("months", 3))
    return bool(expected) and low <= Decimal(expected) <= high and same_currency and same_length


def main() -> None:
    wide = (Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLES) / "wide"
    if not wide.is_dir():
        sys.exit(f"{wide} is not a folder. Name the folder that holds wide/releases/.")
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from benchmarks.rig import new_home

    with new_home():
        found = list(outcomes(wide))
    for group in dict.fromkeys(group for group, *_ in found):
        counts = Counter(outcome for its_group, *_, outcome in found if its_group == group)
        share = counts[FOUND] / counts.total()
        print(f"{group}: {counts[FOUND]} of {counts.total()} found ({share:.1%}), {counts[WRONG]} wrong")
        for its_group, name, measure, outcome in found:
            if its_group == group and outcome != FOUND:
                print(f"    {outcome}: {measure} in {name}")


if __name__ == "__main__":
    main()

"""How often `ask`, with no model, has the right passage in its first five: python -m benchmarks ask [PART]"""

import json
import os
import sys
import tomllib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any
from zlib import crc32

import django

PARTS = ("tuning", "held out")
OFF_TOPIC = (
    "Do they own a football club?",
    "What did they say about asteroid mining?",
    "Who designed the logo?",
)


def calls(samples: Path, part: str) -> Iterator[tuple[str, str, bool]]:
    """Yields the name of the measurement, the question and whether it was a hit."""
    from django.utils import timezone

    from research.documents.ingest import ingest
    from research.documents.questions import words_never_used
    from research.models import Company

    for call in tomllib.loads(Path(__file__).with_name("ask_questions.toml").read_text("utf-8"))["call"]:
        if call["part"] == part:
            company = Company.objects.create(ticker=call["ticker"])
            ingest((samples / call["file"]).read_bytes(), call["file"], company)
            for question, words in call["questions"]:
                quotes = [" ".join(fact.text.split()) for fact in _passages(company, question)]
                yield "Questions on calls", question, any(words in quote for quote in quotes)
            for question in OFF_TOPIC:
                yield (
                    "Off the topic, and it says so",
                    question,
                    not _passages(company, question)
                    or bool(words_never_used(company, question, timezone.now())),
                )


def financebench(samples: Path, part: str) -> Iterator[tuple[str, str, bool]]:
    """Stores every evidence page of a company as a document. A hit is a passage of a right page."""
    from research.documents.store import store_document
    from research.models import Company
    from research.parsed import ParsedDocument

    lines = (samples / "financebench/financebench_open_source.jsonl").read_text("utf-8").splitlines()
    rows = sorted(map(json.loads, lines), key=lambda row: row["company"])
    for number, (name, group) in enumerate(groupby(rows, lambda row: row["company"])):
        if PARTS[crc32(name.encode()) % 2] != part:
            continue
        company, asked = Company.objects.create(ticker=f"FB{number}", name=name), []
        for row in group:
            texts = [" ".join(page["evidence_text_full_page"].split()) for page in row["evidence"]]
            pages = [
                store_document(ParsedDocument("other", row["doc_name"], text), [company]) for text in texts
            ]
            asked.append((row["question"], {page.pk for page, _ in pages}))
        for question, right in asked:
            found = [fact.document_id for fact in _passages(company, question)]
            yield "FinanceBench", question, bool(right & set(found))
            yield "FinanceBench, the first passage alone", question, bool(right & set(found[:1]))


def _passages(company: Any, question: str) -> Any:
    from django.utils import timezone

    from research.documents.questions import best_passages

    return best_passages(company, question, timezone.now())


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from benchmarks.rig import new_home
    from tests.support.samples import SAMPLES

    if not SAMPLES.is_dir():
        sys.exit("SAMPLE_DATA does not name a folder of real samples.")
    for part in sys.argv[1:] or PARTS:
        with new_home():
            results = sorted([*calls(SAMPLES, part), *financebench(SAMPLES, part)], key=lambda row: row[0])
        for name, group in groupby(results, lambda row: row[0]):
            rows = list(group)
            print(f"{part}: {name}: {sum(hit for *_, hit in rows)} of {len(rows)}")
            if sys.argv[1:]:
                print(
                    "".join(f"    missed: {question[:100]}\n" for _, question, hit in rows if not hit), end=""
                )


if __name__ == "__main__":
    main()

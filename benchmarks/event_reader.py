"""Replays a model's answers to the reader's prompts: python -m benchmarks event_reader [--record FOLDER]

`event_answers.json` holds what a model answered for 40 documents of `wide/events`, without sight of their
labels or of the verifier. Each goes through the SDK to the loopback server, and each line and term is
printed, to be read against its quote. A long document's later sections get an empty answer.

The samples are third parties', so an answer's words from its document are stored as offsets into the text.
`--record` does that for a folder of answers, each named as its document with `.json` added.
"""

import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import django

from benchmarks.events import events_of, labels_in
from tests.support.samples import SAMPLES

if TYPE_CHECKING:
    from debate.decisions.events import MaterialEvent
    from research.events.event import Term

ANSWERS = Path(__file__).with_name("event_answers.json")
FOLDER = SAMPLES / "wide/events"
SHORTEST_PASSAGE = 25
# The labels' names for our kinds. A red flag's form shows distress.
RIGHT_KINDS = {
    "takeover": {"takeover", "tender_offer"},
    "deal_ended": {"takeover", "tender_offer", "acquisition"},
    "offering": {"offering", "convertible"},
    "executive_exit": {"departure"},
    "trial_or_approval": {"trial", "regulator"},
    "dividend": {"special_dividend", "dividend_raise"},
    "split": {"reverse_split"},
    "distress": {"distress", "red_flag"},
}

Pieces = list[str | list[int]]


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def text_of(name: str) -> str:
    from research.documents.ingest import parse_files

    return parse_files([str(FOLDER / name)])[0][0].text


def as_pieces(words: str, text: str) -> str | dict[str, Pieces]:
    """Splits the words into the text's own passages, as offsets, and whatever stands between them."""
    pieces: Pieces = []
    at = literal = 0
    while at + SHORTEST_PASSAGE <= len(words):
        end = at + SHORTEST_PASSAGE
        if words[at:end] not in text:
            at += 1
            continue
        while end < len(words) and words[at : end + 1] in text:
            end += 1
        start = text.index(words[at:end])
        pieces += [words[literal:at], [start, start + end - at]]
        at = literal = end
    return {"pieces": [piece for piece in (*pieces, words[literal:]) if piece]} if pieces else words


def as_words(stored: str | dict[str, Pieces], text: str) -> str:
    if isinstance(stored, str):
        return stored
    return "".join(each if isinstance(each, str) else text[each[0] : each[1]] for each in stored["pieces"])


def converted(value: Any, convert: Callable[[Any, str], Any], text: str) -> Any:
    if isinstance(value, str) or (isinstance(value, dict) and "pieces" in value):
        return convert(value, text)
    if isinstance(value, dict):
        return {name: converted(each, convert, text) for name, each in value.items()}
    return [converted(each, convert, text) for each in value] if isinstance(value, list) else value


def record(folder: Path) -> None:
    rows = []
    for file in sorted(folder.glob("*.json")):
        text, answer = text_of(file.stem), json.loads(file.read_text(encoding="utf-8"))
        stored = {"text": checksum(text), "answer": converted(answer, as_pieces, text)}
        assert converted(stored["answer"], as_words, text) == answer
        rows.append(f"{json.dumps(file.stem)}: {json.dumps(stored, ensure_ascii=False)}")
    origin = "Model-written, without sight of the labels or the verifier, and not edited."
    ANSWERS.write_text(f'{{"origin": "{origin}", "answers": {{\n' + ",\n".join(rows) + "\n}}\n", "utf-8")


def show(name: str, label: dict[str, str], events: "list[MaterialEvent]", terms: "list[Term]") -> None:
    from research.events.wording import term_words

    print(f"{name} (matters: {label['matters']}; {label['kind']})")
    for event in events:
        print(f"  {event.level} {event.kind}: {event.headline}")
    for term in terms:
        print(f"    {term.name} = {term_words(term)} <- {term.quote.words}")


def replay() -> None:
    from django.test import override_settings
    from django.utils import timezone

    from research.documents.stated_events import events_as_of
    from research.models import Company
    from tests.support.model_server import ModelServer

    labels, counts = labels_in(FOLDER), Counter[str]()
    for name, stored in json.loads(ANSWERS.read_text(encoding="utf-8"))["answers"].items():
        text, label = text_of(name), labels[name]
        if checksum(text) != stored["text"]:
            sys.exit(f"{name} is now parsed into another text, so its answer's offsets no longer fit.")
        answer = converted(stored["answer"], as_words, text)

        def script(asked: Any, answer: Any = answer) -> Any:
            return answer if "events" in asked.schema["properties"] else {"signals": []}

        with ModelServer(script) as server, override_settings(**server.environment):
            events = [event for event in events_of(FOLDER / name, label, by_model=True) if not event.repeat]
        # The reader's threads need committed rows, so the company is set aside and not rolled back.
        company = Company.objects.latest("pk")
        Company.objects.filter(pk=company.pk).update(ticker=f"OLD{company.pk}", cik=None)
        terms = [term for event in events_as_of(company, timezone.now()) for term in event.terms]
        show(name, label, events, terms)
        counts["terms kept"] += len(terms)
        counts["terms proposed"] += sum(len(each["terms"] + each["dates"]) for each in answer["events"])
        loud = [event for event in events if event.interrupts]
        counts[f"matters {label['matters']}"] += 1
        counts[f"matters {label['matters']} and interrupts"] += bool(loud)
        if label["matters"] == "yes":
            right = RIGHT_KINDS.get(label["kind"], {label["kind"]})
            counts["with the right kind"] += any(event.kind in right for event in loud)
    print("== " + "; ".join(f"{name}: {count}" for name, count in counts.items()))


def main() -> None:
    if not FOLDER.is_dir():
        sys.exit(f"{FOLDER} is not a folder. Set SAMPLE_DATA to the folder that holds wide/.")
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    if sys.argv[1:2] == ["--record"]:
        record(Path(sys.argv[2]))
        return
    from benchmarks.rig import new_home

    with new_home():
        replay()


if __name__ == "__main__":
    main()

"""Measures the claim check on real text: python -m benchmarks.claim_check [SAMPLES]

The alterations use patterns of their own, so a figure that the check cannot read counts against it.
"""

import json
import os
import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

from benchmarks.natural_claims import pairs
from debate.claim_check import Derivation, check_claim
from debate.claim_check.derivations import EXPRESSION
from tests.support.samples import SAMPLES

SEED = 7
PARTS = ("tuning", "held out")
NUMBER = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?")
AMOUNT = re.compile(r"\$\d[\d,]*(?:\.\d+)?(?: [mb]illion)?|\d+(?:\.\d+)?%")
SCALES = {"thousand": "million", "million": "billion", "billion": "million", "trillion": "billion"}
PAIRS = "up/down increased/decreased increase/decrease grew/declined rose/fell higher/lower growth/decline"
OPPOSITES = {a: b for pair in PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}


@dataclass(frozen=True)
class Trial:
    measure: str
    claim: str
    evidence: tuple[str, ...]
    should_stand: bool
    derivations: tuple[Derivation, ...] = ()
    subject: str = ""
    doubt_counts: bool = False
    """Whether a doubt counts against the claim, as a strike does."""

    def passes(self) -> bool:
        result = check_claim(self.claim, self.evidence, self.derivations, self.subject)
        return (result.stands and not (self.doubt_counts and result.doubt)) == self.should_stand


def alter_number(sentence: str, rng: random.Random, change: Callable[[Decimal, Decimal], Decimal]) -> str:
    match = rng.choice(list(NUMBER.finditer(sentence)))
    old = Decimal(match[0].replace(",", ""))
    step = Decimal(1).scaleb(int(old.as_tuple().exponent))
    new = change(old, step).quantize(step)
    if new == old or new <= 0:
        new = old + step
    return f"{sentence[: match.start()]}{new:{',f' if ',' in match[0] else 'f'}}{sentence[match.end() :]}"


def swap_word(sentence: str, rng: random.Random, swaps: dict[str, str], where: str) -> str | None:
    matches = [match for match in re.finditer(where, sentence) if match[0] in swaps]
    if not matches:
        return None
    match = rng.choice(matches)
    return sentence[: match.start()] + swaps[match[0]] + sentence[match.end() :]


def alterations(sentence: str, rng: random.Random) -> dict[str, str | None]:
    nudge, factor = rng.choice((-3, -2, -1, 1, 2, 3)), Decimal(rng.choice(("0.5", "0.7", "1.3", "2", "10")))
    return {
        "small change struck": alter_number(sentence, rng, lambda old, step: old + nudge * step),
        "large change struck": alter_number(sentence, rng, lambda old, _: old * factor),
        "scale word struck": swap_word(sentence, rng, SCALES, r"(?<=\d )[a-z]+"),
        # A direction word counts when a number follows within three words, or comes just before.
        "direction struck": swap_word(
            sentence, rng, OPPOSITES, r"\b[a-z]+(?=(?: \w+){0,3} \$?\d)|(?<=% )[a-z]+"
        ),
    }


def transcript_trials(samples: Path, part: str) -> Iterator[Trial]:
    """Yields trials from earnings calls: Apple's for tuning; Microsoft's, Nvidia's and Tesla's held out."""
    for path in sorted((samples / "transcripts").iterdir()):
        if path.name.startswith("AAPL") != (part == "tuning"):
            continue
        rng = random.Random(f"{SEED} {path.name}")
        pieces = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n", path.read_text(encoding="utf-8"))
        sentences = [piece.strip() for piece in pieces if len(piece.split()) >= 5]
        for index, sentence in enumerate(sentences):
            if not NUMBER.search(sentence):
                continue
            altered = alterations(sentence, rng)
            around = tuple(sentences[max(0, index - 5) : index + 6])
            for setting, evidence in (("1 sentence", (sentence,)), ("11 sentences", around)):
                yield Trial(f"true sentence stands, {setting}", sentence, evidence, True)
                for measure, claim in altered.items():
                    if claim:
                        yield Trial(f"{measure}, {setting}", claim, evidence, False)
                # The hardest rewording: the altered amount, with none of the words that stood round it.
                for amount in set(AMOUNT.findall(altered["small change struck"] or "")):
                    if amount not in AMOUNT.findall(sentence):
                        yield Trial(
                            f"reworded change struck, {setting}", f"It was {amount}.", evidence, False
                        )
                        break


def findver_trials(samples: Path, part: str) -> Iterator[Trial]:
    """Yields trials from FinDVer's claims. Every other claim is held out."""
    lines = (samples / "financebench" / "findver_claims.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [row for row in map(json.loads, filter(None, lines)) if row["subset"] == "ie"]
    for row in rows[PARTS.index(part) :: 2]:
        supported = row["entailment_label"]
        measure = "FinDVer supported stands" if supported else "FinDVer refuted named"
        evidence = tuple(item["text"] for item in row["evidence"])
        yield Trial(measure, row["statement"], evidence, supported, doubt_counts=not supported)


def tatqa_trials(samples: Path, part: str) -> Iterator[Trial]:
    """Yields each TAT-QA arithmetic answer with its published derivation, both correct and 10% too large."""
    tables = json.loads((samples / "financebench" / "tatqa_sample.json").read_text(encoding="utf-8"))
    for table in tables[PARTS.index(part) :: 2]:
        rows = "\n".join(" | ".join(row) for row in table["table"]["table"])
        evidence = ("\n".join([rows, *(paragraph["text"] for paragraph in table["paragraphs"])]),)
        for question in table["questions"]:
            if question["answer_type"] != "arithmetic" or not question["answer"]:
                continue
            derivations = (Derivation(EXPRESSION, (question["derivation"],)),)
            right, wrong = question["answer"], f"{question['answer'] * 1.1:.3f}"
            for measure, answer in (("TAT-QA result stands", right), ("TAT-QA wrong result struck", wrong)):
                claim = f"It comes to {answer} {question['scale']}"
                yield Trial(measure, claim, evidence, answer == right, derivations)


def natural_trials(samples: Path, part: str) -> Iterator[Trial]:
    """Yields true claims as a persona would write them, and their twins. "Named" is struck or doubted."""
    for topic, prefix in (("results", ""), ("events", "events_")):
        for pair in pairs(samples, prefix + part.replace(" ", "_")):
            trial = partial(Trial, evidence=pair.evidence, derivations=pair.derivations, subject=pair.subject)
            yield trial(f"{topic}: true claim stands", pair.true, should_stand=True)
            yield trial(f"{topic}: true claim undoubted", pair.true, should_stand=True, doubt_counts=True)
            yield trial(f"{topic}: twin struck", pair.twin, should_stand=False)
            for name in ("twin", f"twist of {pair.twist}"):
                yield trial(f"{topic}: {name} named", pair.twin, should_stand=False, doubt_counts=True)


def trials(samples: Path, part: str) -> Iterator[Trial]:
    for source in (transcript_trials, findver_trials, tatqa_trials, natural_trials):
        yield from source(samples, part)


def measure(samples: Path, part: str) -> dict[str, list[bool]]:
    outcomes = defaultdict(list)
    for trial in trials(samples, part):
        outcomes[trial.measure].append(trial.passes())
    return dict(outcomes)


def milliseconds(items: int) -> float:
    """Processor time for one claim against this many items; the best of five runs."""
    evidence = [f"Revenue in region {n} was ${n}.5 billion, up {n % 40}% on the year." for n in range(items)]
    times = []
    for _ in range(5):
        start = time.process_time()
        check_claim("Revenue in region 2 rose 2% to $2.5 billion.", evidence)
        times.append(time.process_time() - start)
    return min(times) * 1000


def main() -> None:
    samples = Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLES
    if not samples.is_dir():
        sys.exit(
            f"{samples} is not a folder. Name the folder that holds transcripts/, financebench/ and wide/."
        )
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")  # The parsers read the clock.
    results = [measure(samples, part) for part in PARTS]
    print(f"{'':38}" + "".join(f"{part:>18}" for part in PARTS))
    for name in sorted({name for result in results for name in result}):
        cells = (f"{sum(r[name]) / len(r[name]):.1%} of {len(r[name])}" if name in r else "" for r in results)
        print(f"{name:38}" + "".join(f"{cell:>18}" for cell in cells))
    for items in (3, 30, 300):
        print(f"{items} items of evidence: {milliseconds(items):.1f} ms")


if __name__ == "__main__":
    main()

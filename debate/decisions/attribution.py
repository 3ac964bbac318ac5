"""Keeps a claim from telling another company's words or figures as those of the company under review."""

import re
from collections.abc import Sequence

from debate.claim_check.figures import read_figures
from debate.claim_check.words import clean
from debate.decisions.evidence import Item
from research.tickers import BENCHMARK


def misattribution(claim: str, cited: Sequence[Item], subject: str) -> str | None:
    """Returns why the claim misuses an item of another company, if it does.

    `subject` is the name and ticker of the company under review.
    """
    theirs = [item for item in cited if item.fact.company]
    for item in theirs:
        if not _name_pattern(item.fact.company, subject).search(claim):
            return f"{item.id} is from {item.fact.company}, which the claim does not name"
    # A sentence that names this company may well hold a figure about it. A peer's results cannot.
    results = [item for item in theirs if item.fact.topic == "peer.results"]
    if not results:
        return None
    others = " ".join(item.fact.company for item in theirs)
    ours = _numbers(" ".join(item.checked_text for item in cited if item not in results))
    for words in _said_of(claim, _name_pattern(subject, others), _name_pattern(others, subject, every=True)):
        if borrowed := _numbers(words) - ours:
            return (
                f"{min(borrowed)} is a figure of {results[0].fact.company}, not of the company under review"
            )
    return None


def _name_pattern(name: str, unlike: str, every: bool = False) -> re.Pattern[str]:
    """Matches a ticker, or the first word that tells `name` from `unlike`: "Motors" of two Generals."""
    words = [word for word in re.findall(r"\w[\w.&-]*\w|\w", name) if word not in unlike.split()]
    words = [word for word in words if word != BENCHMARK and word.lower() != "the"]
    marks = words if every else [*words[:1], *filter(str.isupper, words)]
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, marks))})\b" if marks else r"(?!)")


def _said_of(claim: str, one: re.Pattern[str], other: re.Pattern[str]) -> list[str]:
    """Returns each stretch from a name of `one` to the next name of `other`."""
    return [other.split(claim[named.end() :], maxsplit=1)[0] for named in one.finditer(claim)]


def _numbers(text: str) -> set[str]:
    return {str(figure.number) for figure in read_figures(clean(text)) if figure.is_amount}

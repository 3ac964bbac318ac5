"""Restores the lines of a call that was laid out for print, as data vendors' PDFs are.

Each speaker is a name over a title, or both on one line. Every page repeats a header, and paragraphs wrap.
"""

import re
from collections import Counter

from research.documents.parsers.transcript import NAME_LINE

LEAST_TURNS = 2
LEAST_PAGES = 3

_JOB = re.compile(
    r"\b(?:analyst|chief|officer|president|chair\w*|director|head|treasurer|relations|founder|counsel|"
    r"partner|manager|executive|controller|secretary|research|securities|C[A-Z]O|[ES]?VP)\b",
    re.I,
)
_SENTENCE = re.compile(r"\b(?:is|are|was|will|we|our|I|you)\b|[?!:]")
_ON_ONE_LINE = re.compile(r"([A-Z]\S+ (?:[A-Z]\. )?[A-Z][^\s,]+),? ([A-Z][^:]{2,80} - [A-Z][^:]{1,80})")
_RULE = re.compile(r"[._=—-]{10,}|\[\d+\]$")  # Rules between turns, and their numbers.
_MARK = re.compile(r"[QA]|(?:Page )?\d{1,3}(?: of \d+)?")
_FULL_STOP = re.compile(r"[.?!:\]][\"”’)]?$")


def restored(text: str) -> list[str] | None:
    """Returns one line for each speaker and paragraph, or None if the text is not laid out this way."""
    lines = [" ".join(_RULE.sub("", line).split()) for line in text.splitlines()]
    lines = _with_titles_below([line for line in lines if line])
    titles = {at + 1 for at in range(len(lines) - 1) if _is_speaker(lines[at], lines[at + 1])}
    if len(titles) < LEAST_TURNS or not re.search(r"(?im)^operator\b|(?:earnings|conference) call", text):
        return None
    repeated = Counter(map(_without_numbers, lines))
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    kept: list[str] = []
    seen: set[str] = set()
    runs_on = False
    for at, line in enumerate(lines):
        pattern = _without_numbers(line)
        is_header = repeated[pattern] >= LEAST_PAGES and pattern in seen and _can_head_a_page(line)
        seen.add(pattern)
        if at in titles:
            kept[-1] += " -- " + re.sub(r" [QA]$", "", line)
        elif at + 1 in titles or re.match(r"Operator(?::|$)", line):
            kept.append(line)
            runs_on = line.startswith("Operator: ") and _runs_on(line, width)
        elif line == "Q" and _is_asked(kept):
            kept.append("Unnamed Caller -- Analyst")
            runs_on = False
        elif not (is_header or _MARK.fullmatch(line)):
            kept[len(kept) - runs_on :] = [f"{kept[-1]} {line}" if runs_on else line]
            runs_on = _runs_on(line, width)
    return kept


def _with_titles_below(lines: list[str]) -> list[str]:
    """Splits each "Name Company - Title" that recurs, as a speaker's line does, into a name and a title."""
    found = {line: _ON_ONE_LINE.fullmatch(line) for line, times in Counter(lines).items() if times > 1}
    speakers = {
        line: match.groups() for line, match in found.items() if match and _is_speaker(*match.groups())
    }
    return [piece for line in lines for piece in speakers.get(line, (line,))]


def _is_speaker(name: str, title: str) -> bool:
    is_title = len(title) < 130 and title[0].isupper() and _JOB.search(title) and not _SENTENCE.search(title)
    return bool(is_title and NAME_LINE.fullmatch(name) and name != "Operator" and not _JOB.search(name))


def _is_asked(kept: list[str]) -> bool:
    """Whether a bare "Q" opens a turn: it does unless a speaker's name has just opened one."""
    return bool(kept) and " -- " not in kept[-1][:60]


def _without_numbers(line: str) -> str:
    return re.sub(r"\d+", "0", line)


def _can_head_a_page(line: str) -> bool:
    """Whether a line that recurs is a page's header, and not a phrase such as "Thank you."."""
    return len(line) > 80 or not re.search(r"(?<!Inc|Ltd| Co)[.?!]$", line)


def _runs_on(line: str, width: int) -> bool:
    """Whether the paragraph goes on: the line fills the page's width and ends no sentence."""
    return len(line) >= 0.6 * width and not (_FULL_STOP.search(line) and len(line) < 0.9 * width)

"""A briefing as a push: the call, what is new, and one line from each side."""

from briefings.compose import Composition
from briefings.push.message import cut
from debate.citations import without_citations

LONGEST_LINE = 280


def push_text(ticker: str, composition: Composition) -> tuple[str, str]:
    """The title and the body. The ticker leads, since a long name would push the call off the screen."""
    lines = [
        _short(line.text) if section.name == "new" else f"{section.title}: {_short(line.text)}"
        for section in composition.sections
        for line in section.lines[: 2 if section.name == "new" else 1]
    ]
    call = composition.headline.rpartition(": ")[2]
    return f"{ticker}: {call}", "\n".join([*lines, composition.summary])


def _short(text: str) -> str:
    return cut(without_citations(text), lambda line: len(line) <= LONGEST_LINE)

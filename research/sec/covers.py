"""Reads the cover of a prospectus, a tender offer or a proxy: what it offers, and whom it is about."""

import re

from research.parsed import BOILERPLATE, Part

COVER = 8_000
"""Characters that hold the cover, and a proxy's letter to shareholders."""
PURPOSE = 3_000

_LEGEND = re.compile(r"not complete|registration statement|offers? to (?:sell|buy)", re.I)
_SECURITY = re.compile(
    r"\b(?:(?P<convertible>(?<!non-)(?<!reverse )(?<!contingent )convertible|exchangeable)"
    r"|(?P<debt>notes?|internotes|bonds|debentures|certificates|pricing supplement|linked to|performance of"
    r"|prefer(?:red|ence) (?:stock|shares|units|securities)|(?<!american )depositary shares)"
    r"|common (?:stock|shares|units)|ordinary shares|american depositary|shares of beneficial"
    r"|(?:equity|corporate) units|(?:voting|class [A-C]) shares|capital stock)\b",
    re.I,
)
_MANDATORY = re.compile(r"\bconvertible (?:\w+ )?prefer", re.I)
# These carry a report, or a merger, that has been filed in its own right.
_REPEATS_A_FILING = re.compile(
    r"\bsupplement\b.{0,600}\b(?:attached|contained in|set forth in)\b.{0,80}\breport on Form\b"
    r"|proxy statement ?/ ?prospectus",
    re.I | re.S,
)
_UNDER_THE_SUBJECT = re.compile(r"\(?Name of (?:Subject Company|(?:the )?Issuer|Registrant)", re.I)
_ITEM_4 = re.compile(r"^Item 4\b", re.I | re.M)


def offers_shares(text: str) -> bool:
    """Whether a prospectus offers shares, or what converts into them. The security named first decides."""
    cover = text[:COVER]
    if _REPEATS_A_FILING.search(cover):
        return False
    # The legend of a preliminary one may call convertibles just "the notes".
    heading = " ".join(words for words in re.split(r"\n|\. ", cover) if not _LEGEND.search(words))
    if not (first := _SECURITY.search(heading)):
        return False
    # Depositary shares are named before the stock that they stand for.
    return not first["debt"] or bool(_MANDATORY.search(heading, first.start(), first.end() + 200))


def subject_named(text: str) -> str:
    """Returns the company that a schedule's cover says it is about, or nothing."""
    lines = [line for line in text[:COVER].splitlines() if line.strip("_-— ")]
    for at, line in enumerate(lines):
        if caption := _UNDER_THE_SUBJECT.search(line):
            return line[: caption.start()].strip() or " ".join(lines[max(at - 2, 0) : at])
    return ""


def parts_worth_reading(text: str, *, has_items: bool) -> tuple[Part, ...]:
    """Leaves only the cover to be read, and a schedule's Item 4: the holder's purpose or the board's answer.

    The rest runs to hundreds of pages of old risks, history and forecasts, which would be taken for news.
    """
    parts = [Part(0, _line_end(text, COVER), "Cover")]
    headings = [found.start() for found in _ITEM_4.finditer(text, parts[0].end)] if has_items else []
    if headings:  # The last, since a table of contents comes first.
        parts.append(Part(parts[0].end + 1, headings[-1] - 1, "", BOILERPLATE))
        parts.append(Part(headings[-1], _line_end(text, headings[-1] + PURPOSE), "Item 4"))
    parts.append(Part(parts[-1].end + 1, len(text), "", BOILERPLATE))
    return tuple(part for part in parts if part.start < part.end)


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end

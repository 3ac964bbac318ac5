"""Parses a company's press release from its lines of text."""

import re
from datetime import date
from pathlib import PurePath

from research.documents.dates import public_if_past
from research.parsed import CELL, ParsedDocument, parts_from
from research.text.dates import dates_in, first_date
from research.text.quotes import after_dateline

OPENING_LINES = 40

_VERB = (
    r"(?:Reports|Announces|Posts|Delivers|Declares|Provides|Releases|Discusses|Raises|Lowers|Updates|"
    r"Withdraws)"
)
_HEADLINE = re.compile(rf"(\w.{{1,60}}?),? {_VERB}(?: |$)", re.I)
_OF_RESULTS = re.compile(
    r"\b(?:quarter|year|half|interim|Q[1-4]|[1-4]Q|H1)\S* .*\b(?:results|earnings|net income)\b|"
    r"\b(?:year-end|interim|half-year(?:ly)?|quarterly) report\b",
    re.I,
)
_TODAY = re.compile(
    r"today,? (?:announced|reported|released|presents|publishes)|(?:announced|reported) today", re.I
)
_LISTING = re.compile(r"\((?i:nyse|nasdaq)[\w ]{0,22}: ?[“\"]?([A-Z]{1,5}(?:\.[A-Z])?)\b")
_WIRE = re.compile(
    r"[(/] ?(?:business ?wire|globe ?newswire|pr ?newswire|access ?(?:news)?wire|CNW|newsfile)", re.I
)
_CALLS_ITSELF_ONE = re.compile(
    r"statements (?:\w+ )?in this (?:press|news) release|"
    r"this (?:press|news) release (?:contains|may contain|features|includes)",
    re.I,
)
_ONLY_IN_A_RELEASE = (
    r"forward.looking statements|for immediate release|source version on businesswire|market abuse regulation"
)
_ISSUER = re.compile(r"((?:[A-Z][\w.'’-]*,? |& )+)\((?i:nyse|nasdaq)[^)]*\)")
_SPEAKS = re.compile(
    r"(?: ?\([^()]*\))*,? (?:(?:an?|the|one of) .{0,300}?,? )?"
    r"(?:today,? \w+ed|announce[sd]|(?:reported|provided) today|is pleased to)\b"
)
_NOT_A_HEADING = re.compile(
    r"EX-99|Exhibit 99|(?:for )?(?:immediate|more|further) |(?:news|press) release", re.I
)
_UNFINISHED = re.compile(rf"\b(?:{_VERB}|for|and|of|the|ended|fiscal)$", re.I)
_COMPLETES = re.compile(r"[^.•|]{0,50}\b(?:results|earnings)(?: for [^.|]{4,30})?", re.I)
_ENDED = re.compile(r"\bend(?:ed|ing)(?: on)? (.{8,20})")
_STATEMENTS = re.compile(
    r"(?:unaudited |condensed )*consolidated (?:statements?|balance|income).{0,70}", re.I
)


def is_marked_as_one(lines: list[str]) -> bool:
    """Whether the lines have a newswire's dateline, or call themselves a release."""
    return any(map(_WIRE.search, lines[:OPENING_LINES])) or any(map(_CALLS_ITSELF_ONE.search, lines))


def is_release(lines: list[str]) -> bool:
    """Whether the lines are a press release.

    The test is stricter than an exhibit needs, since news stories also say "announced today".
    """
    opening, text = lines[:OPENING_LINES], "\n".join(lines).lower()
    if not re.search(_ONLY_IN_A_RELEASE, text):
        return False
    headline, start = _headline(opening)[0], " ".join(opening)
    of_results = any(_OF_RESULTS.search(line) for line in (headline, *opening[:3]) if len(line) < 200)
    marks = (headline, of_results, _TODAY.search(start), _LISTING.search(start), is_marked_as_one(lines))
    return sum(map(bool, marks)) >= 2


def is_issued_by(ticker: str, lines: list[str]) -> bool:
    """Whether a newswire's lead opens with this company speaking, and its headline or its "About" agrees.

    A bidder, a short seller or a law firm opens with its own name.
    """
    lead = next((line for line in lines[:OPENING_LINES] if _WIRE.search(line)), "")
    issuer = _ISSUER.match(lead, after_dateline(lead, 0, len(lead)))
    listing = issuer and _LISTING.search(issuer[0])
    if not (issuer and listing and listing[1] == ticker and _SPEAKS.match(lead, issuer.end())):
        return False
    name = issuer[1].removeprefix("The ").split()[0].rstrip(",").casefold()
    abouts = [line.casefold() for line in lines if line.lower().startswith("about ") and len(line) < 80]
    return name in abouts[0] if abouts else lines[0].removeprefix("The ").casefold().startswith(name)


def from_lines(lines: list[str], name: str) -> ParsedDocument:
    opening = lines[:OPENING_LINES]
    headline, company = _headline(opening)
    leads = (at for mark in (_TODAY, _LISTING) for at, line in enumerate(opening) if mark.search(line))
    lead = next(leads, 0)
    issuer = _ISSUER.search(" ".join(opening[lead : lead + 1]))
    listing = _LISTING.search(" ".join(opening))
    ended = _ENDED.search(" ".join(opening[lead : lead + 2]))
    period = first_date(ended[1]) if ended else None
    day = _dateline(opening[: lead + 1])
    if period and (not day or day < period):  # A date before the quarter's end is a misprint.
        day = _day_of_call(lines)
    headings = {0: ("", "")}
    if statements := next((index for index, line in enumerate(lines) if _STATEMENTS.fullmatch(line)), 0):
        headings[statements] = ("Financial statements", "")
    return ParsedDocument(
        kind="release",
        title=_title(lines, headline)
        or _announcement(issuer)
        or _first_heading(opening)
        or PurePath(name).stem,
        text="\n".join(lines),
        parts=parts_from(lines, headings),
        period=period,
        published_at=public_if_past(day),
        ticker=listing[1] if listing else "",
        company_name=company or (issuer[1].strip() if issuer else ""),
    )


def _headline(opening: list[str]) -> tuple[str, str]:
    """Returns the headline, joined if it is set on several lines, and the company that it names."""
    for at, line in enumerate(opening):
        if at and re.match(rf"{_VERB} ", line, re.I):
            line = f"{opening[at - 1]} {line}"
        if len(line) < 200 and not _TODAY.search(line) and (match := _HEADLINE.match(line)):
            following = "".join(opening[at + 1 : at + 2])
            lacks_its_noun = not re.search(r"(?i)results|earnings", line) and _COMPLETES.fullmatch(following)
            wrapped = len(following) < 80 and (_UNFINISHED.search(line) or lacks_its_noun)
            return f"{line} {following}".strip() if wrapped else line, match[1]
    return "", ""


def _title(lines: list[str], headline: str) -> str:
    """A newswire's copy starts with its headline, whatever the verb. Others may start with an address."""
    top = "".join(lines[:1])
    is_a_heading = 25 < len(top) < 300 and CELL not in top and not _NOT_A_HEADING.match(top)
    is_wired = any(map(_WIRE.search, lines[1:OPENING_LINES])) or top in lines[1:2]
    if is_a_heading and not headline.startswith(top) and is_wired and not _OF_RESULTS.search(headline):
        return top
    return headline


def _announcement(issuer: re.Match[str] | None) -> str:
    """Returns a title made from the lead sentence, for a release whose headline is a picture."""
    said = issuer and re.match(
        r"[^.]{0,80}?((?:announced|reported) [^.,]{8,90})", issuer.string[issuer.end() :]
    )
    return f"{issuer[1]}{said[1]}" if issuer and said else ""


def _first_heading(opening: list[str]) -> str:
    headings = (
        line for line in opening if 25 < len(line) < 300 and CELL not in line and line[0] not in "-•*"
    )
    return next((line for line in headings if not _NOT_A_HEADING.match(line)), "")


def _dateline(lines: list[str]) -> date | None:
    """Returns the date that opens the lead paragraph, or that stands on a line of its own above it."""
    if not lines or not (today := _TODAY.search(lines[-1]) or _LISTING.search(lines[-1])):
        return None
    places = [lines[-1][: today.start()], *(line for line in reversed(lines[:-1]) if len(line) < 50)]
    return next((day for place in places if not _ENDED.search(place) and (day := first_date(place))), None)


def _day_of_call(lines: list[str]) -> date | None:
    """Returns the day of the earnings call, by which the results are public."""
    calls = (line for line in lines if "conference call" in line.lower())
    return next((days[0] for line in calls if (days := dates_in(_ENDED.sub("", line)))), None)

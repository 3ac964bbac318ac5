"""Tells a company's results from its other announcements, and finds what those say in their own words.

Results need two witnesses: the SEC's item 2.02, or else an opening that announces them and the period's
figures. A pattern alone only chooses what is quoted, and how loudly.
"""

import re

from research.events.kinds import RESULTS_ITEM
from research.financials.readers.tables.income_statement import TITLE
from research.financials.readers.tables.results import OPENING
from research.models import Document
from research.parsed import CELL, Arrival
from research.text.currencies import SIGN
from research.text.sentences import sentences

LONGEST_TITLE = 300
"""A stored title of this length was cut."""

_PERIOD = (
    r"\b(?:quarter(?:ly)?|[1-4]Q\d*|Q[1-4]|H[12]|FY ?\d*|half|fiscal|annual|(?:full|financial)[- ]year|"
    r"year[- ]end(?:ed)?|months|20\d\d)\b"
)
_RESULTS = (
    r"\b(?:results|earnings|EPS|net (?:income|loss|sales)|revenues?|profit|(?:interim|end) report)\b"
    r"(?! (?:per share )?(?:guidance|outlook|forecast|targets?|release date|date|call|conference|webcast))"
)
_OF_A_PERIOD = re.compile(
    rf"{_PERIOD}.{{0,90}}{_RESULTS}|{_RESULTS}.{{0,60}}{_PERIOD}|(?:year-end|half[- ]year) report", re.I
)
_ANNOUNCES = re.compile(
    r"(?<!previously )(?<!as )\b(?:report(?:s|ed)|announce[sd]|release[sd]|post(?:s|ed)|deliver(?:s|ed))\b",
    re.I,
)
_NOT_YET = re.compile(
    r"\b(?:(?:to|will) (?:report|announce|release|publish|host|hold|discuss|present|issue)|schedules?|"
    r"(?<!to[- ])date|timing|invit\w+|delay\w*|postpon\w+|preliminary|estimated|(?<!than[- ])expect(?:s|ed)|"
    r"forecasts|restat\w+)\b",
    re.I,
)
_MEASURE = (
    r"\b(?:revenues?|sales|turnover|net (?:interest )?(?:income|loss|earnings|profit)|(?:income|loss) per|"
    r"earnings|EPS|A?FFO|EBIT(?:D?A)?|operating (?:income|profit|loss))\b"
)
_STATES_A_FIGURE = re.compile(
    rf"{_MEASURE}.{{0,120}}?(?:{SIGN} ?\(?\d|\d ?(?:%|percent|cents|[mb]illion|[mb]n\b))", re.I
)
_A_ROW = re.compile(rf"[^|]{{0,30}}{_MEASURE}[^|]{{0,60}}\|(?:[\s|(-]|{SIGN})*\d", re.I)
_LOOKS_BACK = re.compile(
    r"\b(?:quarter|Q[1-4]|w(?:as|ere)|rose|fell|grew|up|down|(?:in|de)creased?|declined|compared|amounted)\b",
    re.I,
)
_LOOKS_AHEAD = re.compile(r"\b(?:expect\w*|guidance|outlook|forecasts?|will|would)\b", re.I)
_AN_EARNINGS_CALL = re.compile(
    r"\b(?:earnings|results)(?: \w+){0,3} (?:call|webcast|presentation)|"
    rf"{_PERIOD}[^.]{{0,60}}\b(?:earnings|results)\b|\bresults for the\b|"
    r"\b(?:quarter|Q[1-4])(?: \w+){0,5} call",
    re.I,
)
_ANOTHER_OCCASION = re.compile(
    r"\b(?:(?:investor|analyst|capital markets) day|fireside|(?:annual|special) (?:\w+ )?meeting|"
    r"(?:acquisition|merger|transaction) (?:conference )?call|"
    r"(?<!earnings )(?<!results )(?<!today's )conference(?![ -]call| operator| is| will))\b",
    re.I,
)
_LEAD = re.compile(r"\bannounced\b|\btoday\b|\bwelcome\b", re.I)


_IN_THE_TEXT: dict[tuple[str, str, str], bool] = {}
"""By a document's hash, kind and title, so that a look does not load and read each text again."""
MOST_REMEMBERED = 2000


def reports_results(document: Document) -> bool:
    """Whether a company's own document gives a period's results: its release, or its earnings call."""
    if document.kind not in (Document.Kind.RELEASE, Document.Kind.TRANSCRIPT):
        return arrived_as_results(document)
    key = (document.content_hash, document.kind, document.title)
    if (in_the_text := _IN_THE_TEXT.get(key)) is None:
        if len(_IN_THE_TEXT) >= MOST_REMEMBERED:
            _IN_THE_TEXT.clear()
        in_the_text = opens_as_results(document) and any(map(_is_a_figure, document.text.splitlines()))
        _IN_THE_TEXT[key] = in_the_text
    return in_the_text or arrived_as_results(document)


def opens_as_results(document: Document) -> bool:
    """The first witness alone. It is enough to place a document's periods, and not to call it results."""
    if document.kind == Document.Kind.TRANSCRIPT:
        return _is_an_earnings_call(document)
    return document.kind == Document.Kind.RELEASE and _announces_results(document)


def headline_of(document: Document) -> str:
    """Returns the document's headline, whole. Where it has none, its lead sentence, or else nothing."""
    if document.kind == Document.Kind.TRANSCRIPT:
        return document.title  # Its first sentences are greetings.
    opening = document.text[:OPENING]
    if len(document.title) < LONGEST_TITLE and _stands_alone(document.title, opening):
        return document.title
    lines = [
        line for line in opening.splitlines()[: -1 if len(opening) == OPENING else None] if CELL not in line
    ]
    said = [line[start:end] for line in lines for start, end in sentences(line, 0, len(line))]
    whole = [sentence for sentence in said if len(sentence.split()) >= 4]
    return next(filter(_LEAD.search, whole), whole[0] if whole else "")


def _stands_alone(title: str, opening: str) -> bool:
    """Whether the title is whole lines of the text. A file's name is not, nor is the start of a sentence."""
    return bool(re.search(r"(?m)^" + r"\s+".join(map(re.escape, title.split())) + "$", opening))


def arrived_as_results(document: Document) -> bool:
    """Whether its source says so: the SEC's item 2.02, on it or on its 8-K, or the service for calls."""
    if RESULTS_ITEM in document.items or document.arrival == Arrival.CALL_SERVICE:
        return True
    if document.arrival != Arrival.SEC or document.kind not in (
        Document.Kind.RELEASE,
        Document.Kind.TRANSCRIPT,
    ):
        return False
    filed_with = Document.objects.filter(published_at=document.published_at, story=document.story)
    return any(RESULTS_ITEM in items for items in filed_with.values_list("items", flat=True))


def _announces_results(release: Document) -> bool:
    title = release.title
    if found := _OF_A_PERIOD.search(title):
        return not _NOT_YET.search(title, 0, found.end())
    # A headline may boast of something else, above the financial statements.
    if re.search(_PERIOD, title, re.I) and TITLE.search(release.text):
        return True
    for sentence in re.split(r"\n|(?<=[a-z\d]{3}\.) (?=[A-Z])", release.text[:OPENING]):
        verb = _ANNOUNCES.search(sentence)
        found = _OF_A_PERIOD.search(sentence, verb.end(), verb.end() + 160) if verb else None
        if found and not _NOT_YET.search(sentence, 0, found.end()):
            return True
    return False


def _is_an_earnings_call(call: Document) -> bool:
    """The occasion that is named first decides. Remarks that name none go by how they dwell on a quarter."""
    opening = f"{call.title}.\n{call.text[:OPENING]}".replace("’", "'")
    earnings, other = _AN_EARNINGS_CALL.search(opening), _ANOTHER_OCCASION.search(opening)
    if earnings:
        return not other or earnings.start() <= other.start()
    return not other and sum(map(_is_a_figure, call.text.splitlines())) >= 2 <= call.text.count("quarter")


def _is_a_figure(line: str) -> bool:
    """Whether a table's row or a paragraph gives what was sold or earned, and not a forecast of it."""
    if CELL in line:
        return bool(_A_ROW.match(line))
    return any(
        (found := _STATES_A_FIGURE.search(sentence))
        and _LOOKS_BACK.search(sentence)
        and not _LOOKS_AHEAD.search(sentence, 0, found.end())
        for sentence in line.split(". ")
    )

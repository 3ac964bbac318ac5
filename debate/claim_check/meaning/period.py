"""Ties a figure to the period that it covers, and a change to the period that it is measured from."""

import re

from debate.claim_check.figures import Kind, read_figures
from debate.claim_check.statements import COMPARED, MARK, PHRASE_END, Statement

QUARTER, YEAR = "a quarter", "a year"
TO_DATE, HALF, NINE = "the year to date", "six months", "nine months"
SPAN = re.compile(
    r"\b(?:(?P<to_date>year[- ]to[- ]date|YTD|so far this year)"
    r"|(?P<half>(?:first|second)[- ]half|six[- ]months?|H[12]|[12]H)"
    r"|(?P<nine>nine[- ]months?)"
    r"|(?P<quarter>(?:(?:first|second|third"
    r"|fourth)[- ](?:fiscal )?)?(?<!-over-)(?<!-on-)quarter(?:ly)?(?![- ]o[nv])"
    r"|F?Q[1-4]|[1-4]Q|three[- ]months?)"
    r"|(?P<year>full[- ](?:fiscal )?year|for the (?:fiscal )?year(?!-)"
    r"|annual(?! (?:rec|contract|rate|run|growth))"
    r"|(?:twelve|12)[- ]months?))(?:\d\d)?\b",
    re.I,
)
SPANS = {"to_date": TO_DATE, "half": HALF, "nine": NINE, "quarter": QUARTER, "year": YEAR}
MAY_ALSO_BE = {TO_DATE: {HALF, NINE, YEAR}, HALF: {TO_DATE}, NINE: {TO_DATE}}
# A period after these words is what the figure is compared with, or is no period of the figure's.
NOT_ITS_OWN = re.compile(
    rf"\b(?:from|than|over|since|through|above|below|on|of|{COMPARED}|last|prior|previous|next|ago|straight"
    r"|consecutive|best|by)(?: in)?(?: (?:the|a|its|our|same|fiscal|last year's|20\d\d))*[- ]$",
    re.I,
)
CONTEXT = re.compile(r" \((?:\d{4}-|undated|[A-Z])")  # The brackets that close an item.
DATES_IT = re.compile(r"(?:^|\b(?:in|for|during|a|per|this))(?: the| its| fiscal)* $")
# "Rose 5% to $4 in the quarter" dates the first figure after the second.
SAME_FACT = re.compile(rf"^,? (?:to|or) {MARK}")
ON_THE_YEAR, ON_THE_QUARTER, OVER_YEARS = "a year earlier", "the quarter before", "several years earlier"
BASE = re.compile(
    r"\b(?:(?P<years>(?:two|three|four|five|[2-5])[- ]years?|CAGR)"
    r"|(?P<year>year[- ]o(?:ver|n)[- ]year|yoy|y/y|year[- ](?:ago|earlier|before)"
    r"|(?:last|prior|previous)[- ]year"
    r"|on the year|same (?:period|quarter))"
    r"|(?P<quarter>sequential(?:ly)?|quarter[- ]o(?:ver|n)[- ]quarter|qoq|q/q|on the quarter"
    r"|quarter (?:earlier|before)"
    r"|(?:last|prior|previous|preceding|linked)[- ]quarter))\b",
    re.I,
)
BASES = {"years": OVER_YEARS, "year": ON_THE_YEAR, "quarter": ON_THE_QUARTER}


def other_period(claimed: Statement, source: Statement) -> str | None:
    """Objects to a year's figure told as a quarter's, or one quarter's as another's."""
    if claimed.is_earlier or source.is_earlier:
        return None
    mine = _claimed_periods(claimed)
    where = _dating_words(source)
    if not mine or not (theirs := _own_periods(where)):
        return None
    named = SPAN.finditer(where)
    possible = {_span(match) for match in named if not where.endswith("through ", 0, match.start())}
    possible |= {other for span in possible for other in MAY_ALSO_BE.get(span, ())}
    if possible.isdisjoint(map(_span, mine)) and not (_quarters(mine) == {1} and TO_DATE in possible):
        return f"for {_span(theirs[0])}, not {_span(mine[0])}"
    wanted, given = _quarters(mine), _quarters(theirs)
    if wanted and given and wanted.isdisjoint(given):
        return f"for Q{min(given)}, not Q{min(wanted)}"
    return None


def other_base(claimed: Statement, source: Statement) -> str | None:
    """Objects to a change on the year told as one on the quarter, and the reverse."""
    # A level may be compared with any period.
    if not any(each.is_change or each.is_earlier for each in (claimed, source)) and not _continues(source):
        return None
    mine, theirs = _bases(claimed), _bases(source)
    if mine and theirs and mine.isdisjoint(theirs):
        return f"against {min(theirs)}, not {min(mine)}"
    return None


def _dating_words(source: Statement) -> str:
    """Returns the narrowest part of the evidence that surely holds the figure's period."""
    if source.in_table:
        return _column_heading(source) or source.scope
    after = source.phrase[1]
    directly = any(
        DATES_IT.fullmatch(after[: match.start()].lstrip() or " ") for match in _own_periods(after)
    )
    return after if directly and not _own_periods(source.lead.partition(MARK)[0]) else source.sentence


def _column_heading(cell: Statement) -> str:
    """Returns a cell's period in a row of two halves, under "Three Months Ended | Six Months Ended"."""
    headings = list({_span(match): match[0] for match in SPAN.finditer(cell.scope)}.values())
    before, after = cell.lead.count(MARK), CONTEXT.split(cell.tail)[0].count(MARK)
    halves = len(headings) == 2 and (before + after) % 2 and before + after >= 3
    return headings[before > after] if halves and all("month" in each.lower() for each in headings) else ""


def _span(match: re.Match[str]) -> str:
    return SPANS[match.lastgroup or ""]


def _own_periods(text: str) -> list[re.Match[str]]:
    return [match for match in SPAN.finditer(text) if not NOT_ITS_OWN.search(text[: match.start()][-50:])]


def _claimed_periods(claimed: Statement) -> list[re.Match[str]]:
    """Returns the periods that a claim plainly gives the figure: "Q3 sales were $5", "$5 in the quarter"."""
    lead, tail = claimed.clause
    after = PHRASE_END.split(SAME_FACT.sub("", tail))[0] or ""
    following = [match for match in _own_periods(after) if DATES_IT.search(after[: match.start()])]
    # "Annual growth" may be a quarter's growth on the year.
    is_rate = claimed.figure.kind is Kind.PERCENT
    return [
        match for match in _own_periods(lead) + following if not (is_rate and match[0].lower() == "annual")
    ]


def _quarters(periods: list[re.Match[str]]) -> set[int]:
    figures = read_figures(" ".join(match[0] for match in periods))
    return {int(figure.number) for figure in figures if figure.kind is Kind.QUARTER}


def _continues(statement: Statement) -> bool:
    """Whether this is the second of "up 1% on the quarter and 5% on the year"."""
    return bool(re.search(rf"{MARK}[^,;]* (?:and|or) $", statement.lead))


def _bases(statement: Statement) -> set[str]:
    """Returns what a change, or the earlier figure of a comparison, is dated by."""
    if statement.in_table:
        return set()
    tail = SAME_FACT.sub("", statement.clause[1])
    after = re.split(rf"[,;{MARK}]| and | but ", tail)[0]
    if found := {BASES[match.lastgroup or ""] for match in BASE.finditer(f"{statement.phrase[0]} {after}")}:
        return found
    now = _quarters(_own_periods(statement.lead.partition(MARK)[0]))
    then = _quarters(list(SPAN.finditer(after)))
    compared = statement.is_earlier or not _own_periods(after)
    if len(now) == len(then) == 1 and compared:
        return {{0: ON_THE_YEAR, 1: ON_THE_QUARTER}.get((min(now) - min(then)) % 4, "")} - {""}
    return set()

"""Works out from a table's headings which period each column covers."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from itertools import groupby, pairwise
from typing import TypeVar

from research.text.dates import MONTH, month_number
from research.text.periods import HALF, ORDINALS, QUARTER, YEAR, Period, months_from

T = TypeVar("T")

_COUNTS = {"three": 3, "six": 6, "nine": 9, "twelve": 12, "thirteen": 13, "fourteen": 14, "sixteen": 16}
_COUNTS |= {"seventeen": 17, "twenty six": 26, "twenty seven": 27, "fifty two": 52, "fifty three": 53}
# Some retailers keep quarters of 12 and of 16 weeks.
_WEEKS = {**dict.fromkeys(range(12, 18), QUARTER), 26: HALF, 27: HALF, 52: YEAR, 53: YEAR}
_ORDINALS = {**ORDINALS, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_COUNT = "|".join(word for word in _COUNTS if " " not in word)
_TOKEN = re.compile(
    rf"""(?P<compared>20\d\d\ (?:vs?\.?|versus|over)\ 20\d\d|year[-\ /](?:over[-\ ]|on[-\ ])?year
        |(?:prior|last|previous|linked)[-\ ](?:year|quarter)
        |quarter[-\ /](?:over[-\ ]|on[-\ ])?quarter|year[-\ ]ago)
    |\b(?P<count>\d\d?|(?:twenty|thirty|forty|fifty)(?:[-\ ][a-z]+)??|{_COUNT})
        [-\ ](?:fiscal\ )?(?P<span>months?|mos|weeks?)\b
    |(?<![$.,])\b(?P<months>3|6|9|12)(?-i:M)\b
    |\b(?P<so_far>year[-\ ]to[-\ ]date|ytd|(?:two|three)\ (?:fiscal\ )?quarters)\b
    |\b(?P<half>(?:(?P<which_half>first|second|1st|2nd)[-\ ])?half(?:[-\ ]year)?)\b
    |\b(?:q(?P<q>[1-4])|(?P<q_first>[1-4])q|h(?P<h>[12y])|(?P<h_first>[12])h)
        (?:[-/\ ]?(?:fy)?[-\ ]?['’]?(?:20)?(?P<q_year>\d\d))?\b
    |\b(?:1\ )?(?P<from_month>{MONTH})\.?(?:\ 1)?\ ?[-–]\ ?(?:3[01]\ )?(?P<to_month>{MONTH})\b
    |(?<![\d/.-])(?P<from_number>1|4|7|10)[-–](?P<to_number>3|6|9|12)(?=/20\d\d|\ \||\ 20\d\d)
    |\b20(?P<iso_year>\d\d)-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)\b
    |\b(?P<high_day>2[89]|3[01])[./](?P<month_after>\d\d?)[./](?:20)?(?P<year_after>\d\d)\b
    |\b(?P<ordinal>{"|".join(_ORDINALS)})[-\ ](?:fiscal\ )?(?:quarter|qtr)\b
    |\b(?P<quarter>quarters?|qtr)\b
    |\b(?P<whole_year>(?:full[-\ ])?years?\b|fy(?=\ ?['’]?\d))(?:\ ?['’]?(?:20)?(?P<fiscal_year>\d\d)\b)?
    |\b(?P<month>{MONTH})\b\.?\ ?(?P<day>\d\d?)(?:/\d\d)?\b
    |\b(?P<day_first>\d\d?)[-\ ](?P<month_last>{MONTH})\b(?:-(?P<dashed_year>\d\d)\b)?
    |\b(?P<month_number>\d\d?)/(?P<slashed_day>\d\d?)/(?:20)?(?P<slashed_year>\d\d)\b
    |(?<![\d.,$])20(?P<year>\d\d)(?:/20\d\d)?(?!\d)""",
    re.I | re.X,
)
_CHANGE_COLUMNS = re.compile(r"change|\bvs\b|versus|compared|increase|variance", re.I)


def columns_in(heading: str, usual_months: int | None = None) -> tuple[Period, ...]:
    """Returns the periods that a heading names, from left to right, or none if they are in doubt.

    Empty cells are not stored, so a heading that spans several columns is spread by counting.
    `usual_months` is the length of columns that are headed by their year or date alone.
    """
    lengths, days, years = _tokens(heading)
    if usual_months and not lengths:
        lengths = [(usual_months, None)]
    if not (years and lengths):
        return ()
    within_year: Sequence[tuple[int, int]] = days or [(0, number) for _, number in lengths if number]
    if len(within_year) > len(years):
        years = _years_over(years, within_year)
    if len(set(lengths)) == 1 and len(set(days)) > 1 and years == years[: len(days)] * 2:
        years = years[: len(days)]  # A title gives each period's date, and the columns repeat its year.
    ends = [_date(year, *day) for year, day in zip(years, _spread(days, years), strict=False)]
    if not years or (days and (not ends or None in ends)):
        return ()
    ends = ends or [None] * len(years)
    periods = _spread(lengths, list(zip(years, ends, strict=True)))
    columns = [
        Period(months, quarter, year, end=end, exact=bool(end))
        for (months, quarter), year, end in zip(periods, years, ends, strict=False)
    ]
    return _distinct(columns, heading)


def in_time(column: Period) -> tuple[int, int]:
    """Returns a key that sorts one table's columns from the earliest."""
    return column.year or 0, column.end.timetuple().tm_yday if column.end else column.quarter or 0


def _tokens(heading: str) -> tuple[list[tuple[int, int | None]], list[tuple[int, int]], list[int]]:
    """Returns the lengths, the days (month and day) and the years that a heading names, each in order."""
    lengths, days, years = [], [], []
    for token in _TOKEN.finditer(heading):
        if length := _length(token):
            lengths.append(length)
        if month := _first(token, "month", "month_last", "month_number", "iso_month", "month_after"):
            day = _first(token, "day", "day_first", "slashed_day", "iso_day", "high_day")
            days.append((month_number(month), int(day)))
        elif month := _first(token, "to_month", "to_number"):
            days.append((month_number(month), monthrange(2000, month_number(month))[1]))
        written = ("year", "q_year", "fiscal_year", "slashed_year", "dashed_year", "iso_year", "year_after")
        years += [2000 + int(token[name]) for name in written if token[name]]
    return lengths, days, years


def _first(token: re.Match[str], *names: str) -> str:
    return next(filter(None, map(token.group, names)), "")


def _distinct(columns: list[Period], heading: str) -> tuple[Period, ...]:
    """Returns the columns if each period is named once, or if the repeats are explained."""
    distinct = list(dict.fromkeys(columns))
    repeats = columns[len(distinct) :]
    # A title may list the periods too, and a column of change is headed by the period that it compares with.
    are_changes = (
        len(distinct) > 2 and _CHANGE_COLUMNS.search(heading) and max(distinct, key=in_time) not in repeats
    )
    is_clear = columns[: len(distinct)] == distinct and (repeats in ([], distinct) or are_changes)
    return tuple(distinct) if is_clear else ()


def _years_over(years: Sequence[int], places: Sequence[tuple[int, int]]) -> list[int]:
    """Gives each column its year, where a year stands over several quarters in a row."""
    if len(years) != 2 or abs(years[0] - years[1]) != 1:
        return []
    falling = years[0] > years[1]
    turns = [at + 1 for at, (a, b) in enumerate(pairwise(places)) if (b >= a if falling else b <= a)]
    return [years[at >= turns[0]] for at in range(len(places))] if len(turns) == 1 else []


def _length(token: re.Match[str]) -> tuple[int, int | None] | None:
    """Returns the months that the token names, and the number of its last quarter if it gives that."""
    if count := token["count"]:
        number = int(count) if count.isdigit() else _COUNTS.get(count.lower().replace("-", " "), 0)
        return (_WEEKS.get(number, 0) if token["span"].lower().startswith("w") else number), None
    if quarter := token["q"] or token["q_first"] or _ORDINALS.get((token["ordinal"] or "").lower()):
        return QUARTER, int(quarter)
    if half := _first(token, "h", "h_first", "which_half", "half"):
        return HALF, {"1": 2, "f": 2, "2": 4, "s": 4}.get(half[0].lower())
    if first := _first(token, "from_month", "from_number"):
        return months_from(first, _first(token, "to_month", "to_number")), None
    if token["months"]:
        return int(token["months"]), None
    named = {"quarter": QUARTER, "whole_year": YEAR, "so_far": 0}
    return next(((months, None) for name, months in named.items() if token[name]), None)


def _spread(headings: Sequence[T], below: Sequence[object]) -> list[T]:
    """Gives each column its heading. A heading's columns all differ, so a repeat starts the next one's."""
    if len(headings) == len(below):
        return list(headings)
    if len(set(headings)) == 1:
        return [headings[0]] * len(below)
    groups: list[list[object]] = [[]]
    for each in below:
        if each in groups[-1]:
            groups.append([])
        groups[-1].append(each)
    if len(groups) != len(headings):
        headings = [heading for heading, _ in groupby(headings)]
    if len(groups) != len(headings):
        return []
    return [heading for heading, group in zip(headings, groups, strict=True) for _ in group]


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        # "February 29," stands over a leap year and an ordinary one.
        return date(year, 2, 28) if (month, day) == (2, 29) else None

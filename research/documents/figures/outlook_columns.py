"""Works out what each column of a table of guidance holds: which period, basis and revision.

A PDF's tables have no cells, so columns are matched by order: the nth value stands under the nth heading.
"""

import re
from dataclasses import dataclass

from research.figures.prose.links import basis_in
from research.figures.prose.periods import ENDING, MONTHS, OTHER, QUARTER_NAME, YEAR_NAME, period_in
from research.parsed import CELL

PREVIOUS, ACTUAL, CURRENT = "previous", "actual", "current"

PERIOD = re.compile(
    rf"{ENDING.pattern}|{QUARTER_NAME.pattern}|"
    rf"(?:full[- ]year )?{YEAR_NAME.pattern.replace('?P<year>', '')}|full[- ]year",
    re.I,
)
_ROLES = {
    PREVIOUS: re.compile(r"\b(?:prior(?! year)|previous(?:ly)?|original|initial|old)\b", re.I),
    ACTUAL: re.compile(r"\b(?:actuals?|results?|prior year|change)\b", re.I),
    CURRENT: re.compile(r"\b(?:current|updated|revised|new)\b", re.I),
}
_ANY_ROLE = re.compile("|".join(role.pattern for role in _ROLES.values()), re.I)
_BASIS = re.compile(r"non-GAAP|GAAP|adjusted|as reported", re.I)
_DATE = re.compile(rf"\b({'|'.join(MONTHS[1:])})(?: (\d\d?),)? (20\d\d)")
GUIDED = re.compile(r"guidance|outlook|target|forecast", re.I)


@dataclass(frozen=True)
class Column:
    period: str
    role: str
    """`PREVIOUS` guidance, an `ACTUAL` result, or else the guidance that stands."""
    basis: str


def columns_under(headings: list[str], count: int, period: str) -> list[Column]:
    """Returns the columns of a row with `count` values. `period` is for headings that name none."""
    undated = [line if ENDING.search(line) else _DATE.sub("", line) for line in headings]
    cells = (cell for line in undated for cell in line.split(CELL) if not _ROLES[ACTUAL].search(cell))
    named = {period_in(each[0]) for each in PERIOD.finditer(" ".join(cells))}
    period = OTHER if len(named) > 1 else next(iter(named), period)
    periods = list(map(period_in, _across(undated, count, PERIOD)))
    roles = _roles_by_date(headings, count) or _roles(headings, periods)
    bases = map(basis_in, _across(headings, count, _BASIS))
    return [
        Column(own or period, role, basis) for own, role, basis in zip(periods, roles, bases, strict=True)
    ]


def _roles(headings: list[str], periods: list[str]) -> list[str]:
    """A year whose heading does not say guidance, beside one that does, is a result."""
    said = _across(headings, len(periods), _ANY_ROLE, alone=False)
    guided = [bool(GUIDED.search(each)) for each in _across(headings, len(periods), GUIDED, alone=False)]
    unsaid = [
        ACTUAL if any(guided) and period and not own else ""
        for period, own in zip(periods, guided, strict=True)
    ]
    return [
        next((role for role, words in _ROLES.items() if words.search(heading)), otherwise)
        for heading, otherwise in zip(said, unsaid, strict=True)
    ]


def _roles_by_date(headings: list[str], count: int) -> list[str]:
    """Of columns that are headed by the day on which each was given, the latest stands."""
    found = map(_DATE.search, _across(headings, count, _DATE, alone=False))
    days = [(int(day[3]), MONTHS.index(day[1]), int(day[2] or 0)) for day in found if day]
    if len(days) < max(count, 2) or re.search(r"(?i)\bend(?:ed|ing)", " ".join(headings)):
        return []
    return [CURRENT if day == max(days) else PREVIOUS for day in days]


def _across(headings: list[str], count: int, pattern: re.Pattern[str], *, alone: bool = True) -> list[str]:
    """Returns, for each of `count` columns, the heading above it that matches. A heading may span several.

    With `alone`, a single match stands for every column.
    """
    for line in reversed(headings):
        cells = line.split(CELL)
        cells = cells[1:] if len(cells) == count + 1 or count % len(cells) else cells
        if CELL in line and any(map(pattern.search, cells)) and count % len(cells) == 0:
            return _spread(cells, count)
    found = [match[0] for match in pattern.finditer(" ".join(headings[-4:]))]
    found = found[-count:] if len(found) == count + 1 else found
    # A year on the line above "Q3 FY24" may head both columns, or be the first.
    is_unordered = (
        len(headings) > 1 and any(map(QUARTER_NAME.match, found)) and not QUARTER_NAME.match(found[0])
    )
    if len(found) > (not alone) and count % len(found) == 0 and not is_unordered:
        return _spread(found, count)
    return [""] * count


def _spread(headings: list[str], count: int) -> list[str]:
    return [headings[at * len(headings) // count] for at in range(count)]

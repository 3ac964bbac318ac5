"""Reads a table of guidance: which period each column is for, and the figures in its rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from research.financials.figure import Action, Basis, Figure, FoundIn, Source
from research.financials.readers.prose import links, scope
from research.financials.readers.prose.links import basis_in
from research.financials.readers.prose.revisions import action_between
from research.parsed import CELL
from research.text import currencies
from research.text.amounts import Amount, Unit
from research.text.currencies import SYMBOL
from research.text.dates import FULL_MONTH, month_number
from research.text.measures import REPORTED, Mention, in_unit, mentions
from research.text.numbers import power_of
from research.text.periods import ENDING, OTHER, QUARTER_NAME, YEAR_NAME, Period, period_in
from research.text.ranges import amounts_in
from research.text.sentences import Span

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
_DATE = re.compile(rf"\b({FULL_MONTH})(?: (\d\d?),)? (20\d\d)")
GUIDED = re.compile(r"guidance|outlook|target|forecast", re.I)
_OF_RESULTS = re.compile(r"\b(?:reports|results)\b", re.I)
MOST_LINES = 60

Value = tuple[Amount | None, str]
"""A cell's amount, or None for a blank, and the words between it and the one before."""

_BLANK = r"\bN/?[AM]\b|(?<=\| )[—–-]+(?= \||$)|\bunchanged\b|\bno change\b"
_FIRST_VALUE = re.compile(
    rf"\||~|{SYMBOL}|(?<![\w('’,.])\(?[-+]?\d[\d.,]*\)?(?: ?%| ?(?:to|[-–]) ?\d)|{_BLANK}", re.I
)
_RUNS_ON = re.compile(rf"~|{SYMBOL}|\(?\d[\d.]*\)?%|[bm]illion\b|\((?:previous|prior)", re.I)
_FOOTNOTE = re.compile(r"\(\w\)|\*+|(?<=[a-z])\d(?:,\d)*\b")
_SCALE = re.compile(r"\b(billion|million|thousand)s?\b", re.I)
_HEDGE = re.compile(r"(?:\b(?:approximately|about|of|range|between|to be|is|are|expected)\b|[:~\s])+$", re.I)
_BARE_SUM = re.compile(r"(?<=\| )(?=\(?\d[\d,.]*\)?(?: ?(?:to|[-–]) ?[\d,.]+)?(?: \||$))(?!20\d\d)")
_SAYS_NOTHING = re.compile(
    r"growth|guidance|outlook|range|change|(?:attributable|available|from continuing).*", re.I
)
_ROUGH = re.compile(r"[\d%)Bn] ?(?:to|[-–—]) ?\(?\$?\(?\d|~|approximately|about|\bLow\b", re.I)
_ANOTHER_SUBJECT = re.compile(
    r"(?:months|weeks|quarter|year) ended|consolidated (?:statements?|balance)|^about |conference call|"
    r"(?:results|highlights)$",
    re.I,
)
_PER_SHARE = re.compile(r"per (?:\w+ ){0,2}share|\bEPS\b", re.I)
_GROWTH_ROW = re.compile(r"(?:Y/Y|YoY|year[- ]over[- ]year|%)? ?(?:growth|change)(?: \(?Y/Y\)?)?", re.I)
_NO_MEASURE = re.compile(
    r"\b(?:change|growth|impact|FX|mid-?point|plus|less|add|adjustments?|other|total)\b", re.I
)


@dataclass(frozen=True)
class Column:
    period: Period
    role: str
    """`PREVIOUS` guidance, an `ACTUAL` result, or else the guidance that stands."""
    basis: Basis


def columns_under(headings: list[str], count: int, period: Period) -> list[Column]:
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


def _roles(headings: list[str], periods: list[Period]) -> list[str]:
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
    days = [(int(day[3]), month_number(day[1]), int(day[2] or 0)) for day in found if day]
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


@dataclass(frozen=True)
class _Table:
    headings: list[str]
    caption: str
    period: Period
    currency: str

    def values(self, label: str, cells: str, is_named: bool) -> list[Value]:
        """Reads a row's cells in the table's scale and currency."""
        unit = next(filter(None, map(_SCALE.search, (label, *self.headings, self.caption))), None)
        power = power_of(unit[1]) if unit and not _PER_SHARE.search(label) else 0
        own = currencies.currency_named(cells, self.currency)
        if is_named or own:  # Only a column's first sum may carry the currency sign.
            cells = _BARE_SUM.sub(currencies.ANY, cells)
        headed = currencies.currency_named(" ".join([label, *self.headings]), self.currency)
        values = _values(cells, power, own or headed or self.currency)
        return _paired(values) if re.search(r"(?i)\blow\b.*\bhigh\b", " ".join(self.headings)) else values

    @property
    def is_a_reconciliation(self) -> bool:
        return "reconcil" in " ".join([self.caption, *self.headings]).lower()


def is_row(line: str) -> bool:
    """Whether the line is a label and its values, and no sentence."""
    label = _label(line)
    is_short = CELL in line or (len(line) < 130 and not re.search(r"[a-z]{2}\.$|[;,]$", line))
    return (
        is_short
        and bool(label)
        and len(label.split()) <= 12
        and any(_values(_BARE_SUM.sub(currencies.ANY, line[len(label) :]), 0, ""))
    )


def tables_among(lines: list[str], caption: str) -> Iterator[tuple[int, int]]:
    """Yields the first and past-the-last index of each table of guidance in a run of short lines.

    A table opens at a heading that speaks of guidance, or at once under such a caption.
    """
    rows = [is_row(line) or bool(_RUNS_ON.match(line)) for line in lines]
    opens = [at for at, line in enumerate(lines) if not rows[at] and _heads_guidance(line)]
    read_to = 0
    for first in [0, *opens] if caption else opens:
        if first < read_to:
            continue
        is_headed = not rows[first] and bool(GUIDED.search(lines[first]))
        while first > read_to and not rows[first - 1] and PERIOD.fullmatch(lines[first - 1]):
            first -= 1
        stop = _end_of_table(lines, rows, first + is_headed, min(len(lines), first + MOST_LINES))
        if any(rows[first:stop]):
            starts_soon = is_headed and rows.index(True, first) - first < 6
            if starts_soon or any(map(_ROUGH.search, lines[first:stop])):
                read_to = stop
                yield first, stop


def _heads_guidance(line: str) -> bool:
    """A headline that also speaks of results has those below it."""
    return len(line) < 130 and bool(GUIDED.search(line)) and (CELL in line or not _OF_RESULTS.search(line))


def _end_of_table(lines: list[str], rows: list[bool], first: int, last: int) -> int:
    return next((at for at in range(first, last) if not rows[at] and _is_another_subject(lines[at])), last)


def _is_another_subject(line: str) -> bool:
    return bool(_ANOTHER_SUBJECT.search(line)) and not GUIDED.search(line)


def guidance_in(
    text: str, lines: Sequence[Span], caption: str, period: Period, currency: str
) -> Iterator[tuple[Source, list[Figure]]]:
    """Yields each row with its guidance, or with none if it is not clear. `period` is for unnamed columns."""
    headings: list[str] = []
    above, is_under_way = "", False
    for start, end in _joined(text, lines):
        row = text[start:end]
        if not is_row(row):
            if is_under_way and (CELL in row or period_in(row)):
                headings, is_under_way = [], False
            headings += [] if is_under_way else [row]
            continue
        is_under_way, label = True, _label(row)
        name = (
            above + " growth" if above and _GROWTH_ROW.fullmatch(_FOOTNOTE.sub("", label).strip()) else label
        )
        above = label
        table = _Table(headings, caption, period, currency)
        source = Source(FoundIn.TABLE, (start, end), row)
        yield source, [each for each in _row(name, row[len(label) :], table, source) if each.period != OTHER]


def _joined(text: str, lines: Sequence[Span]) -> list[Span]:
    """Joins each line that has values and no label to the one above, as a PDF wraps a row."""
    rows: list[Span] = []
    for start, end in lines:
        if rows and _RUNS_ON.match(text, start) and " in " not in text[start:end]:
            start = rows.pop()[0]
        rows.append((start, end))
    return rows


def _label(row: str) -> str:
    first = _FIRST_VALUE.search(re.sub(r"\([^)\d]*\)", lambda aside: " " * len(aside[0]), row))
    label = row[: first.start()] if first else ""
    return re.sub(r"(?i)(?:\b(?:at least|up to|flat to \w*|down|up|between)\s*)+$", "", label)


def _values(cells: str, power: int, currency: str) -> list[Value]:
    found: list[tuple[int, int, Amount | None]] = [
        (*blank.span(), None) for blank in re.finditer(_BLANK, cells, re.I)
    ]
    for phrase in amounts_in(cells, power=power, currency=currency):
        fell = not phrase.signed and re.search(r"(?i)(?:down|decline of|loss of) $", cells[: phrase.start])
        found.append((phrase.start, phrase.end, phrase.amount.negated() if fell else phrase.amount))
    found.sort(key=lambda value: value[0])
    ends = [0, *(end for _, end, _ in found)]
    return [(value, cells[last:start]) for last, (start, _, value) in zip(ends, found, strict=False)]


def _row(label: str, cells: str, table: _Table, source: Source) -> Iterator[Figure]:
    name = " ".join(_HEDGE.sub("", re.sub(r"\(.*?\)", "", _FOOTNOTE.sub("", label))).strip("•●-▪ \n").split())
    # A label in lower case is the end of one that was broken over two lines.
    if not name[:1].isupper() or re.search(r"(?i)\bshares\b|share count", name):
        return
    named = next(iter(mentions(name)), None)
    is_a_loss = "loss" in name.lower() and not re.search(r"(?i)income|earnings", name)
    current, previous = _by_column(table.values(label, cells, bool(named)), table, period_in(name))
    found: list[Figure] = []
    for column, value, words in current:
        measure, segment = _measure(name, named, value)
        amount = value.negated() if is_a_loss and value.low > 0 else value
        basis = (
            links.basis_in(words)
            or links.basis_in(name)
            or (column.basis if len(current) > 1 else Basis.UNSTATED)
        )
        old = previous.get((column.period, amount.unit_name))
        action = action_between(old, amount) if old else Action.NONE
        # The steps of a reconciliation are not guidance.
        if measure and (not table.is_a_reconciliation or (measure in REPORTED and amount.is_range)):
            found.append(
                Figure(measure, column.period or OTHER, amount, source, basis, segment, True, action)
            )
    # Two values that no heading tells apart are both left.
    subjects = Counter((each.key, each.period) for each in found)
    yield from (each for each in found if subjects[each.key, each.period] == 1)


def _by_column(
    values: list[Value], table: _Table, named: Period
) -> tuple[list[tuple[Column, Amount, str]], dict[tuple[Period, str], Amount]]:
    """Returns the guidance that stands under each column, and the previous guidance by period and unit."""
    plain = [value for value in values if not links.PREVIOUS.search(value[1])]
    columns = columns_under(table.headings or [table.caption], len(plain), named or table.period)
    placed = [(column, value, words) for column, (value, words) in zip(columns, plain, strict=True) if value]
    earlier = [(column, value) for column, value, _ in placed if column.role == PREVIOUS]
    earlier += [
        (columns[0], value) for value, words in values if value and columns and links.PREVIOUS.search(words)
    ]
    previous = {(column.period, value.unit_name): value for column, value in reversed(earlier)}
    return [each for each in placed if each[0].role not in (PREVIOUS, ACTUAL)], previous


def _paired(values: list[Value]) -> list[Value]:
    """Joins the values under "Low" and "High" into ranges."""
    if len(values) % 2:
        return []
    return [
        (_between(low, high), words)
        for (low, words), (high, _) in zip(values[::2], values[1::2], strict=True)
    ]


def _between(one: Amount | None, other: Amount | None) -> Amount | None:
    return (
        replace(one, low=min(one.low, other.low), high=max(one.high, other.high), worded="")
        if one and other
        else None
    )


def _measure(name: str, named: Mention | None, value: Amount) -> tuple[str, str]:
    """Returns the row's measure and segment, or empty strings if the value is no amount of it."""
    if not named or scope.name_in(_SAYS_NOTHING.sub("", name[named.end :])):
        return _own_measure(name) if value.unit == Unit.MONEY else "", ""
    meant = in_unit(named.measure, value.unit)
    # A percentage in a sum's row is as likely a margin or a share as its growth.
    is_unsure = meant and meant.growth_of == named.measure.key and not links.MOVE.search(name)
    if not meant or is_unsure:
        return "", ""
    return meant.key, "" if value.unit == Unit.PER_SHARE else scope.name_in(name[: named.start])


def _own_measure(name: str) -> str:
    """Returns a label that the table of measures lacks as a measure's name, if it can stand alone."""
    if _NO_MEASURE.search(name) or len(name) > 50:
        return ""
    words = re.sub(r"(?i)^(?:non-GAAP|GAAP|adjusted) ", "", name).split()
    return " ".join(word.lower() if word.istitle() and "&" not in word else word for word in words)
